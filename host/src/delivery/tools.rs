//! The messages about tool use that `/verbose` sends.

use serde_json::Value;
use thinkdial_plugin_api::is_space;

use super::{Markup, shell, tool_detail};
use crate::{ToolDetail, Verbosity};

/// A model's call of a tool.
#[derive(Clone, Copy, Debug)]
pub struct ToolCall<'a> {
    /// The tool's name.
    pub name: &'a str,
    /// Its arguments, as the model wrote them.
    pub arguments: &'a Value,
}

impl ToolCall<'_> {
    /// The command line, if this call runs one. Tools of any name carry them.
    fn command(&self) -> Option<&str> {
        ["command", "cmd"].into_iter().find_map(|key| tool_detail::text(self.arguments, key))
    }
}

/// How a tool call went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolFailure<'a> {
    /// It ran and failed.
    Failed {
        /// What it said.
        error: &'a str,
        /// The exit status of its command, if it ran one and that is known.
        exit_code: Option<i32>,
    },
    /// It never started.
    Blocked {
        /// Why not.
        error: &'a str,
    },
}

/// Whether a line tells what a shell tool runs (a channel's `streaming.*.commandText`). Commands may hold secrets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CommandText {
    /// It has the tool's label alone.
    #[default]
    Hidden,
    /// It does.
    Raw,
}

/// Words tool events for one agent and one channel.
///
/// Each method takes the level that holds at that moment, so that a `/verbose` in mid-run takes effect.
///
/// ```
/// use thinkdial::{Verbosity, delivery::{ToolCall, ToolSummaries}};
///
/// let call = ToolCall { name: "exec", arguments: &serde_json::json!({"command": "node --check /tmp/app.js"}) };
/// let summaries = ToolSummaries::default();
/// assert_eq!(summaries.started(Verbosity::On, call).unwrap(), "🛠️ Exec");
/// assert_eq!(summaries.started(Verbosity::Full, call).unwrap(), "🛠️ Exec: check JS syntax for /tmp/app.js");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ToolSummaries {
    /// The agent's `toolProgressDetail`.
    pub detail: ToolDetail,
    /// How the channel reads text.
    pub markup: Markup,
}

impl ToolSummaries {
    /// The message for a tool that starts. `None` if verbose is off.
    pub fn started(self, level: Verbosity, call: ToolCall<'_>) -> Option<String> {
        match level {
            Verbosity::Off => None,
            Verbosity::On => Some(self.line(call, CommandText::Hidden)),
            Verbosity::Full => Some(self.line(call, CommandText::Raw)),
        }
    }

    /// The message for a tool's result. `None` unless verbose is `full` and there is output.
    pub fn finished(self, level: Verbosity, call: ToolCall<'_>, output: &str) -> Option<String> {
        let output = output.trim_matches(is_space);
        (level == Verbosity::Full && !output.is_empty())
            .then(|| format!("{}\n{}", self.line(call, CommandText::Raw), self.markup.block(output)))
    }

    /// The message for a failure, which shows at every level. Only `full` adds the command and the error.
    pub fn failed(self, level: Verbosity, call: ToolCall<'_>, failure: ToolFailure<'_>) -> String {
        let (verb, error, exit_code) = match failure {
            ToolFailure::Failed { error, exit_code } => ("failed", error, exit_code),
            ToolFailure::Blocked { error } => ("blocked", error, None),
        };
        let in_full = |text: &str| {
            (level == Verbosity::Full && !text.chars().all(is_space)).then(|| format!(": {}", self.markup.inline(text)))
        };
        let mut message = format!("⚠️ {} {verb}", tool_detail::label(call.name));
        message.extend(call.command().and_then(in_full));
        message.extend(exit_code.map(|code| format!(" (exit {code})")));
        message.extend(in_full(error));
        message
    }

    /// A tool's summary line, which also serves a channel's progress draft.
    pub fn line(self, call: ToolCall<'_>, command_text: CommandText) -> String {
        let detail = match (call.command(), command_text, self.detail) {
            (None, ..) => tool_detail::describe(call, self.detail),
            (Some(_), CommandText::Hidden, _) => None,
            (Some(command), _, ToolDetail::Explain) => Some(tool_detail::shortened(&shell::describe(command))),
            (Some(command), _, ToolDetail::Raw) => Some(format!("{}, {command}", shell::describe(command))),
        };
        let head = format!("{} {}", tool_detail::emoji(call.name), tool_detail::label(call.name));
        match detail {
            Some(detail) => format!("{head}: {}", self.markup.inline(&detail)),
            None => head,
        }
    }
}
