//! Whole turns through the library, with the bundled plugins.

#![cfg(feature = "bundled")]

mod layers;
mod limits;
mod permissions;
mod replies;
mod run;

use serde_json::{Value, json};
use thinkdial::{Host, HostBuilder, ModelRef, Sender, Turn, TurnRequest, config::Config, session::Session};

const OPUS: &str = "anthropic/claude-opus-4-7";
/// It has only off and on.
const GLM: &str = "zai/glm-4.7";
/// It has a fast tier.
const GPT: &str = "openai/gpt-5.4";

/// One session of a host.
struct Chat(Host);

impl Chat {
    fn new(model: &str) -> Chat {
        Chat::with(model, json!({}))
    }

    /// With this `agents` section.
    fn with(model: &str, agents: Value) -> Chat {
        Chat(Chat::builder(model, agents).build().unwrap())
    }

    fn builder(model: &str, mut agents: Value) -> HostBuilder {
        agents["defaults"]["model"]["primary"] = json!(model);
        Host::builder().config(Config::from_value(&json!({"agents": agents})).unwrap())
    }

    fn send(&self, text: &str) -> Turn {
        self.send_as(Sender::Owner, text)
    }

    fn send_as(&self, sender: Sender, text: &str) -> Turn {
        self.0.prepare_turn(&TurnRequest { sender, ..TurnRequest::new("s", text) }).unwrap()
    }

    fn send_to(&self, model: &str, text: &str) -> Turn {
        self.0.prepare_turn(&TurnRequest { model: Some(&name(model)), ..TurnRequest::new("s", text) }).unwrap()
    }

    fn reply(&self, text: &str) -> String {
        self.send(text).reply.unwrap()
    }

    fn stored(&self) -> Session {
        self.0.sessions().get("s").unwrap().unwrap_or_default()
    }
}

fn name(model: &str) -> ModelRef {
    model.parse().unwrap()
}

/// What the turn's first call puts into an empty request.
fn fields(turn: &Turn) -> Value {
    serde_json::from_str(&turn.run.call(&turn.run.model).unwrap().shape("{}", &[]).unwrap().body).unwrap()
}

#[test]
fn a_host_and_its_plans_may_be_shared_between_threads() {
    fn shared<T: Send + Sync + 'static>(value: T) -> T {
        std::thread::spawn(|| value).join().unwrap()
    }
    let chat = Chat(shared(Chat::new(OPUS).0.clone()));
    assert_eq!(shared(chat.send("hi")).prompt.unwrap(), "hi");
}
