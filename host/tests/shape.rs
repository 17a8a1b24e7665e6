//! Splicing edits into a body.

#![cfg(feature = "bundled")]

mod shape_invariants;

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};
use thinkdial::{Host, Level, ModelQuery, ShapeOptions, Shaped};

fn shape(model: &str, level: Level, body: impl AsRef<[u8]>) -> thinkdial::Result<Shaped> {
    let (provider, model) = model.split_once('/').unwrap();
    Host::new().shape_request(ModelQuery::new(provider, model), &ShapeOptions::level(level), body)
}

#[test]
fn what_is_not_edited_keeps_its_bytes_and_its_order() {
    let body =
        "{\n  \"z\": 1E400,\n  \"reasoning\": { \"b\" : \"\\u00e9\\/\", \"effort\": \"low\" },\n  \"a\": [ ]\n}\n";
    assert_eq!(shape("openai/gpt-5.4", Level::High, body).unwrap().body, body.replace("low", "high"));
}

#[test]
fn an_empty_container_keeps_its_space() {
    for body in ["{\n\n}", r#"{"messages":[ ]}"#] {
        assert_eq!(shape("moonshot/kimi-k2.7-code", Level::Low, body).unwrap().body, body);
    }
}

#[test]
fn a_repeated_or_escaped_key_cannot_hide_from_an_edit() {
    let body = r#"{"thinking":{"type":"enabled"},"th\u0069nking":{"type":"enabled"}}"#;
    assert_eq!(shape("zai/glm-4.7", Level::Off, body).unwrap().body, r#"{"th\u0069nking":{"type":"disabled"}}"#);
}

#[test]
fn each_assistant_message_gets_the_field_that_its_provider_wants_back() {
    let calls = json!([{"id": "1"}]);
    let messages = json!([{"role": "user"}, {"role": "assistant", "tool_calls": calls}, {"role": "tool"}]);
    let shaped = shape("deepseek/deepseek-v4-pro", Level::High, json!({"messages": messages}).to_string()).unwrap();
    let body: Value = serde_json::from_str(&shaped.body).unwrap();
    let has_it = |index: usize| body["messages"][index].get("reasoning_content").is_some();
    assert_eq!([0, 1, 2].map(has_it), [false, true, false]);
    assert!(shaped.notes[0].starts_with("Added reasoning_content to 1 of the messages"));
}

#[test]
fn a_bad_body_is_an_error_with_its_position() {
    let deep = format!("{{\"a\":{}", "[".repeat(200));
    for (body, problem) in [
        (&b"{\"a\":\n[1,"[..], "is cut short: EOF while parsing a value at line 2 column 3"),
        (b"{\"a\":1}}", "trailing characters at line 1 column 8"),
        (b" \"a\"", "must be a JSON object, and has a string at line 1 column 2"),
        (b"{\"a\":\"\xff\"}", "is not UTF-8 at byte 6"),
        (b"{\n\"reasoning\":[]}", "has an array at /reasoning (line 2 column 13)"),
        (deep.as_bytes(), "is nested more than 128 deep at line 1 column 133"),
    ] {
        let error = shape("openai/gpt-5.4", Level::High, body).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}

#[test]
fn a_very_long_array_is_refused_only_if_it_must_be_edited() {
    let body = format!(r#"{{"messages":[{0}0],"tools":[{0}0]}}"#, "0,".repeat(thinkdial::limits::CHILDREN));
    assert!(shape("openai/gpt-5", Level::Minimal, &body).is_ok());
    let error = shape("deepseek/deepseek-v4-pro", Level::High, &body).unwrap_err().to_string();
    assert!(error.contains("an array at line 1 column 13 that must be edited, with more than 1000000"), "{error}");
}

#[test]
fn a_value_is_shaped_as_its_text_is() {
    let body = json!({"max_tokens": 100, "temperature": 0.1, "top_secret": 0.30000000000000004, "messages": []});
    let (model, options) = (ModelQuery::new("anthropic", "claude-sonnet-4-5"), ShapeOptions::level(Level::High));
    let as_text = Host::new().shape_request(model, &options, body.to_string()).unwrap();
    let as_value = Host::new().shape_value(model, &options, body).unwrap();
    assert_eq!((as_value.body, as_value.notes), (serde_json::from_str(&as_text.body).unwrap(), as_text.notes));
}

const KEYS: &str = "x xy model messages input tools thinking type reasoning effort reasoning_effort output_config role \
    max_tokens temperature top_p tool_choice generationConfig thinkingConfig service_tier speed think budget_tokens \
    tool_calls reasoning_content additionalModelRequestFields inferenceConfig chat_template_kwargs th\\u0069nking";
const SCALARS: &[&str] = &[
    "null",
    "true",
    "0",
    "4096",
    "-1.50e+3",
    "123456789012345678901234567890",
    r#""""#,
    r#""assistant""#,
    r#""enabled""#,
    r#""high""#,
    r#""required""#,
    r#""é\n\"\\\ud83d\ude00 and more than sixteen bytes""#,
];

fn object(value: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    let space = || select(&["", "", " ", "\n\t"][..]);
    let member = (select(Vec::from_iter(KEYS.split(' '))), space(), value, space());
    let member = member.prop_map(|(key, before, value, after)| format!("{before}\"{key}\":{before}{value}{after}"));
    vec(member, 0..6).prop_map(|members| format!("{{{}}}", members.join(",")))
}

fn body() -> impl Strategy<Value = String> {
    object(select(SCALARS).prop_map(String::from).prop_recursive(3, 12, 3, |inner| {
        prop_oneof![object(inner.clone()), vec(inner, 0..3).prop_map(|items| format!("[{}]", items.join(", ")))]
    }))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn shaping_twice_is_shaping_once_and_nothing_changes_silently(body in body(), choice: [u8; 2]) {
        shape_invariants::check(body.as_bytes(), choice);
    }

    #[test]
    fn a_body_is_taken_only_if_a_json_library_takes_it(body in body(), at: prop::sample::Index, byte in select(&b"{}[]\",:\\ 0e-.\n\xc3"[..])) {
        let mut body = body.into_bytes();
        *at.get_mut(&mut body) = byte;
        shape_invariants::check(&body, [0, 0]);
    }
}
