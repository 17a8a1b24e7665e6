//! Shows reasoning as `/reasoning` asks: never, as a message, or as a live preview.

use thinkdial_plugin_api::is_space;

use super::Payload;
use crate::ReasoningVisibility;

/// What encloses context that a runtime put in the prompt for the model alone. Models quote it as they reason.
const CONTEXT_BEGIN: &str = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>";
const CONTEXT_END: &str = "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>";

/// The message to send before the answer. `None` unless reasoning is `on` and there is some.
///
/// ```
/// use thinkdial::{ReasoningVisibility, delivery::reasoning_message};
///
/// let message = reasoning_message(ReasoningVisibility::On, "Add them.\n\nCheck.").unwrap();
/// assert_eq!(message.text, "Thinking\n\n_Add them._\n\n_Check._");
/// ```
pub fn reasoning_message(visibility: ReasoningVisibility, reasoning: &str) -> Option<Payload> {
    if visibility != ReasoningVisibility::On {
        return None;
    }
    let mut context = ContextFilter::default();
    let mut public = String::new();
    context.push(reasoning, &mut public);
    context.finish(&mut public);
    let public = public.trim_matches(is_space);
    let mut text = String::from("Thinking\n");
    for line in public.lines() {
        text.push('\n');
        if !line.chars().all(is_space) {
            text.extend(["_", line, "_"]);
        }
    }
    (!public.is_empty()).then_some(Payload { text, is_reasoning: true, ..Payload::default() })
}

/// The draft that shows reasoning while the model writes, for a channel that can replace it with the answer.
#[derive(Debug)]
pub struct ReasoningPreview {
    visibility: ReasoningVisibility,
    context: ContextFilter,
    text: String,
}

impl ReasoningPreview {
    /// A preview that stays empty unless reasoning is `stream`.
    pub fn new(visibility: ReasoningVisibility) -> Self {
        ReasoningPreview { visibility, context: ContextFilter::default(), text: String::new() }
    }

    /// Takes the text of a [`Reasoning`](crate::reply::ReplyEvent::Reasoning) event, and returns what the preview gains.
    pub fn push(&mut self, reasoning: &str) -> Option<&str> {
        let shown = self.text.len();
        if self.visibility == ReasoningVisibility::Stream {
            self.context.push(reasoning, &mut self.text);
        }
        Some(&self.text[shown..]).filter(|new| !new.is_empty())
    }

    /// The whole preview so far.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// Drops internal runtime context from growing text.
#[derive(Debug, Default)]
struct ContextFilter {
    depth: usize,
    /// What may be the start of a marker.
    held: String,
}

impl ContextFilter {
    fn push(&mut self, chunk: &str, public: &mut String) {
        self.held.push_str(chunk);
        let mut rest = self.held.as_str();
        while !CONTEXT_BEGIN[..CONTEXT_BEGIN.len() - 1].starts_with(rest)
            && !CONTEXT_END[..CONTEXT_END.len() - 1].starts_with(rest)
        {
            if let Some(after) = rest.strip_prefix(CONTEXT_BEGIN) {
                (self.depth, rest) = (self.depth + 1, after);
            } else if let Some(after) = rest.strip_prefix(CONTEXT_END) {
                (self.depth, rest) = (self.depth.saturating_sub(1), after);
            } else {
                let next = memchr::memchr(b'<', &rest.as_bytes()[1..]).map_or(rest.len(), |at| at + 1);
                if self.depth == 0 {
                    public.push_str(&rest[..next]);
                }
                rest = &rest[next..];
            }
        }
        self.held.drain(..self.held.len() - rest.len());
    }

    fn finish(self, public: &mut String) {
        if self.depth == 0 {
            public.push_str(&self.held);
        }
    }
}
