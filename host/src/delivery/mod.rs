//! What the user gets to see besides the answer: reasoning, tool summaries, plugins' lines and heartbeat alerts.
//!
//! Everything here turns values into text. Sending it is the application's part.

mod heartbeat;
mod markup;
mod plugin_lines;
mod reasoning;
mod shell;
mod tool_detail;
mod tools;

use std::time::Duration;

use serde::Serialize;

pub use heartbeat::{HEARTBEAT_PROMPT, HeartbeatAlert, heartbeat_alert};
pub use markup::Markup;
pub use plugin_lines::PluginLines;
pub use reasoning::{ReasoningPreview, reasoning_message};
pub use tools::{CommandText, ToolCall, ToolFailure, ToolSummaries};

/// One message for a channel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Payload {
    /// Its text, possibly empty.
    pub text: String,
    /// The addresses of its attachments.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub media: Vec<String>,
    /// Whether it is the model's reasoning.
    pub is_reasoning: bool,
}

impl Payload {
    /// An ordinary message with this text.
    pub fn text(text: impl Into<String>) -> Self {
        Payload { text: text.into(), ..Payload::default() }
    }
}

/// What to announce, once a run, when fast mode's `auto` has passed its cutoff.
pub fn fast_auto_off_notice(elapsed: Duration, cutoff: Duration) -> String {
    format!("💨Fast: auto-off({}s>={}s)", elapsed.as_secs(), cutoff.as_secs())
}
