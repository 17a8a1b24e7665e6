//! Keeping every picker in step with the runtime.

use serde_json::{Value, json};
use thinkdial_tests::{
    gateway::Gateway,
    stand_in::{Gate, Reply},
};

use crate::rig::{Rig, hear, history, message, say};

#[test]
fn a_patch_and_a_stored_directive_are_both_told_to_other_clients() {
    let rig = Rig::new();
    let (mut writer, mut reader) = (rig.gateway.client("write"), rig.gateway.client("read"));
    writer.call("sessions.patch", json!({"key": "main", "thinkingLevel": "low"}));
    let changed = reader.event_with("reason", "patch");
    assert_eq!(changed["session"], reader.call("sessions.list", json!({}))["sessions"][0]);
    assert_eq!((&changed["sessionKey"], &changed["session"]["thinkingLevel"]), (&json!("main"), &json!("low")));

    assert_eq!(say(&mut writer, "/think high").answer(), "Thinking level set to high.");
    assert_eq!(reader.event_with("reason", "directive")["session"]["thinkingLevel"], "high");
    writer.call("turn.prepare", json!({"sessionKey": "main", "text": "/think default"}));
    assert_eq!(reader.event_with("reason", "directive")["session"].get("thinkingLevel"), None);
}

#[test]
fn the_last_row_that_a_client_hears_is_the_stored_one_however_patches_race() {
    let rig = Rig::new();
    let mut reader = rig.gateway.client("read");
    std::thread::scope(|scope| {
        for level in ["off", "low", "medium", "high"] {
            let mut writer = rig.gateway.client("write");
            scope.spawn(move || {
                (0..10)
                    .for_each(|_| drop(writer.call("sessions.patch", json!({"key": "main", "thinkingLevel": level}))))
            });
        }
    });
    let stored = reader.call("sessions.list", json!({}))["sessions"][0].clone();
    assert!(reader.events.iter().zip(1..).all(|(frame, seq)| frame["seq"] == seq));
    let rows = [(); 40].map(|()| reader.event_with("reason", "patch")["session"].clone());
    assert!(rows.is_sorted_by_key(|row| row["updatedAt"].as_u64()) && rows[39] == stored);
}

#[test]
fn a_directive_is_answered_while_a_reply_streams() {
    let (rig, gate) = (Rig::new(), Gate::default());
    rig.server.then(Reply::text("One").wait(&gate).answer(" two."));
    let mut client = rig.gateway.client("write");
    client.call("chat.send", message("count"));
    client.event_with("state", "delta");
    assert_eq!(say(&mut client, "/think high").answer(), "Thinking level set to high.");
    gate.open();
    assert_eq!(hear(&mut client).answer(), "One two.");
}

#[test]
fn reading_a_session_shows_what_it_inherits_and_stores_nothing() {
    let rig = Rig::with(|config| config["agents"]["defaults"]["thinkingDefault"] = json!("low"));
    let mut client = rig.gateway.client("admin");
    let history = history(&mut client);
    assert_eq!(
        json!([history["thinkingLevel"], history["fastMode"], history["verboseLevel"]]),
        json!(["low", false, "off"])
    );
    let row = &history["sessionInfo"];
    assert_eq!((row.get("thinkingLevel"), &row["inherited"]["thinking"]["source"]), (None, &json!("global")));
    assert_eq!(client.call("sessions.list", json!({}))["totalCount"], 0);
}

#[test]
fn another_process_on_the_same_home_is_heard() {
    let rig = Rig::new();
    let (mut client, other) = (rig.gateway.client("read"), Gateway::start(&rig.cli));
    other.client("write").call("sessions.patch", json!({"key": "main", "thinkingLevel": "high"}));
    assert_eq!(client.event_with("reason", "external")["session"]["thinkingLevel"], "high");
}

#[test]
fn a_picker_has_the_levels_that_the_models_server_reports() {
    let rig = Rig::new();
    let mut client = rig.gateway.client("write");
    let mut pick = |model: &str, capabilities: &[&str]| {
        rig.server.page("/api/show", Reply::status(200, json!({"capabilities": capabilities})));
        client.try_call("sessions.patch", json!({"key": "main", "model": model, "thinkingLevel": "high"}))
    };
    assert!(pick("ollama/smol", &["completion"]).is_err());
    assert_eq!(pick("ollama/deep", &["completion", "thinking"]).unwrap()["resolved"]["thinkingLevel"], "high");
}

#[test]
fn the_model_list_says_what_can_be_called_and_asks_servers_only_when_told_to() {
    let rig = Rig::with(|config| config["agents"]["defaults"]["thinkingMax"] = json!("low"));
    rig.server.page("/api/tags", Reply::status(200, json!({"models": [{"name": "pulled:8b"}]})));
    let mut client = rig.gateway.client("write");
    let find = |list: &Value, field: &str, value: &str| {
        list.as_array().unwrap().iter().find(|row| row[field] == value).cloned().unwrap_or_default()
    };
    let list = client.call("models.list", json!({}));
    assert_eq!((rig.server.connections(), list["levels"].as_array().unwrap().len()), (0, 9));
    let (ready, keyless) =
        (find(&list["models"], "provider", "messages"), find(&list["models"], "provider", "anthropic"));
    assert!(ready["available"] == true && keyless["available"] == false);
    assert!(keyless["unavailableReason"].as_str().unwrap().contains("ANTHROPIC_API_KEY"));
    assert_eq!(find(&list["providers"], "id", "anthropic")["keyVariables"][0], "ANTHROPIC_API_KEY");

    let model = format!("anthropic/{}", keyless["id"].as_str().unwrap());
    let picked = &client.call("sessions.patch", json!({"key": "main", "model": model}))["resolved"];
    assert!(["thinkingLevels", "thinkingDefault"].iter().all(|field| picked[field] == keyless[field]));
    assert_eq!(
        find(&client.call("models.list", json!({"discover": true}))["models"], "id", "pulled:8b")["available"],
        true
    );
}
