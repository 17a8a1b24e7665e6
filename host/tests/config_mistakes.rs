//! What a configuration with mistakes gives: a warning, or an error that stops the load.

use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};
use thinkdial::{
    Level,
    config::{Config, OperatorLimits},
    limits,
};

#[track_caller]
fn assert_warns(text: &str, warning: &str) {
    assert_eq!(Config::parse(text).unwrap().warnings(), [warning]);
}

#[track_caller]
fn error(text: &str) -> String {
    Config::parse(text).unwrap_err().to_string()
}

fn defaults(fields: &str) -> String {
    format!("{{ agents: {{ defaults: {{ {fields} }} }} }}")
}

#[test]
fn a_flood_of_warnings_is_cut_short() {
    let config = Config::parse(&format!("{{ agents: {{ list: [{}] }} }}", "0,".repeat(5000))).unwrap();
    assert_eq!(config.warnings()[1000..], ["there are more than 1000 warnings; correct these to see the rest"]);
}

#[test]
fn a_limit_deep_in_a_foreign_section_is_found_at_its_place() {
    let problem = error("{ hooks: { a: 1, list: [0, { b: [] }, { c: 2, thinkingMax: 'low' }] } }");
    assert!(problem.starts_with("hooks.list[2].thinkingMax: this limit would have no effect"), "{problem}");
}

#[test]
fn a_whole_number_may_be_written_with_a_point() {
    let config = Config::parse("{ models: { providers: { lab: { models: [{ id: 'a', maxTokens: 8192.0 }] } } } }");
    assert_eq!(config.unwrap().provider("lab").unwrap().rows[0].facts().max_tokens(), Some(8192));
}

#[test]
fn a_near_miss_of_a_key_is_named_with_the_key_that_was_meant() {
    for key in ["thinkingDefualt", "thinking_default", "thinkingLevel", "thinking"] {
        let warning = format!("agents.defaults.{key}: this key is ignored; did you mean thinkingDefault?");
        assert_warns(&defaults(&format!("{key}: 'high'")), &warning);
    }
    assert_warns("{ agent: {} }", "agent: this key is ignored; did you mean agents?");
    assert_warns(
        "{ models: { providers: { lab: { models: [{ id: 'a', compat: { thinkingFromat: 'zai' } }] } } } }",
        "models.providers.lab.models[0].compat.thinkingFromat: this key is ignored; did you mean thinkingFormat?",
    );
}

#[test]
fn a_bad_value_is_named_with_the_choices_and_counts_as_unset() {
    let text = defaults("thinkingDefault: 'low', models: { 'a/b': { params: { thinking: 'hihg' } } }");
    assert_warns(
        &text,
        "agents.defaults.models[\"a/b\"].params.thinking: \"hihg\" is ignored; \
         use off, minimal, low, medium, adaptive, high, xhigh, max or ultra",
    );
    assert_eq!(Config::parse(&text).unwrap().agent(None).for_model("a", "b").thinking().unwrap().0, Level::Low);
    assert_warns("{ agents: [] }", "agents: this value is ignored; use an object, between { and }");
    assert_warns("{ agents: { list: [{}] } }", "agents.list[0]: this value is ignored; use an object with an id");
    assert_warns(
        &defaults("model: 'large'"),
        "agents.defaults.model: \"large\" does not name a model; write it as provider/model",
    );
}

#[test]
fn a_repeated_key_is_reported_and_the_last_counts() {
    let text = defaults("verboseDefault: 'on', verboseDefault: 'full'");
    assert_warns(&text, "agents.defaults.verboseDefault: appears twice, and only the last counts; merge the two");
    assert_eq!(Config::parse(&text).unwrap().agent(None).verbose().unwrap().0.to_string(), "full");
}

#[test]
fn a_syntax_error_names_the_file_the_line_and_the_column() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "{\r\n  agents: {}\r\n  models: {}\r\n}").unwrap();
    let message = Config::load(file.path()).unwrap_err().to_string();
    assert_eq!(
        message,
        format!("{}: expected comma at line 3 column 3; correct the JSON5 there", file.path().display())
    );
    assert!(error("{\n  agents: {").contains("at line 2 column"));
    assert!(error("{ a: [...] }").ends_with("at line 1 column 7; correct the JSON5 there"));
    assert_eq!(error("[]"), "a configuration is one object; put its sections between { and }");
}

#[test]
fn a_byte_order_mark_changes_nothing_and_an_empty_file_sets_nothing() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let port = |bytes: &[u8]| {
        fs::write(&file, bytes).unwrap();
        Config::load(file.path()).unwrap().gateway().port
    };
    let text = "\u{feff}{ gateway: { port: 8080 } }";
    assert_eq!(port(text.as_bytes()), Some(8080));
    assert_eq!(port(&text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), Some(8080));
    assert_eq!([port(b""), port(b"\n// later")], [None; 2]);
}

#[test]
fn a_file_that_is_too_large_or_too_deep_is_refused_with_the_limit() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(limits::FILE.bytes as u64 + 1).unwrap();
    assert!(Config::load(file.path()).unwrap_err().to_string().contains("limited to 64 MiB"));

    let nested = |depth: usize| format!("{{ other: {}{} }}", "[".repeat(depth - 1), "]".repeat(depth - 1));
    assert!(Config::parse(&nested(128)).is_ok());
    for depth in [129, 100_000] {
        assert!(error(&nested(depth)).starts_with("a configuration is limited to 128 levels of nesting"));
    }
}

#[test]
fn an_include_that_hides_one_of_our_sections_is_refused_by_name() {
    for (text, path) in [
        ("{ $include: 'base.json5' }", "$include"),
        ("{ agents: { $include: ['a.json5'] } }", "agents.$include"),
        ("{ agents: { list: [{ $include: 'ops.json5' }] } }", "agents.list[0].$include"),
        ("{ models: { providers: { lab: { $include: 'lab.json5' } } } }", "models.providers.lab.$include"),
    ] {
        assert_eq!(error(text), format!("{path}: thinkdial does not follow includes; put those settings in this file"));
    }
}

#[test]
fn the_stricter_of_the_shared_and_the_agents_limits_holds() {
    let config = Config::parse(
        "{ agents: {
            defaults: { thinkingMax: 'adaptive', fastModeAllowed: false },
            entries: { loose: { thinkingMax: 'ultra', fastModeAllowed: true }, strict: { thinkingMax: 'off' } },
        } }",
    )
    .unwrap();
    let limits = |level| OperatorLimits { thinking_max: Some(level), fast_mode_allowed: false };
    assert_eq!(
        ["main", "unknown", "loose", "strict"].map(|id| config.agent(Some(id)).limits()),
        [Level::High, Level::High, Level::High, Level::Off].map(limits)
    );
}

#[test]
fn an_invalid_limit_stops_the_load() {
    for fields in ["thinkingMax: 'hihg'", "thinkingMax: null", "thinkingMax: 3", "fastModeAllowed: 'false'"] {
        let key = fields.split(':').next().unwrap();
        assert!(error(&defaults(fields)).starts_with(&format!("agents.defaults.{key}: this limit is invalid; use ")));
    }
}

#[test]
fn a_misspelt_limit_stops_the_load() {
    for (limit, keys) in [
        ("thinkingMax", ["thinkingmax", "thinking_max", "thnikingMax", "maxThinking", "thinkingLimit"]),
        ("fastModeAllowed", ["fastModeAlowed", "fastAllowed", "allowFastMode", "fastModeEnabled", "fsatModeAllowed"]),
    ] {
        for key in keys {
            let expected = format!("agents.defaults.{key}: this limit would have no effect; did you mean {limit}?");
            assert_eq!(error(&defaults(&format!("{key}: false"))), expected);
        }
    }
}

#[test]
fn a_misplaced_or_hidden_limit_stops_the_load() {
    for text in [
        "{ thinkingMax: 'low' }",
        "{ 'agents.defaults.thinkingMax': 'low' }",
        "{ agent: { defaults: { thinkingMax: 'low' } } }",
        "{ agents: { thinkingMax: 'low' } }",
        "{ agents: { default: { thinkingMax: 'low' } } }",
        "{ agents: { defaults: { models: { 'a/b': { params: { thinkingMax: 'low' } } } } } }",
        "{ agents: { entries: {}, list: [{ id: 'ops', thinkingMax: 'low' }] } }",
        "{ agents: { list: [{ name: 'ops', thinkingMax: 'low' }] } }",
        "{ agents: { list: [{ id: 'ops' }, { id: 'OPS', thinkingMax: 'low' }] } }",
        "{ agents: { defaults: { thinkingMax: 'low', thinkingMax: 'max' } } }",
        "{ agents: { defaults: { thinkingMax: 'low' } }, agents: {} }",
    ] {
        assert!(error(text).contains("thinkingMax"), "{text}");
    }
}

/// Documents made of our own keys in any arrangement.
fn documents() -> impl Strategy<Value = Value> {
    let keys = "agents|defaults|entries|list|id|model|models|a/b|params|providers|heartbeat|every|gateway|auth|tokens";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        "[a-z0-9/$é{} .]{0,8}".prop_map(Value::from),
    ];
    leaf.prop_recursive(6, 64, 6, move |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            4 => prop::collection::btree_map(keys, inner, 0..6).prop_map(|fields| json!(fields)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_shape_loads_the_same_from_text_and_keeps_its_limit(agent in documents(), rest in documents()) {
        let mut document = json!({ "agents": { "defaults": rest, "entries": { "ops": agent } }, "models": rest, "gateway": rest });
        if let Some(agent) = document["agents"]["entries"]["ops"].as_object_mut() {
            agent.insert("fastModeAllowed".into(), false.into());
        }
        let config = Config::parse(&document.to_string()).unwrap();
        prop_assert_eq!(config.warnings().to_vec(), Config::from_value(&document).unwrap().warnings().to_vec());
        prop_assert_eq!(config.agent(Some("ops")).limits().fast_mode_allowed, !agent.is_object());
    }

    #[test]
    fn a_file_cut_anywhere_is_refused_with_a_place(cut in any::<prop::sample::Index>()) {
        let whole = include_str!("config_openclaw.json5").trim_end();
        let start = whole.find('{').unwrap() + 1;
        let message = error(&whole[..whole.floor_char_boundary(start + cut.index(whole.len() - start))]);
        prop_assert!(message.contains(" at line ") && !message.contains('\n'), "{}", message);
    }
}
