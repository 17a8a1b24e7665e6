//! The three legacy hooks, in every combination, through a loaded library.

use thinkdial::{Dialect, Level, MenuSource, ModelQuery, Row};

use crate::rig::*;

/// Each model's id, with what it makes the binary, xhigh and default hooks say. `-` declines.
fn combinations() -> impl Iterator<Item = (String, [&'static str; 3])> {
    let answers = ["-", "false", "true"];
    let pairs = answers.into_iter().flat_map(move |binary| answers.map(|xhigh| (binary, xhigh)));
    let all =
        pairs.flat_map(|(binary, xhigh)| ["-", "off", "low", "high", "xhigh"].map(|level| [binary, xhigh, level]));
    // The id also names a Claude model, whose table would show if it were asked.
    all.map(|hooks| (format!("legacy/{}/claude-opus-4-6", hooks.join("/")), hooks))
}

/// The menu that the specification asks for, where `usual` is the default that the row alone implies.
fn expected([binary, xhigh, default]: [&str; 3], usual: [&str; 2]) -> String {
    let (levels, usual) = match (binary, xhigh) {
        ("true", _) => ("off low", usual[0]),
        (_, "true") => ("off minimal low medium high xhigh", usual[1]),
        _ => ("off minimal low medium high", usual[1]),
    };
    let default = levels.split(' ').find(|&level| level == default).unwrap_or(usual);
    let label = |level| {
        if (binary, level) == ("true", "low") { "on" } else { level }
    };
    let entry = |level| format!("{}{}", label(level), if level == default { "*" } else { "" });
    levels.split(' ').map(entry).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_combination_builds_the_specified_menu_with_no_row_and_with_a_reasoning_one() {
    let host = host_with(&["fixture-scripted"], "{}");
    for (id, hooks) in combinations() {
        let (model, rows) = (ModelQuery::new("scripted", &id), [Row::new("scripted", &id).reasoning(true)]);
        assert_eq!(menu(&host, model), expected(hooks, ["off", "off"]), "{id}");
        assert_eq!(menu(&host, model.catalog(&rows[..])), expected(hooks, ["low", "medium"]), "{id}");
        let source = if hooks == ["-"; 3] { MenuSource::Generic } else { MenuSource::LegacyHooks("scripted") };
        assert_eq!(host.resolve_thinking_policy(model).unwrap().source(), source, "{id}");
    }
}

#[test]
fn on_an_anthropic_dialect_row_any_answer_keeps_the_claude_table_out() {
    let host = host_with(&["fixture-scripted"], "{}");
    for (id, hooks) in combinations() {
        let rows = [Row::new("scripted", &id).reasoning(true).dialect(Dialect::ANTHROPIC_MESSAGES)];
        let expected = match hooks {
            ["-", "-", "-"] => "off minimal low medium adaptive* high max".into(),
            _ => expected(hooks, ["low", "medium"]),
        };
        assert_eq!(menu(&host, ModelQuery::new("scripted", &id).catalog(&rows[..])), expected, "{id}");
    }
}

#[test]
fn no_combination_makes_a_model_think_whose_row_says_that_it_cannot() {
    let host = host_with(&["fixture-scripted"], "{}");
    for (id, _) in combinations() {
        let row = Row::new("scripted", &id).reasoning(false);
        for row in [row.clone(), row.dialect(Dialect::ANTHROPIC_MESSAGES)] {
            assert_eq!(menu(&host, ModelQuery::new("scripted", &id).catalog(&[row][..])), "off*", "{id}");
        }
    }
}

#[test]
fn a_row_adds_levels_except_to_a_binary_menu_and_removes_them_from_any() {
    let host = host_with(&["fixture-scripted"], "{}");
    let with = |id, row: fn(Row) -> Row| {
        menu(&host, ModelQuery::new("scripted", id).catalog(&[row(Row::new("scripted", id))][..]))
    };
    assert_eq!(with("legacy/true/true/-", |row| row.efforts(&["max"])), "off* on");
    assert_eq!(
        with("legacy/false/false/max", |row| row.efforts(&["xhigh", "max"])),
        "off minimal low medium high xhigh max*"
    );
    assert_eq!(with("legacy/-/true/xhigh", |row| row.without(&[Level::XHigh])), "off* minimal low medium high");
    assert_eq!(with("legacy/true/-/-", |row| row.without(&[Level::Off])), "on*");
}

#[test]
fn a_profile_silences_all_three() {
    assert_eq!(menu(&host_with(&["fixture-scripted"], "{}"), query("scripted/steady")), "off low* high");
}
