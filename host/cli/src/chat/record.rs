//! A turn as one JSON object, for `--json`.

use std::io;

use serde::Serialize;
use thinkdial_runtime::{CallReport, Ending, Event, Outcome, transcript::Usage};

use crate::output;

/// What a run has told so far.
#[derive(Default, Serialize)]
pub(super) struct Record {
    /// Only what `/reasoning` shows.
    reasoning: String,
    notices: Vec<String>,
    calls: Vec<CallReport>,
}

#[derive(Serialize)]
struct Printed<'a> {
    status: &'static str,
    answer: &'a str,
    /// Our own words: the reply to directives, or why there is no answer.
    message: Option<&'a str>,
    #[serde(flatten)]
    record: &'a Record,
    trace: Option<&'a str>,
    usage: Usage,
}

impl Record {
    pub(super) fn add(&mut self, event: Event) {
        match event {
            Event::Reasoning(text) if !self.reasoning.is_empty() => self.reasoning.extend(["\n\n", text]),
            Event::Reasoning(text) | Event::Preview { delta: text, .. } => self.reasoning += text,
            Event::Notice(text) => self.notices.push(text.into()),
            Event::ToolStarted { summary, .. } | Event::ToolEnded { summary, .. } => {
                self.notices.extend(summary.map(Into::into));
            }
            Event::Calling(report) => self.calls.push(report.clone()),
            Event::Answer { .. } | Event::Replace(_) | Event::SessionChanged(_) => {}
        }
    }

    pub(super) fn print(&self, outcome: &Outcome) -> io::Result<()> {
        let (status, message) = match &outcome.ending {
            Ending::Answered => ("answered", None),
            Ending::Replied(words) => ("replied", Some(words.clone())),
            Ending::Refused(words) => ("refused", Some(words.clone())),
            Ending::Unanswered(words) => ("unanswered", Some(words.clone())),
            Ending::Aborted => ("aborted", None),
            Ending::Failed(error) => ("failed", Some(error.to_string())),
        };
        let (message, trace) = (message.as_deref(), outcome.trace.as_deref());
        output::print_json(Printed {
            status,
            answer: &outcome.answer,
            message,
            record: self,
            trace,
            usage: outcome.usage,
        })
    }
}
