//! A tool's calls back into the host, as questions and replies in JSON.

use abi_stable::std_types::RString;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{layout::Callback, to_json};
use crate::{Completion, Host, Level, PolicyQuery, Result, ThinkingPolicy};

#[derive(Serialize, Deserialize)]
enum Question {
    Policy(PolicyQuery),
    Normalize(String),
    Complete(Completion),
    Trace(String),
    Config,
}

/// The host's side.
pub(super) fn reply(host: &dyn Host, question: &str) -> Result<String> {
    Ok(match serde_json::from_str(question)? {
        Question::Policy(query) => to_json(&host.resolve_thinking_policy(&query)?),
        Question::Normalize(word) => to_json(&host.normalize_thinking_level(&word)),
        Question::Complete(completion) => to_json(&host.complete(&completion)?),
        Question::Trace(line) => {
            host.trace(&line);
            to_json(&())
        }
        Question::Config => to_json(&host.config()),
    })
}

/// The tool's side. Any thread may use it, because the closure behind it borrows only a `dyn Host`, which is `Sync`.
pub(super) struct RemoteHost<'a>(pub(super) Callback<'a, RString>);

impl RemoteHost<'_> {
    fn ask<T: DeserializeOwned>(&self, question: Question) -> Result<T> {
        let reply = self.0.call(&to_json(&question)).map_err(|failure| failure.to_string())?;
        Ok(serde_json::from_str(&reply)?)
    }
}

impl Host for RemoteHost<'_> {
    fn resolve_thinking_policy(&self, query: &PolicyQuery) -> Result<ThinkingPolicy> {
        self.ask(Question::Policy(query.clone()))
    }

    fn normalize_thinking_level(&self, word: &str) -> Option<Level> {
        self.ask(Question::Normalize(word.into())).unwrap_or_default()
    }

    fn complete(&self, completion: &Completion) -> Result<String> {
        self.ask(Question::Complete(completion.clone()))
    }

    fn trace(&self, line: &str) {
        self.ask(Question::Trace(line.into())).unwrap_or_default()
    }

    fn config(&self) -> Value {
        self.ask(Question::Config).unwrap_or_default()
    }
}
