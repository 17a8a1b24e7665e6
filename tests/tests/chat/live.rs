//! A real Ollama, in the four dialects that it speaks.
//!
//! These run when `THINKDIAL_TEST_OLLAMA` is set. `OLLAMA_HOST` is then the `host:port` of a server with two models:
//! `smol`, which cannot think, and `smol-think`, which can.

use std::env;

use serde_json::{Value, json};
use thinkdial::Level;
use thinkdial_tests::Cli;

struct Live {
    cli: Cli,
    address: String,
    provider: &'static str,
}

impl Live {
    /// With no dialect there is no configuration.
    fn new(dialect: Option<&str>) -> Option<Live> {
        env::var_os("THINKDIAL_TEST_OLLAMA").filter(|value| !value.is_empty())?;
        let address = env::var("OLLAMA_HOST").expect("OLLAMA_HOST names the server");
        let Some(api) = dialect else { return Some(Live { cli: Cli::new(), address, provider: "ollama" }) };
        let compat = json!({"supportedReasoningEfforts": ["none", "low", "medium", "high"]});
        let mut models = json!([{"id": "smol", "reasoning": false}, {"id": "smol-think", "reasoning": true}]);
        if api.starts_with("openai") {
            models[1]["compat"] = compat;
        }
        let provider = json!({"api": api, "baseUrl": format!("http://{address}/v1"), "models": models});
        Some(Live {
            cli: Cli::with_config(json!({"models": {"providers": {"own": provider}}})),
            address,
            provider: "own",
        })
    }

    fn say(&self, model: &str, session: &str, message: &str) -> Value {
        let model = format!("{}/{model}", self.provider);
        let mut command = self.cli.command(["--json", "chat", "--model", &model, "--session", session, message]);
        serde_json::from_slice(&command.env("OLLAMA_HOST", &self.address).output().unwrap().stdout).unwrap()
    }
}

fn every_level_and_both_visibilities(dialect: Option<&str>) {
    let Some(live) = Live::new(dialect) else { return };
    for (model, level) in ["smol", "smol-think"].into_iter().flat_map(|model| Level::ALL.map(|level| (model, level))) {
        let turn = live.say(model, &format!("{model} {level}"), &format!("/t {level} Say hello."));
        let (status, message) = (turn["status"].as_str().unwrap(), turn["message"].as_str().unwrap_or_default());
        let thinks = model == "smol-think" && level != Level::Off;
        let is_right = match status {
            "answered" => true,
            // This model seldom closes its block.
            "unanswered" => thinks && message.contains("thinking"),
            "refused" => {
                message.contains("is not supported") && level != Level::Off && !(thinks && level == Level::High)
            }
            _ => false,
        };
        assert!(is_right && turn["reasoning"] == "", "{model} at {level}: {turn:#}");
    }
    // One session, so that the server is also sent earlier answers and reasoning.
    assert_eq!(live.say("smol-think", "main", "/t off /reasoning on Say hello.")["status"], "answered");
    for visibility in ["on", "stream"] {
        let turn = live.say("smol-think", "main", &format!("/t high /reasoning {visibility} Why is the sky blue?"));
        assert!(turn["reasoning"] != "" && turn["status"] != "failed", "{turn:#}");
    }
    let turn = live.say("smol", "main", "Say goodbye.");
    assert!(turn["status"] == "answered" && turn["usage"]["output"] != 0, "{turn:#}");
    let turn = live.say("absent", "main", "Hello.");
    assert!(turn["message"].as_str().unwrap().contains("not found (HTTP 404)"), "{turn:#}");
}

#[test]
fn ollama_works_with_no_configuration() {
    every_level_and_both_visibilities(None);
    let Some(live) = Live::new(None) else { return };
    assert!(live.say("smol", "main", "/model")["message"].as_str().unwrap().contains("\n  ollama/smol-think"));
}

#[test]
fn chat_completions_work_through_a_configured_provider() {
    every_level_and_both_visibilities(Some("openai-completions"));
}

#[test]
fn responses_work_through_a_configured_provider() {
    every_level_and_both_visibilities(Some("openai-responses"));
}

#[test]
fn messages_work_through_a_configured_provider() {
    every_level_and_both_visibilities(Some("anthropic-messages"));
}
