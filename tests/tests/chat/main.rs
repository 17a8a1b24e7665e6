//! `chat` and `catalog import URL`, through the built binary.

mod live;
mod once;
#[cfg(unix)]
mod terminal;

use serde_json::json;
use thinkdial_tests::{
    Cli,
    stand_in::{Reply, StandIn},
};

/// A home with the stand-in's providers. `OLLAMA_HOST` names it too, as a server whose one model can think.
fn home() -> (Cli, StandIn) {
    let server = StandIn::start();
    server.page("/api/show", Reply::status(200, json!({"capabilities": ["completion", "thinking"]})));
    server.page("/api/tags", Reply::status(200, json!({"models": [{"name": "qwen3:latest"}]})));
    let address = server.url().replace("http://", "");
    (Cli::with_config(json!({"env": {"OLLAMA_HOST": address}, "models": {"providers": server.providers()}})), server)
}
