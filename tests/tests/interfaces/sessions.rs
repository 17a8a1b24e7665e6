//! `turn.prepare`, `sessions.patch` and `sessions.list`, on the binary's SQLite store.

use serde_json::{Value, json};
use thinkdial_tests::{Cli, Rpc};

fn cli() -> Cli {
    Cli::with_config(json!({"agents": {"defaults": {"model": "anthropic/claude-opus-4-7", "thinkingDefault": "low"}}}))
}

fn row(rpc: &mut Rpc) -> Value {
    rpc.call("sessions.list", json!({}))["sessions"][0].take()
}

#[test]
fn a_confirmed_directive_survives_a_kill() {
    let cli = cli();
    let set = cli.rpc(&[]).call("turn.prepare", json!({"sessionKey": "s", "text": "/think xhigh"}));
    assert_eq!((&set["reply"], set.get("prompt")), (&json!("Thinking level set to xhigh."), None));
    let turn = cli.rpc(&[]).call("turn.prepare", json!({"sessionKey": "s", "text": "hi"}));
    assert_eq!(turn["thinking"], json!({"requested": "xhigh", "level": "xhigh", "source": "session"}));
    assert_eq!((&turn["prompt"], turn.get("reply")), (&json!("hi"), None));
}

#[test]
fn the_sender_decides_what_a_turn_may_do() {
    let cli = cli();
    let mut rpc = cli.rpc(&[]);
    let mut from =
        |sender| rpc.try_call("turn.prepare", json!({"sessionKey": "s", "text": "/trace on", "sender": sender}));
    assert_eq!(from("unauthorized").unwrap()["prompt"], "/trace on");
    assert_eq!(from("operator.write").unwrap()["isError"], true);
    assert_eq!(from("operator.admin").unwrap()["trace"], "on");
    assert!(from("root").unwrap_err().contains("must be owner"));
}

#[test]
fn a_patch_keeps_what_is_absent_and_clears_what_is_null() {
    let cli = cli();
    let mut rpc = cli.rpc(&[]);
    rpc.call(
        "sessions.patch",
        json!({"key": "s", "thinkingLevel": "Extra High", "fastMode": "auto", "verboseLevel": "full"}),
    );
    let patched = rpc.call("sessions.patch", json!({"key": "s", "fastMode": true, "verboseLevel": null}));
    assert_eq!([&patched["path"], &patched["resolved"]["thinkingLevel"]], ["sqlite", "xhigh"]);
    let row = row(&mut rpc);
    assert_eq!([&row["thinkingLevel"], &row["thinkingDefault"], &row["model"]], ["xhigh", "low", "claude-opus-4-7"]);
    assert_eq!([&row["fastMode"], &row["effectiveFastMode"]], [true, true]);
    assert_eq!(row.get("verboseLevel"), None);
}

#[test]
fn a_patch_that_is_refused_changes_nothing() {
    let cli = cli();
    let mut rpc = cli.rpc(&[]);
    rpc.call("sessions.patch", json!({"key": "s", "thinkingLevel": "xhigh"}));
    let before = row(&mut rpc);
    for (mut params, message) in [
        (json!({"thinkingLevel": "hard"}), "invalid thinkingLevel (use off|on|ultra)"),
        (
            json!({"thinkingLevel": "high"}),
            r#"thinkingLevel "high" is not supported for zai/glm-4.7 (use off|on|ultra)"#,
        ),
        (json!({"verboseLevel": "loud"}), r#"invalid verboseLevel (use "on"|"off"|"full")"#),
        (json!({"fastMode": 2}), "invalid fastMode"),
        (json!({"label": "mine"}), "unknown field `label`"),
    ] {
        (params["key"], params["model"]) = (json!("s"), json!("zai/glm-4.7"));
        let error = rpc.try_call("sessions.patch", params).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(row(&mut rpc), before);
}

#[test]
fn a_model_sent_alone_leaves_the_stored_level_and_brings_its_own_menu() {
    let cli = cli();
    let mut rpc = cli.rpc(&[]);
    rpc.call("sessions.patch", json!({"key": "s", "thinkingLevel": "xhigh"}));
    let patched = rpc.call("sessions.patch", json!({"key": "s", "model": "zai/glm-4.7"}));
    assert_eq!([&patched["entry"]["thinkingLevel"], &patched["resolved"]["thinkingLevel"]], ["xhigh", "low"]);
    let row = row(&mut rpc);
    assert_eq!(row["thinkingOptions"], json!(["off", "on", "ultra"]));
    assert_eq!(row["thinkingLevels"][1], json!({"id": "low", "label": "on"}));
}

#[test]
fn a_list_is_paged_and_a_session_with_no_model_is_still_in_it() {
    let cli = Cli::new();
    let mut rpc = cli.rpc(&[]);
    for key in ["a", "b", "c"] {
        rpc.call("sessions.patch", json!({"key": key, "thinkingLevel": "high"}));
    }
    let page = rpc.call("sessions.list", json!({"limit": 2}));
    assert_eq!(json!([page["count"], page["totalCount"], page["hasMore"]]), json!([2, 3, true]));
    assert_eq!(page["defaults"]["thinkingLevels"], json!([]));
    assert!(page["sessions"][0]["problem"].as_str().unwrap().starts_with("no model is chosen"));
}

#[test]
fn a_damaged_store_is_named_and_left_as_it_is() {
    let cli = cli();
    let store = cli.write("sessions.db", "my shopping list, which is no database at all");
    let error = cli.rpc(&[]).try_call("turn.prepare", json!({"sessionKey": "s", "text": "/t high"})).unwrap_err();
    assert!(error.contains(store.to_str().unwrap()), "{error}");
    assert!(std::fs::read_to_string(store).unwrap().starts_with("my shopping list"));
}
