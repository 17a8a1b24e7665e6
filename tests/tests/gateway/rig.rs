//! A gateway whose models are a stand-in's.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use thinkdial_tests::{
    Cli,
    gateway::{Client, Gateway},
    stand_in::StandIn,
};

pub(crate) struct Rig {
    pub(crate) gateway: Gateway,
    pub(crate) cli: Cli,
    pub(crate) server: StandIn,
    pub(crate) config: Value,
}

impl Rig {
    pub(crate) fn new() -> Rig {
        Rig::with(|_| {})
    }

    pub(crate) fn with(change: impl FnOnce(&mut Value)) -> Rig {
        let server = StandIn::start();
        let mut config = config(&server);
        change(&mut config);
        let cli = Cli::with_config(&config);
        Rig { gateway: Gateway::start(&cli), cli, server, config }
    }

    /// Saves a changed configuration in one step, as an editor would.
    pub(crate) fn reconfigure(&mut self, change: impl FnOnce(&mut Value)) {
        change(&mut self.config);
        let draft = self.cli.write("draft", self.config.to_string());
        std::fs::rename(draft, self.cli.home().join("config.json5")).unwrap();
    }
}

/// Every provider that can be asked for its models is the stand-in.
pub(crate) fn config(server: &StandIn) -> Value {
    let mut providers = server.providers();
    providers["ollama"] = json!({"baseUrl": server.url()});
    // A model that is asked to think has its text held back until its reasoning shows.
    let defaults = json!({"model": "messages/thinker", "thinkingDefault": "off"});
    json!({"models": {"providers": providers}, "agents": {"defaults": defaults}})
}

/// The parameters of `chat.send` to the session `main`, with a new id.
pub(crate) fn message(text: &str) -> Value {
    static SENT: AtomicUsize = AtomicUsize::new(0);
    json!({"sessionKey": "main", "message": text, "idempotencyKey": format!("run-{}", SENT.fetch_add(1, Ordering::Relaxed))})
}

/// Sends a message, and hears its run out.
pub(crate) fn say(client: &mut Client, text: &str) -> Heard {
    client.call("chat.send", message(text));
    hear(client)
}

/// The events up to the end of the next run.
pub(crate) fn hear(client: &mut Client) -> Heard {
    Heard(client.events_until(is_ending))
}

pub(crate) fn is_ending(payload: &Value) -> bool {
    matches!(payload["state"].as_str(), Some("final" | "aborted" | "error"))
}

#[derive(Debug)]
pub(crate) struct Heard(pub(crate) Vec<Value>);

impl Heard {
    pub(crate) fn ending(&self) -> &Value {
        self.0.last().unwrap()
    }

    #[track_caller]
    pub(crate) fn answer(&self) -> &str {
        assert_eq!(self.ending()["state"], "final", "{}", self.ending());
        text_of(&self.ending()["message"])
    }

    pub(crate) fn deltas(&self) -> Vec<&Value> {
        self.0.iter().filter(|payload| payload["state"] == "delta").collect()
    }

    /// The `data` of one stream of `agent` events.
    pub(crate) fn stream(&self, name: &str) -> Vec<&Value> {
        self.0.iter().filter(|payload| payload["stream"] == name).map(|payload| &payload["data"]).collect()
    }

    pub(crate) fn shows(&self, text: &str) -> bool {
        self.0.iter().any(|payload| payload.to_string().contains(text))
    }
}

pub(crate) fn text_of(message: &Value) -> &str {
    message["content"]
        .as_array()
        .and_then(|blocks| blocks.iter().find_map(|block| block["text"].as_str()))
        .unwrap_or("")
}

pub(crate) fn history(client: &mut Client) -> Value {
    client.call("chat.history", json!({"sessionKey": "main"}))
}

pub(crate) fn texts(history: &Value) -> Vec<&str> {
    history["messages"].as_array().unwrap().iter().map(text_of).collect()
}
