//! Who is shown reasoning, trace lines and the server's own places.

use std::env::consts::DLL_EXTENSION;

use serde_json::json;
use thinkdial_tests::{Cli, gateway::Gateway, stand_in::Reply};

use crate::rig::{Rig, hear, history, message, say};

#[test]
fn reasoning_is_in_events_and_history_only_where_the_session_allows_it() {
    for (visibility, in_events, in_history) in
        [(None, false, false), (Some("stream"), true, false), (Some("on"), true, true)]
    {
        let rig = Rig::new();
        rig.server.then(Reply::new().reasoning("private ").reasoning("musing").answer("Four."));
        let mut client = rig.gateway.client("admin");
        client.call("sessions.patch", json!({"key": "main", "thinkingLevel": "low", "reasoningLevel": visibility}));
        let heard = say(&mut client, "2+2?");
        let told: String = heard.stream("thinking").iter().map(|data| data["delta"].as_str().unwrap()).collect();
        assert_eq!((told == "private musing", heard.shows("musing"), heard.answer()), (in_events, in_events, "Four."));
        assert_eq!(history(&mut client).to_string().contains("musing"), in_history, "{visibility:?}");

        client.call("sessions.patch", json!({"key": "main", "reasoningLevel": "on"}));
        assert_eq!(
            history(&mut client)["messages"][1]["content"][0],
            json!({"type": "thinking", "thinking": "private musing"})
        );
    }
}

#[test]
fn tools_are_told_to_all_and_trace_lines_to_admins_alone() {
    let rig = Rig::with(|config| config["plugins"] = json!({"entries": {"llm-task": {"enabled": true}}}));
    let [mut admin, mut writer] = ["admin", "write"].map(|scope| rig.gateway.client(scope));
    admin.call("sessions.patch", json!({"key": "main", "traceLevel": "raw", "verboseLevel": "on"}));
    let task = Reply::new().tool("llm-task", json!({"prompt": "Count"}));
    rig.server.then(task).then(Reply::text("[731]")).always(Reply::text("Done."));
    for text in ["go", "/status"] {
        let (own, overheard) = (say(&mut admin, text), hear(&mut writer));
        assert!(own.shows("🔎") && !overheard.shows("🔎"), "{own:?} {overheard:?}");
        assert_eq!((own.stream("tool"), &own.ending()["seq"]), (overheard.stream("tool"), &overheard.ending()["seq"]));
        assert_eq!(own.stream("tool").len(), if text == "go" { 2 } else { 0 });
    }
    assert!(!say(&mut writer, "go").shows("🔎") && !say(&mut writer, "/status").shows("🔎"));

    let history = history(&mut writer);
    assert_eq!(history["messages"][1]["content"], json!([{"type": "toolCall", "name": "llm-task"}]));
    assert_eq!(
        (&history["messages"][2]["role"], &history["messages"][2]["content"]),
        (&json!("toolResult"), &json!([]))
    );
}

#[test]
fn a_failing_store_is_an_error_that_names_its_file_only_in_the_log() {
    let rig = Rig::new();
    rig.cli
        .write("sessions.db", "This is not a database, though it is long enough to have the header of one.".repeat(9));
    let mut client = rig.gateway.client("admin");
    let mut told = vec![say(&mut client, "/think high").ending()["errorMessage"].clone()];
    for (method, params) in [
        ("sessions.list", json!({})),
        ("sessions.patch", json!({"key": "main", "thinkingLevel": "low"})),
        ("chat.history", json!({"sessionKey": "main"})),
    ] {
        let error = client.try_call(method, params).unwrap_err();
        assert_eq!((&error["code"], &error["retryable"]), (&json!("UNAVAILABLE"), &json!(true)));
        told.push(error["message"].clone());
    }
    assert_eq!(told, ["the session store failed; try again, or see the gateway's log for the cause"; 4]);
    assert!(rig.gateway.log().contains("sessions.db: the file is damaged"));
}

#[test]
fn a_broken_plugins_folder_is_not_named_to_clients() {
    let cli = Cli::with_config(
        json!({"agents": {"defaults": {"model": "acme/large"}}, "plugins": {"load": {"paths": ["my hideout"]}}}),
    );
    cli.write(&format!("my hideout/libthinkdial_plugin_acme.{DLL_EXTENSION}"), "not a library");
    let gateway = Gateway::start(&cli);
    let mut client = gateway.client("write");
    client.call("chat.send", message("hi"));
    let told = [
        hear(&mut client).ending().clone(),
        history(&mut client),
        client.call("models.list", json!({})),
        client.try_call("thinking.policy", json!({"provider": "acme", "model": "large"})).unwrap_err(),
    ];
    for text in told.map(|told| told.to_string()) {
        assert!(text.contains("libthinkdial_plugin_acme") && !text.contains("hideout"), "{text}");
    }
}

#[test]
fn a_backends_command_is_named_to_clients_without_its_folder() {
    let rig = Rig::with(|config| {
        config["agents"]["defaults"] = json!({
            "model": "claude-cli/claude-opus-4-7",
            "cliBackends": {"claude-cli": {"command": "/nonexistent/hideout/claude"}},
        });
    });
    let mut client = rig.gateway.client("write");
    for text in [say(&mut client, "hi").ending().to_string(), history(&mut client).to_string()] {
        assert!(text.contains("cannot start claude") && !text.contains("hideout"), "{text}");
    }
}
