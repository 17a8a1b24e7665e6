//! The operator's limits, and the limits on size.

use serde_json::json;
use thinkdial::{
    Error, FastMode, Level, ModelRef, ShapeOptions, TurnRequest, limits,
    session::{Change, SessionPatch},
};

use crate::{Chat, GPT, OPUS, fields, name};

#[test]
fn the_stricter_ceiling_cuts_the_menu_refuses_a_typed_level_and_lowers_any_other() {
    let defaults = json!({"thinkingMax": "medium", "thinkingDefault": "ultra"});
    let chat = Chat::with(OPUS, json!({"defaults": defaults, "entries": {"main": {"thinkingMax": "max"}}}));
    assert!(chat.reply("/think").ends_with("Options: default, off, minimal, low, medium."));
    assert!(["/think adaptive", "/think ultra hello"].iter().all(|text| chat.send(text).is_error));
    let turn = chat.send("hello");
    assert_eq!(turn.run.notes, ["Thinking at medium (ultra is above the operator's limit, medium)."]);
    assert_eq!(fields(&turn)["output_config"]["effort"], "medium");
    let patch = SessionPatch { thinking_level: Change::Set(Level::High), ..SessionPatch::default() };
    assert!(matches!(chat.0.patch_session("s", &patch), Err(Error::Refused(_))));
}

#[test]
fn a_callers_level_past_the_ceiling_is_lowered_with_a_note() {
    let chat = Chat::with(GPT, json!({"defaults": {"thinkingMax": "low"}}));
    let turn =
        chat.0.prepare_turn(&TurnRequest { thinking: Some(Level::High), ..TurnRequest::new("s", "hi") }).unwrap();
    assert_eq!(turn.run.notes, ["Thinking at low (high is above the operator's limit, low)."]);
    assert_eq!((&fields(&turn)["reasoning"]["effort"], turn.prompt), (&json!("low"), Some("hi".into())));
}

#[test]
fn a_model_id_may_fill_its_limit_beside_its_provider() {
    let parse = |bytes| format!("acme/{}", "m".repeat(bytes)).parse::<ModelRef>();
    assert!(parse(limits::NAME.bytes).is_ok());
    assert!(parse(limits::NAME.bytes + 1).unwrap_err().to_string().contains("limited to 1 KiB"));
}

#[test]
fn a_ceiling_also_holds_for_a_body_that_brings_its_own_effort() {
    let chat = Chat::with(GPT, json!({"defaults": {"thinkingMax": "low"}}));
    let shaped = chat.0.shape_request(&name(GPT), &ShapeOptions::default(), r#"{"reasoning":{"effort":"xhigh"}}"#);
    assert!(!shaped.unwrap().body.contains("xhigh"));
}

#[test]
fn a_request_that_names_no_agent_keeps_to_the_limits_of_main() {
    let chat = Chat::with(GPT, json!({"entries": {"main": {"thinkingMax": "low"}}}));
    let shape = |model| chat.0.shape_request(&name(model), &ShapeOptions::level(Level::High), "{}").unwrap();
    assert_eq!(shape(GPT).level, Some(Level::Low));
    assert!(shape("nobody/knows").notes.iter().any(|note| note.contains("limits do not reach")));
}

#[test]
fn fast_mode_does_not_apply_where_main_bans_it() {
    let applies = |agents| Chat::with(GPT, agents).0.fast_mode_applies(&name(GPT), &ShapeOptions::default()).unwrap();
    assert!(applies(json!({})));
    assert!(!applies(json!({"entries": {"main": {"fastModeAllowed": false}}})));
}

#[test]
fn a_model_with_no_level_under_the_ceiling_is_refused() {
    let chat = Chat::with("anthropic/claude-opus-5-5", json!({"defaults": {"thinkingMax": "off"}}));
    assert!(matches!(chat.0.prepare_turn(&TurnRequest::new("s", "hello")), Err(Error::NoLevelAllowed { .. })));
}

#[test]
fn nothing_lifts_the_ban_on_fast_mode() {
    let chat = Chat::with(GPT, json!({"defaults": {"fastModeAllowed": false, "fastModeDefault": true}}));
    assert!(["/fast on", "/fast auto hello"].iter().all(|text| chat.send(text).is_error));
    let turn =
        chat.0.prepare_turn(&TurnRequest { fast: Some(FastMode::On), ..TurnRequest::new("s", "hello") }).unwrap();
    assert_eq!(turn.run.notes, ["Fast mode is off: the operator does not allow it."]);
    assert_ne!(fields(&turn)["service_tier"], "priority");
    let options = ShapeOptions { fast: Some(true), ..ShapeOptions::default() };
    let shaped = chat.0.shape_request(&name(GPT), &options, r#"{"service_tier":"priority"}"#).unwrap();
    assert!(!shaped.body.contains("priority"), "{}", shaped.body);
}

#[test]
fn a_turn_for_an_unknown_agent_is_refused() {
    let host = Chat::new(OPUS).0;
    for request in [
        TurnRequest::new("agent:opps:main", "hi"),
        TurnRequest { agent_id: Some("opps"), ..TurnRequest::new("s", "hi") },
    ] {
        assert_eq!(host.prepare_turn(&request).unwrap_err(), Error::UnknownAgent("opps".into()));
    }
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let host = Chat::new(OPUS).0;
    let refusal = |key: &str, text: &str| host.prepare_turn(&TurnRequest::new(key, text)).unwrap_err().to_string();
    assert_eq!(
        refusal("s", &"a".repeat(limits::MESSAGE.bytes + 1)),
        "a message is limited to 16 MiB; use a smaller one"
    );
    assert!(refusal(&"k".repeat(1025), "hi").contains("limited to 1 KiB"));
}
