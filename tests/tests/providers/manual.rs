//! The tables of built-in models in docs/providers.md are written from the plugins' own answers.

use std::{collections::BTreeSet, fmt::Write, fs};

use serde_json::Value;
use thinkdial::{Host, Level, ModelRef, ShapeOptions};

const MARK: &str = "<!-- The rest is generated: UPDATE_DOCS=1 cargo test --workspace --test providers manual -->\n";

/// Each field in a request, by its dotted path, in the order of the paths.
fn leaves(path: &str, value: &Value) -> Vec<(String, String)> {
    match value {
        Value::Object(members) => {
            members.iter().flat_map(|(key, it)| leaves(format!("{path}.{key}").trim_start_matches('.'), it)).collect()
        }
        Value::String(word) => vec![(path.into(), word.clone())],
        other => vec![(path.into(), other.to_string())],
    }
}

/// A model's cells, one for each level and one for fast mode. Adds the fields that the levels set.
fn cells(host: &Host, model: &ModelRef, fields: &mut BTreeSet<String>) -> Vec<String> {
    let sent = |options| {
        let mut sent = leaves("", &host.shape_value(model, &options, serde_json::json!({})).unwrap().body);
        // The output limit depends on the caller's own.
        sent.retain(|(path, _)| path != "max_tokens" && !path.ends_with(".maxTokens"));
        sent.sort_by_key(|(path, _)| !path.ends_with(".type"));
        sent
    };
    let policy = host.resolve_thinking_policy(model).unwrap();
    let mut cells = Vec::new();
    for level in Level::ALL.into_iter().filter(|&level| level != Level::Ultra) {
        let (paths, values): (Vec<_>, Vec<_>) = sent(ShapeOptions::level(level)).into_iter().unzip();
        let values = if values.is_empty() { "—".into() } else { values.join(" ") };
        fields.extend(paths);
        cells.push(match level {
            _ if !policy.offers(level) => String::new(),
            _ if level == policy.default_level() => format!("**{values}**"),
            _ => values,
        });
    }
    let fast = sent(ShapeOptions { fast: Some(true), ..ShapeOptions::default() });
    cells.push(fast.iter().map(|(path, value)| format!("`{path}: {value}`")).collect::<Vec<_>>().join(" "));
    cells
}

fn tables() -> String {
    let (host, mut page) = (Host::new(), String::new());
    let quoted = |names: Vec<&String>| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    for models in host.models().chunk_by(|a, b| a.provider == b.provider) {
        let (mut fields, mut lines) = (BTreeSet::new(), Vec::<(Vec<&String>, _)>::new());
        for model in models {
            let cells = cells(&host, model, &mut fields);
            match lines.iter_mut().find(|(_, others)| *others == cells) {
                Some((ids, _)) => ids.push(&model.model),
                None => lines.push((vec![&model.model], cells)),
            }
        }
        writeln!(page, "\n### {}\n\nFields: {}.\n", models[0].provider, quoted(fields.iter().collect())).unwrap();
        page += "| Models | off | minimal | low | medium | adaptive | high | xhigh | max | Fast mode |\n";
        page += "|---|---|---|---|---|---|---|---|---|---|\n";
        for (ids, cells) in lines {
            writeln!(page, "| {} | {} |", quoted(ids), cells.join(" | ")).unwrap();
        }
    }
    page
}

#[test]
fn the_manual_shows_what_the_plugins_send() {
    let path = thinkdial_tests::root().join("docs/providers.md");
    let page = fs::read_to_string(&path).unwrap();
    let (prose, written) = page.split_once(MARK).expect("the page has its mark");
    let tables = tables();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, [prose, MARK, &tables].concat()).unwrap();
    } else {
        assert!(written == tables, "docs/providers.md is out of date. {MARK}");
    }
}

#[test]
fn the_manual_names_every_provider_id() {
    let page = fs::read_to_string(thinkdial_tests::root().join("docs/providers.md")).unwrap();
    let (prose, _) = page.split_once(MARK).unwrap();
    for provider in Host::new().plugins().iter().flat_map(|plugin| &plugin.providers) {
        assert!(prose.contains(&format!("`{provider}`")), "{provider}");
    }
}
