//! What a session remembers of its conversation.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use thinkdial::{
    Host, ReasoningVisibility, Result, Sender, Verbosity,
    session::{Page, now},
};

use crate::Runtime;

/// One entry of a transcript. The session store holds it as JSON text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Message {
    /// What the user said.
    User(UserMessage),
    /// What one model call gave.
    Assistant(Reply),
    /// `/new`: no model is sent what came before.
    NewConversation,
}

/// A user's message, without its directives.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UserMessage {
    /// The text that the model was sent.
    pub text: String,
    /// Milliseconds since the Unix epoch.
    pub timestamp: u64,
}

/// The output of one model call, with the results of the tools it asked for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    /// Who wrote it, as `provider/model`.
    pub model: String,
    /// The answer, free of reasoning.
    pub text: String,
    /// The readable reasoning, whatever the session's visibility.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    /// Calls are stored together with their results, so a transcript never holds one without the other.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<ToolUse>,
    /// Why it ended.
    pub stop: Stop,
    /// Why it is not a whole answer, in words for the user.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// What the provider counted.
    pub usage: Usage,
    /// Milliseconds since the Unix epoch.
    pub timestamp: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) native: Option<Native>,
}

/// A reply in its dialect's own form, with its reasoning blocks and signatures. Only its author gets it back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Native {
    /// The requests that can take it, as its transport names them.
    pub(crate) audience: String,
    pub(crate) items: Vec<Box<RawValue>>,
}

/// A tool call and its result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolUse {
    /// The provider's name for this call; empty in dialects that give none.
    pub id: String,
    /// The tool.
    pub name: String,
    /// The arguments as the model wrote them, which should be a JSON object.
    pub arguments: String,
    /// The result, or what went wrong.
    pub output: String,
    /// Whether `output` is an error.
    pub failed: bool,
}

/// Why a reply ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stop {
    /// The model had finished.
    #[default]
    Finished,
    /// It reached a limit on its output.
    Length,
    /// It waits for tools.
    ToolUse,
    /// The provider would not take the request, or withheld the reply.
    Refused,
    /// The caller stopped it.
    Aborted,
    /// The stream broke.
    Failed,
}

/// Tokens that a provider counted. Zero where it did not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// In the request, cached ones included.
    pub input: u64,
    /// In the reply, reasoning included.
    pub output: u64,
}

impl Message {
    pub(crate) fn user(text: String) -> Message {
        Message::User(UserMessage { text, timestamp: now() })
    }
}

impl Reply {
    /// Forgets calls that will not be run. A provider refuses a call that has no result.
    pub(crate) fn drop_calls(&mut self) {
        self.tools.clear();
        self.native = None;
    }

    /// What keeps it from being a whole answer.
    pub(crate) fn shortfall(&self) -> Option<&str> {
        self.problem.as_deref().or(match self.stop {
            Stop::Length => Some("The reply was cut off at the model's output limit."),
            Stop::Refused => Some("The provider's filter withheld the reply. This turn is left out of later ones."),
            Stop::Aborted => Some("The reply was stopped."),
            _ if self.text.is_empty() => Some("The model gave an empty reply. Ask again."),
            _ => None,
        })
    }
}

impl Runtime {
    /// A page of a session's transcript as `viewer` may see it, oldest first.
    ///
    /// It has reasoning only under `/reasoning on`, tools' arguments and results only under `/verbose full`, and never
    /// a signature.
    pub async fn history(&self, session_key: &str, page: Page, viewer: Sender) -> Result<Vec<Message>> {
        let key = session_key.to_owned();
        let reading = move |host: &Host| {
            let Some(session) = host.sessions().get(&key)? else { return Ok(Vec::new()) };
            let is_trusted = viewer != Sender::Unauthorized;
            let shows_reasoning = is_trusted && host.reasoning_visibility(&session) == ReasoningVisibility::On;
            let shows_tools = is_trusted && host.verbosity(&session) == Verbosity::Full;
            let mut messages: Vec<_> = read(&host.sessions().history(&key, page)?).collect();
            for message in &mut messages {
                let Message::Assistant(reply) = message else { continue };
                reply.native = None;
                if !shows_reasoning {
                    reply.reasoning.clear();
                }
                for tool in reply.tools.iter_mut().filter(|_| !shows_tools) {
                    (tool.arguments, tool.output) = Default::default();
                }
            }
            Ok(messages)
        };
        self.blocking(reading).await
    }
}

pub(crate) fn append(host: &Host, key: &str, messages: &[Message]) -> Result<()> {
    let entries =
        messages.iter().map(|message| serde_json::to_string(message).expect("a message has only string keys"));
    Ok(host.sessions().append(key, &entries.collect::<Vec<_>>())?)
}

/// The messages since the last `/new`. It reads back in growing pages, so earlier conversations cost little.
pub(crate) fn conversation(host: &Host, key: &str) -> Result<Vec<Message>> {
    let mut limit = 512;
    loop {
        let entries = host.sessions().history(key, Page { limit, offset: 0 })?;
        let start = entries.iter().rposition(|entry| entry == NEW_CONVERSATION).map(|at| at + 1);
        if start.is_some() || entries.len() < limit {
            return Ok(read(&entries[start.unwrap_or(0)..]).collect());
        }
        limit *= 8;
    }
}

/// How [`Message::NewConversation`] is stored.
const NEW_CONVERSATION: &str = r#""newConversation""#;

/// An application may keep entries of its own in the same store. They must not block the session.
fn read(entries: &[String]) -> impl Iterator<Item = Message> {
    let skipped = |_: &_| log::warn!("an entry of the transcript is not a message, and is left out");
    entries.iter().filter_map(move |entry| serde_json::from_str(entry).inspect_err(skipped).ok())
}
