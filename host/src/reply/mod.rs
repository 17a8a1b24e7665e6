//! Splits a model's reply into its answer and its reasoning, whole or as it streams.
//!
//! ```
//! use thinkdial::reply::{self, FilterOptions, StopReason};
//!
//! let reply = reply::filter("<think>3 and 6</think>It is 9.", FilterOptions::default(), StopReason::Stop);
//! assert_eq!((reply.text.as_str(), reply.reasoning.as_str()), ("It is 9.", "3 and 6"));
//! ```
//!
//! Text passes through two stages, each with its own view of what is code: `finals` deletes `<final>` tags, and `walk`
//! sorts the rest by the reasoning tags. Both take growing text, so a whole reply is just a stream of one chunk.

mod finals;
mod output;
mod scanner;
mod splitter;
mod stream;
mod tag;
mod walk;

use serde::{Deserialize, Serialize};

use splitter::Splitter;
pub use stream::{ReplyEvent, ReplyStream};

/// Why a model stopped writing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum StopReason {
    /// It had finished.
    #[default]
    Stop,
    /// It reached its output limit.
    Length,
    /// It waits for tools.
    ToolUse,
    /// It was cut off.
    Aborted,
}

/// What reasoning tags mean on a route.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tags {
    /// They enclose reasoning.
    #[default]
    Parsed,
    /// They enclose reasoning, and the model's chat template has opened the first block already.
    OpenedByTemplate,
    /// They are text, because reasoning only ever arrives in fields of its own.
    Ignored,
}

/// When a stream gives out the answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pace {
    /// As it arrives. A [`ReplyEvent::Replace`] may take it back.
    #[default]
    Live,
    /// Once, at the end, for a consumer that cannot take text back.
    AtEnd,
}

/// What is known about a model call before its reply arrives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FilterOptions {
    /// What tags mean on this route.
    pub tags: Tags,
    /// Whether the request asked for thinking. A stream then holds untagged text, which may be reasoning that lacks its
    /// opener, until a tag, native reasoning or the end shows what it is.
    pub asked_to_think: bool,
    /// When a stream gives out the answer.
    pub pace: Pace,
}

/// A reply, split.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Filtered {
    /// The answer, trimmed.
    pub text: String,
    /// Everything that was hidden, without its tags. Blocks are trimmed and joined by an empty line.
    pub reasoning: String,
}

impl Filtered {
    /// Whether the model reasoned and gave no answer. That is neither a success nor a reason to show the reasoning.
    pub fn is_reasoning_only(&self) -> bool {
        self.text.is_empty() && !self.reasoning.is_empty()
    }

    /// What to tell the user in place of the missing answer. `None` if there is an answer, or tools are to run first.
    pub fn reasoning_only_notice(&self, stop: StopReason) -> Option<&'static str> {
        let notice = match stop {
            StopReason::ToolUse => return None,
            StopReason::Stop => {
                "The model finished thinking but gave no answer. Ask again, or try another /think level."
            }
            StopReason::Length => {
                "The model spent its whole output limit on thinking and gave no answer. \
                 Lower the level with /think, or raise the limit."
            }
            StopReason::Aborted => "The model was stopped while still thinking, so there is no answer.",
        };
        self.is_reasoning_only().then_some(notice)
    }
}

/// Splits a finished reply.
pub fn filter(text: &str, options: FilterOptions, stop: StopReason) -> Filtered {
    let mut splitter = Splitter::new(options.tags);
    splitter.output.answer.reserve(text.len());
    splitter.finish(text, stop);
    splitter.output.into()
}
