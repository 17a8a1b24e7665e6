//! Turns the chunks of a run's model calls into what its sender may see.

use thinkdial::{
    Call, ReasoningVisibility,
    delivery::ReasoningPreview,
    reply::{FilterOptions, Filtered, Pace, ReplyEvent, ReplyStream, StopReason, Tags},
    session::now,
};

use crate::{
    CallReport, Event,
    transcript::{Native, Reply, Stop},
    transport::Chunk,
};

/// Goes between the texts of two calls.
const BREAK: &str = "\n\n";

pub(crate) type OnEvent<'a> = &'a mut (dyn FnMut(Event) + Send);

/// The one way out of a run, so the one place that decides whether reasoning leaves it.
pub(crate) struct Relay<'a> {
    on_event: OnEvent<'a>,
    visibility: ReasoningVisibility,
    pace: Pace,
    preview: ReasoningPreview,
    /// Of all calls so far.
    pub(crate) answer: String,
    /// Of all calls so far.
    pub(crate) reports: Vec<CallReport>,
}

impl<'a> Relay<'a> {
    pub(crate) fn new(on_event: OnEvent<'a>, visibility: ReasoningVisibility, pace: Pace) -> Relay<'a> {
        let preview = ReasoningPreview::new(visibility);
        Relay { on_event, visibility, pace, preview, answer: String::new(), reports: Vec::new() }
    }

    pub(crate) fn tell(&mut self, event: Event) {
        (self.on_event)(event);
    }

    /// Starts on the reply to one call.
    pub(crate) fn listen(&mut self, call: &Call, report: CallReport, audience: String) -> Listener<'_, 'a> {
        // A retry or a tool round has the notes of the call before it.
        let is_new_model = self.reports.last().is_none_or(|last| last.model != report.model);
        for notice in report.notes.iter().filter(|_| is_new_model).chain(&call.notice) {
            self.tell(Event::Notice(notice));
        }
        self.tell(Event::Calling(&report));
        let reply = Reply { model: report.model.clone(), ..Reply::default() };
        self.reports.push(report);
        // Where tags mean nothing, no text is ever taken back.
        let options = FilterOptions {
            pace: if call.filter.tags == Tags::Ignored { Pace::Live } else { self.pace },
            ..call.filter
        };
        Listener {
            filter: ReplyStream::new(options),
            may_lack_opener: options.asked_to_think && options.tags != Tags::Ignored,
            audience,
            reply,
            has_output: false,
            shown: Shown { answer_start: self.answer.len(), has_reasoned: false, unsent: String::new(), relay: self },
        }
    }
}

/// Takes in the reply to one call.
pub(crate) struct Listener<'r, 'a> {
    filter: ReplyStream,
    /// Whether text that meets no tag could be reasoning all the same.
    may_lack_opener: bool,
    audience: String,
    reply: Reply,
    /// Once the model has said anything, the call is not made again.
    pub(crate) has_output: bool,
    shown: Shown<'r, 'a>,
}

impl Listener<'_, '_> {
    pub(crate) fn take(&mut self, chunk: Chunk) {
        let events = match chunk {
            Chunk::Answer(text) => self.filter.push(text),
            Chunk::Reasoning(text) => self.filter.push_reasoning(text),
            Chunk::ToolCall(call) => return self.reply.tools.push(call),
            Chunk::Native(items) => return self.reply.native = Some(Native { audience: self.audience.clone(), items }),
            Chunk::Usage(usage) => return self.reply.usage = usage,
            Chunk::Stop(stop) => return self.reply.stop = stop,
        };
        self.has_output = true;
        events.into_iter().for_each(|event| self.shown.show(event));
    }

    /// The whole reply. `broken` is why it is only a part.
    pub(crate) fn finish(self, broken: Option<Stop>) -> Reply {
        let Listener { filter, may_lack_opener, mut reply, mut shown, .. } = self;
        let reason = match broken.unwrap_or(reply.stop) {
            Stop::Finished if reply.tools.is_empty() => StopReason::Stop,
            Stop::Finished | Stop::ToolUse => StopReason::ToolUse,
            Stop::Length => StopReason::Length,
            Stop::Refused | Stop::Aborted | Stop::Failed => StopReason::Aborted,
        };
        reply.stop = if reason == StopReason::ToolUse { Stop::ToolUse } else { broken.unwrap_or(reply.stop) };
        if broken.is_some() || (reply.stop != Stop::ToolUse && !reply.tools.is_empty()) {
            reply.drop_calls();
        }

        let (mut events, mut filtered) = filter.finish(reason);
        if broken.is_some() && may_lack_opener && filtered.reasoning.is_empty() && !shown.has_answered() {
            // The closing tag that would have shown this to be reasoning had no chance to come.
            events.clear();
            filtered = Filtered { text: String::new(), reasoning: filtered.text };
        }
        if !shown.has_answered() && shown.relay.visibility == ReasoningVisibility::On {
            // Only now is it known whether a block that was never closed is reasoning or the answer.
            events.retain(|event| !matches!(event, ReplyEvent::Reasoning(_)));
            shown.unsent.clone_from(&filtered.reasoning);
        }
        events.into_iter().for_each(|event| shown.show(event));
        shown.send_reasoning();

        let problem = filtered.reasoning_only_notice(reason).filter(|_| reply.stop != Stop::Refused).map(Into::into);
        Reply { text: filtered.text, reasoning: filtered.reasoning, problem, timestamp: now(), ..reply }
    }
}

/// How much of one call's reply has gone out.
struct Shown<'r, 'a> {
    relay: &'r mut Relay<'a>,
    /// Where its part of the run's answer starts.
    answer_start: usize,
    has_reasoned: bool,
    /// Reasoning that waits to go out as one message.
    unsent: String,
}

impl Shown<'_, '_> {
    fn has_answered(&self) -> bool {
        self.relay.answer.len() > self.answer_start
    }

    fn show(&mut self, event: ReplyEvent) {
        match event {
            ReplyEvent::Reasoning(text) => self.reason(&text),
            ReplyEvent::Answer(text) => {
                self.send_reasoning();
                let sent = self.relay.answer.len();
                self.extend_answer(&text);
                let Relay { on_event, answer, .. } = self.relay;
                on_event(Event::Answer { delta: &answer[sent..], text: answer });
            }
            ReplyEvent::Replace(text) => {
                self.relay.answer.truncate(self.answer_start);
                (self.relay.on_event)(Event::Replace(&self.relay.answer));
                if !text.is_empty() {
                    self.show(ReplyEvent::Answer(text));
                }
            }
        }
    }

    fn extend_answer(&mut self, text: &str) {
        let separator = if self.answer_start > 0 && !self.has_answered() { BREAK } else { "" };
        self.relay.answer.extend([separator, text]);
    }

    fn reason(&mut self, text: &str) {
        let Relay { on_event, visibility, preview, .. } = self.relay;
        match visibility {
            ReasoningVisibility::Off => {}
            ReasoningVisibility::On => self.unsent += text,
            ReasoningVisibility::Stream => {
                let sent = preview.text().len();
                if !std::mem::replace(&mut self.has_reasoned, true) && sent > 0 {
                    preview.push(BREAK);
                }
                preview.push(text);
                if let Some(delta) = preview.text().get(sent..).filter(|delta| !delta.is_empty()) {
                    on_event(Event::Preview { delta, text: preview.text() });
                }
            }
        }
    }

    fn send_reasoning(&mut self) {
        if !self.unsent.is_empty() {
            self.relay.tell(Event::Reasoning(std::mem::take(&mut self.unsent).trim()));
        }
    }
}
