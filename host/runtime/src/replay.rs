//! What of a transcript a model is sent.

use serde_json::value::RawValue;

use crate::transcript::{Message, Reply, Stop, ToolUse};

/// Closes a turn that ended on its tools' results. Several providers take no user message straight after one.
const NO_ANSWER: &str = "(This turn was interrupted.)";

/// One step of the conversation that a model is sent.
pub(crate) enum Said<'a> {
    User(&'a str),
    Assistant(Replayed<'a>),
}

/// An earlier reply, as one model may see it.
#[derive(Default)]
pub(crate) struct Replayed<'a> {
    pub(crate) text: &'a str,
    /// Each call with the id that it goes by in this request.
    pub(crate) tools: Vec<(String, &'a ToolUse)>,
    /// When present, it is sent in place of the text and the calls.
    pub(crate) native: Option<&'a [Box<RawValue>]>,
}

/// The conversation for `model`, in a request of this `audience`. The last turn is the one under way.
pub(crate) fn replay<'a>(messages: &'a [Message], model: &str, audience: &str) -> Vec<Said<'a>> {
    let mut turns = messages.chunk_by(|_, next| matches!(next, Message::Assistant(_)));
    let current = turns.next_back();
    let mut conversation = Vec::with_capacity(messages.len());
    let mut calls = 0;
    for message in turns.filter(|turn| counts(turn)).chain(current).flatten() {
        match message {
            Message::User(user) => {
                if matches!(conversation.last(), Some(Said::Assistant(reply)) if !reply.tools.is_empty()) {
                    conversation.push(Said::Assistant(Replayed { text: NO_ANSWER, ..Replayed::default() }));
                }
                conversation.push(Said::User(&user.text));
            }
            Message::Assistant(reply) if has_content(reply) => {
                let native = reply.native.as_ref().filter(|native| reply.model == model && native.audience == audience);
                let tools = reply.tools.iter().map(|tool| {
                    calls += 1;
                    // Providers reject each other's ids. Nine letters and digits suit them all.
                    (if native.is_some() { tool.id.clone() } else { format!("call{calls:05}") }, tool)
                });
                let native = native.map(|native| native.items.as_slice());
                conversation.push(Said::Assistant(Replayed { text: &reply.text, tools: tools.collect(), native }));
            }
            _ => {}
        }
    }
    conversation
}

/// A turn that came to nothing would be answered again, and one that was refused would get all later ones refused.
fn counts(turn: &[Message]) -> bool {
    !matches!(turn, [.., Message::Assistant(Reply { stop: Stop::Refused, .. })])
        && turn.iter().any(|message| matches!(message, Message::Assistant(reply) if has_content(reply)))
}

fn has_content(reply: &Reply) -> bool {
    !reply.text.is_empty() || !reply.tools.is_empty()
}
