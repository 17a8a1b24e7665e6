//! Parsing a message into its directives and its text.

mod directives_invariants;

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};
use thinkdial::{
    FastMode, Level, ReasoningVisibility, TraceLevel, Verbosity,
    directive::{Action, Directives, parse},
};

#[track_caller]
fn thinks(message: &str, action: Action<Level>, text: &str) {
    let parsed = parse(message);
    assert_eq!((parsed.directives.think, &*parsed.text), (Some(action), text));
}

#[track_caller]
fn is_text(message: &str) {
    let parsed = parse(message);
    assert_eq!((&*parsed.text, parsed.directive_only, parsed.directives), (message, false, Directives::default()));
}

#[test]
fn all_five_directives_are_found_in_any_order_and_spelling() {
    let parsed = parse("/reason: LIVE /trace raw /V all /fast:automatic /thinking extra high");
    let expected = Directives {
        think: Some(Action::Set(Level::XHigh)),
        fast: Some(Action::Set(FastMode::Auto)),
        verbose: Some(Action::Set(Verbosity::Full)),
        trace: Some(Action::Set(TraceLevel::Raw)),
        reasoning: Some(Action::Set(ReasoningVisibility::Stream)),
    };
    assert_eq!((parsed.directives, parsed.directive_only), (expected, true));
}

#[test]
fn a_word_that_is_no_value_counts_only_when_it_is_last() {
    thinks("/think big", Action::Invalid("big".into()), "");
    thinks("/think big /v on", Action::Invalid("big".into()), "");
    thinks("/think reset", Action::Clear, "");
    thinks("/think about this", Action::Show, "about this");
    thinks("/think reset my password", Action::Show, "reset my password");
    assert_eq!(parse("/fast status").directives.fast, Some(Action::Status));
    assert_eq!(parse("/verbose reset").directives.verbose, Some(Action::Invalid("reset".into())));
}

#[test]
fn a_word_ends_at_another_script_and_never_comes_from_the_next_line() {
    thinks("/t high请解释", Action::Set(Level::High), "请解释");
    thinks("/t minério", Action::Invalid("minério".into()), "");
    thinks("/think\nhigh tide", Action::Show, "high tide");
}

#[test]
fn paths_mentions_and_code_are_text() {
    for message in
        ["/tmp/x", "/t/foo", "a.com/t high", "(/t high)", "你好/t high", "ls /v", "what does /think do", "/", ""]
    {
        is_text(message);
    }
    is_text("type ` /think high` first");
    is_text("> ~~~\n> /think high\n");
    thinks("    /think high\n    indented", Action::Set(Level::High), "    indented");
}

#[test]
fn a_bot_suffix_counts_only_at_the_start() {
    thinks("  /think@my_bot low hi", Action::Set(Level::Low), "hi");
    is_text("hi /think@my_bot low");
}

#[test]
fn the_first_of_several_occurrences_decides_and_all_are_removed() {
    thinks("/t low a /t high b", Action::Set(Level::Low), "a b");
}

#[test]
fn a_directive_takes_its_line_or_one_blank_with_it() {
    thinks("a\r\n \t/t high \r\n  b\r\n", Action::Set(Level::High), "a\r\n  b\r\n");
    thinks("a  /t high  b", Action::Set(Level::High), "a   b");
    thinks("a /t high\nb", Action::Set(Level::High), "a\nb");
    thinks("a /t high, b", Action::Set(Level::High), "a , b");
}

#[test]
fn a_directive_is_found_at_every_offset_and_after_every_kind_of_whitespace() {
    for space in [' ', '\t', '\n', '\u{a0}', '\u{2003}', '\u{205f}', '\u{3000}', '\u{feff}'] {
        for len in 0..300 {
            let message = format!("{}{space}/v 1", "x".repeat(len));
            assert_eq!(parse(&message).directives.verbose, Some(Action::Set(Verbosity::On)), "{message:?}");
        }
    }
}

#[test]
fn the_result_serialises_as_the_method_returns_it() {
    let directives: Value = json!({
        "think": {"action": "set", "value": "high"},
        "fast": {"action": "show"},
        "verbose": {"action": "invalid", "raw": "Loud"},
    });
    let expected = json!({"text": "", "directiveOnly": true, "directives": directives});
    assert_eq!(serde_json::to_value(parse("/t high /fast status /v Loud")).unwrap(), expected);
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "/t", "/think", "/v", "/fast", "/trace", "/reasoning", "/tmp", "/", "@bot", ":", " high", " on", " extra", " reset",
    " status", "word", "é", "请", ",", " ", " ", " ", "\t", "\n", "\r\n", "\r", "\u{a0}", "\u{3000}", "`", "```", "> ",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn parsing_removes_nothing_but_directives(pieces in vec(select(PIECES), 0..16)) {
        directives_invariants::check(&pieces.concat());
    }

    #[test]
    fn prose_comes_back_byte_for_byte_from_around_a_directive(
        before in "([a-s.,é好 \t\r\n]{0,20}[a-s.] )?",
        after in "[a-s好][a-s.,é好 \t\r\n]{0,20}",
        directive in select(&["/t high", "/fast: auto", "/v full", "/trace on", "/REASONING stream"][..]),
    ) {
        let message = format!("{before}{directive} {after}");
        prop_assert_eq!(parse(&message).text, before + &after);
    }
}
