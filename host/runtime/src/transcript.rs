//! What a session remembers of its conversation, and what of that a model is sent.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// One entry of a transcript. The session store holds it as JSON text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Message {
    /// What the user said.
    User(UserMessage),
    /// What one model call gave.
    Assistant(Reply),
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

    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a message has only string keys")
    }
}

pub(crate) fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

/// One step of the conversation that a model is sent.
#[derive(Debug)]
pub(crate) enum Said<'a> {
    /// Messages that follow each other unanswered are joined, since many chat templates demand alternation.
    User(String),
    Assistant(Replayed<'a>),
}

/// An earlier reply, as one model may see it.
#[derive(Debug)]
pub(crate) struct Replayed<'a> {
    pub(crate) text: &'a str,
    /// Each call with the id that it goes by in this request.
    pub(crate) tools: Vec<(String, &'a ToolUse)>,
    /// When present, it is sent in place of the text and the calls.
    pub(crate) native: Option<&'a [Box<RawValue>]>,
}

/// The conversation for `model`, in a request of this `audience`.
pub(crate) fn replay<'a>(messages: &'a [Message], model: &str, audience: &str) -> Vec<Said<'a>> {
    // Whatever made a provider refuse one turn would make it refuse all later ones.
    let turns = messages.chunk_by(|_, next| matches!(next, Message::Assistant(_)));
    let accepted = turns.filter(|turn| !matches!(turn, [.., Message::Assistant(Reply { stop: Stop::Refused, .. })]));

    let mut conversation = Vec::with_capacity(messages.len());
    let mut calls = 0;
    for message in accepted.flatten() {
        match (message, conversation.last_mut()) {
            (Message::User(user), Some(Said::User(unanswered))) if *unanswered == user.text => {}
            (Message::User(user), Some(Said::User(unanswered))) => unanswered.extend(["\n\n", &user.text]),
            (Message::User(user), _) => conversation.push(Said::User(user.text.clone())),
            (Message::Assistant(reply), _) if reply.text.is_empty() && reply.tools.is_empty() => {}
            (Message::Assistant(reply), _) => {
                let native = reply.native.as_ref().filter(|native| reply.model == model && native.audience == audience);
                let tools = reply.tools.iter().map(|tool| {
                    calls += 1;
                    // Providers reject each other's ids. Nine letters and digits suit them all.
                    (if native.is_some() { tool.id.clone() } else { format!("call{calls:05}") }, tool)
                });
                let native = native.map(|native| native.items.as_slice());
                conversation.push(Said::Assistant(Replayed { text: &reply.text, tools: tools.collect(), native }));
            }
        }
    }
    conversation
}
