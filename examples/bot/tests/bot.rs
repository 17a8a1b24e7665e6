//! The bot, run against a stand-in provider.

use std::{fs, process::Command};

use serde_json::json;
use thinkdial_tests::stand_in::{Reply, StandIn};

#[test]
fn each_sender_has_settings_of_their_own_and_reasoning_shows_only_on_request() {
    let server = StandIn::start();
    let choice = json!({"message": {"content": "<think>2 and 2</think>Four."}, "finish_reason": "stop"});
    server.then(Reply::status(500, "busy")).always(Reply::status(200, json!({"choices": [choice]})));
    let row = |id| json!({"id": id, "reasoning": true, "compat": {"supportedReasoningEfforts": ["low", "high"]}});
    let provider =
        json!({"baseUrl": server.url() + "/v1", "api": "openai-completions", "models": [row("first"), row("second")]});
    let model = json!({"primary": "lab/first", "fallbacks": ["lab/second"]});
    let config = json!({"agents": {"defaults": {"model": model}}, "models": {"providers": {"lab": provider}}});
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("config.json5"), config.to_string()).unwrap();
    let messages = home.path().join("messages");
    fs::write(&messages, "owner: /t high /v on /trace on /reasoning on\nowner: 2 + 2?\nguest: 2 + 2?\n").unwrap();

    let mut bot = Command::new(env!("CARGO_BIN_EXE_example-bot"));
    bot.env_clear().env("THINKDIAL_HOME", home.path()).stdin(fs::File::open(messages).unwrap());
    let said = String::from_utf8(bot.output().unwrap().stdout).unwrap();

    let (to_owner, to_guest) = said.split_once("@guest").unwrap();
    for part in ["Thinking level set to high.", "Clock", "_2 and 2_", "@owner Four.", "🔎 think high (session)"] {
        assert!(to_owner.contains(part), "{part} is not in {said}");
    }
    assert_eq!(to_guest, " Four.\n");
    let fallback = server.requests()[1].json();
    assert_eq!([&fallback["model"], &fallback["reasoning_effort"]], ["second", "high"]);
}
