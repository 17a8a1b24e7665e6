//! Turns a reply's chunks into events.

use serde::Serialize;
use thinkdial_plugin_api::is_space;

use super::{
    FilterOptions, Filtered, Pace, StopReason, Tags,
    output::{SEPARATOR, Trimmed},
    splitter::Splitter,
};
use crate::markdown::Input;

/// A step in showing a reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", content = "text", rename_all = "camelCase")]
pub enum ReplyEvent {
    /// More of the answer.
    Answer(String),
    /// More of the reasoning. A block that is never closed may come again at the end, as the answer.
    Reasoning(String),
    /// The answer so far was reasoning without an opener. This text, possibly empty, takes its place.
    Replace(String),
}

/// Splits one model call's reply as it arrives. However the text is cut, the result is that of [`filter`](super::filter).
///
/// ```
/// use thinkdial::reply::{FilterOptions, ReplyEvent, ReplyStream, StopReason};
///
/// let mut stream = ReplyStream::new(FilterOptions::default());
/// assert_eq!(stream.push("<thi"), []);
/// assert_eq!(stream.push("nk>plan</th"), [ReplyEvent::Reasoning("plan".into())]);
/// assert_eq!(stream.push("ink>Hi"), [ReplyEvent::Answer("Hi".into())]);
/// let (last_events, reply) = stream.finish(StopReason::Stop);
/// assert!(last_events.is_empty() && reply.text == "Hi");
/// ```
#[derive(Debug)]
pub struct ReplyStream {
    options: FilterOptions,
    reply: String,
    splitter: Splitter,
    native: Trimmed,
    sent: Sent,
}

/// How much the events so far have carried.
#[derive(Debug, Default)]
struct Sent {
    answer: usize,
    retractions: usize,
    tagged: usize,
    native: usize,
    last_source: Option<Source>,
}

/// How reasoning arrived.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Source {
    Tagged,
    Native,
}

impl ReplyStream {
    /// Starts a reply. Each model call needs a stream of its own.
    pub fn new(options: FilterOptions) -> Self {
        let splitter = Splitter::new(options.tags);
        ReplyStream { options, reply: String::new(), splitter, native: Trimmed::default(), sent: Sent::default() }
    }

    /// Takes more of the reply's text.
    pub fn push(&mut self, chunk: &str) -> Vec<ReplyEvent> {
        self.reply.push_str(chunk);
        self.splitter.advance(Input { text: &self.reply, ended: false });
        self.events(self.may_answer())
    }

    /// Takes reasoning that arrived in a field of its own.
    pub fn push_reasoning(&mut self, chunk: &str) -> Vec<ReplyEvent> {
        let is_first = self.native.as_str().is_empty();
        let has_words = self.native.push(chunk);
        // A server that splits off the template's block itself sends only the answer as text.
        if is_first && has_words && self.options.tags == Tags::OpenedByTemplate && self.reply.chars().all(is_space) {
            self.splitter = Splitter::new(Tags::Parsed);
        }
        self.events(self.may_answer())
    }

    /// Ends the reply, and returns the last events and the whole result, in which native reasoning comes first.
    pub fn finish(mut self, stop: StopReason) -> (Vec<ReplyEvent>, Filtered) {
        self.splitter.finish(&self.reply, stop);
        let events = self.events(true);
        let Filtered { text, reasoning } = self.splitter.output.into();
        self.native.end_section();
        self.native.push(&reasoning);
        (events, Filtered { text, reasoning: self.native.into() })
    }

    fn may_answer(&self) -> bool {
        let expects_tag = self.options.asked_to_think && self.native.as_str().is_empty();
        let is_in_doubt =
            self.splitter.walk().is_some_and(|walk| walk.is_about_to_retract() || (expects_tag && !walk.has_met_tag()));
        self.options.pace == Pace::Live && !is_in_doubt
    }

    fn events(&mut self, may_answer: bool) -> Vec<ReplyEvent> {
        let (output, sent) = (&self.splitter.output, &mut self.sent);
        let mut events = Vec::new();
        let sources =
            [(Source::Native, &self.native, &mut sent.native), (Source::Tagged, &output.reasoning, &mut sent.tagged)];
        for (source, reasoning, len) in sources {
            if let Some(new) = unsent(reasoning, len) {
                let has_switched = sent.last_source.replace(source).is_some_and(|last| last != source);
                let separator = if has_switched && !new.starts_with(SEPARATOR) { SEPARATOR } else { "" };
                events.push(ReplyEvent::Reasoning([separator, new].concat()));
            }
        }
        let must_replace = sent.retractions != output.retractions && sent.answer > 0;
        sent.retractions = output.retractions;
        if must_replace {
            sent.answer = 0;
        }
        let new = may_answer.then(|| unsent(&output.answer, &mut sent.answer)).flatten();
        if must_replace {
            events.push(ReplyEvent::Replace(new.unwrap_or_default().to_owned()));
        } else if let Some(new) = new {
            events.push(ReplyEvent::Answer(new.to_owned()));
        }
        events
    }
}

/// What `text` has beyond its first `sent` bytes, which counts as sent from now on.
fn unsent<'a>(text: &'a Trimmed, sent: &mut usize) -> Option<&'a str> {
    let new = text.as_str().get(*sent..).filter(|new| !new.is_empty())?;
    *sent += new.len();
    Some(new)
}
