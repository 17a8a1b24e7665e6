//! A message as clients get it, in events and in history alike.

use serde::Serialize;
use thinkdial_runtime::transcript::{Reply, ToolUse, UserMessage};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Message<'a> {
    role: Role,
    content: Vec<Block<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timestamp: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_name: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_error: bool,
    /// The words are the host's, not the model's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    notice: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
enum Role {
    User,
    #[default]
    Assistant,
    ToolResult,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Block<'a> {
    Text { text: &'a str },
    Thinking { thinking: &'a str },
    ToolCall { name: &'a str },
}

impl<'a> Message<'a> {
    pub(crate) fn answer(text: &'a str, timestamp: Option<u64>) -> Self {
        Message { content: vec![Block::Text { text }], timestamp, ..Message::default() }
    }

    pub(crate) fn notice(text: &'a str, timestamp: Option<u64>) -> Self {
        Message { notice: true, ..Message::answer(text, timestamp) }
    }

    pub(crate) fn user(UserMessage { text, timestamp }: &'a UserMessage) -> Self {
        Message { role: Role::User, ..Message::answer(text, Some(*timestamp)) }
    }

    /// What one model call gave: its own message, its tools' results, and why it is not whole.
    pub(crate) fn of_reply(reply: &'a Reply) -> impl Iterator<Item = Self> {
        let timestamp = Some(reply.timestamp);
        let thinking = (!reply.reasoning.is_empty()).then_some(Block::Thinking { thinking: &reply.reasoning });
        let text = (!reply.text.is_empty()).then_some(Block::Text { text: &reply.text });
        let calls = reply.tools.iter().map(|tool| Block::ToolCall { name: &tool.name });
        let content: Vec<_> = thinking.into_iter().chain(text).chain(calls).collect();
        let own = (!content.is_empty()).then(|| Message { content, timestamp, ..Message::default() });
        let result = move |tool: &'a ToolUse| Message {
            role: Role::ToolResult,
            content: Vec::from_iter((!tool.output.is_empty()).then_some(Block::Text { text: &tool.output })),
            timestamp,
            tool_name: Some(&tool.name),
            is_error: tool.failed,
            notice: false,
        };
        let problem = reply.problem.as_deref().map(|problem| Message::notice(problem, timestamp));
        own.into_iter().chain(reply.tools.iter().map(result)).chain(problem)
    }
}
