//! Tells one run as `chat` and `agent` events.

use std::{cell::Cell, sync::Arc, time::Duration};

use serde::Serialize;
use serde_json::json;
use thinkdial::session::now;
use thinkdial_runtime::{Ending, Event as Step, Outcome};

use super::{Message, Stop};
use crate::{
    event::{AGENT, Audience, CHAT, Event},
    methods::Caller,
    service::Service,
};

/// The shortest time between two updates of a run.
const SHORTEST_PAUSE: Duration = Duration::from_millis(40);
/// Bytes a second of one run's updates. Each repeats the text so far, so this is what keeps a long reply linear.
const RUN_RATE: f64 = 256e3;
/// Bytes a second of all runs' updates to all clients.
const TOTAL_RATE: f64 = 100e6;

pub(super) struct Narrator {
    voice: Voice,
    caller: Caller,
    answer: Draft,
    thinking: Draft,
    pub(super) has_changed_session: bool,
}

/// Growing text, of which clients have heard a part.
#[derive(Default)]
struct Draft {
    text: String,
    heard: usize,
    /// Some of what they heard has been taken back.
    is_replaced: bool,
}

impl Draft {
    fn replace(&mut self, text: &str) {
        if !text.starts_with(&self.text[..self.heard]) {
            (self.heard, self.is_replaced) = (0, true);
        }
        text.clone_into(&mut self.text);
    }

    /// The whole text, what is new in it, and whether that replaces what was heard.
    fn take_news(&mut self) -> Option<(&str, &str, bool)> {
        let delta = &self.text[std::mem::replace(&mut self.heard, self.text.len())..];
        let is_replaced = std::mem::take(&mut self.is_replaced);
        (is_replaced || !delta.is_empty()).then_some((&self.text, delta, is_replaced))
    }
}

#[derive(Serialize)]
#[serde(tag = "state", rename_all = "lowercase", rename_all_fields = "camelCase")]
enum State<'a> {
    Status {
        phase: &'static str,
    },
    Delta {
        delta_text: &'a str,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        replace: bool,
        message: Message<'a>,
    },
    Final {
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<Message<'a>>,
    },
    Aborted {
        error_message: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<Message<'a>>,
    },
    Error {
        error_message: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<Message<'a>>,
    },
}

impl Narrator {
    pub(super) fn new(service: Arc<Service>, caller: Caller, run_id: &str, key: &str) -> Narrator {
        let (chat_seq, agent_seq, answer, thinking) = Default::default();
        let voice = Voice { service, run_id: run_id.into(), session_key: key.into(), chat_seq, agent_seq };
        Narrator { voice, caller, answer, thinking, has_changed_session: false }
    }

    pub(super) fn begin(&mut self, text: &str) {
        self.voice.agent(Audience::Readers, "user", json!({ "text": text }));
        self.voice.chat(State::Status { phase: "preparing_context" });
    }

    /// Text waits for the next [`flush`](Self::flush). Anything else goes out at once, behind the text before it.
    pub(super) fn hear(&mut self, step: Step) {
        match step {
            Step::Answer { delta, .. } => self.answer.text += delta,
            Step::Replace(text) => self.answer.replace(text),
            Step::Preview { delta, .. } => self.thinking.text += delta,
            Step::Reasoning(text) => {
                let separator = if self.thinking.text.is_empty() { "" } else { "\n\n" };
                self.thinking.text.extend([separator, text]);
            }
            Step::SessionChanged(_) => self.has_changed_session = true,
            Step::Notice(text) => {
                self.tell("notice", json!({ "text": self.voice.service.word_for(self.caller, text) }))
            }
            Step::Calling(report) => self.tell("call", report),
            Step::ToolStarted { name, summary } => {
                self.tell("tool", Tool { phase: "start", name, failed: None, summary })
            }
            Step::ToolEnded { name, failed, summary } => {
                self.tell("tool", Tool { phase: "end", name, failed: Some(failed), summary });
            }
        }
    }

    fn tell(&mut self, stream: &str, data: impl Serialize) {
        self.flush();
        self.voice.agent(Audience::Readers, stream, data);
    }

    /// Sends the text that has come since the last time, and says how long to wait before the next.
    pub(super) fn flush(&mut self) -> Duration {
        let mut bytes = 0;
        if let Some((text, delta, _)) = self.thinking.take_news() {
            bytes += self.voice.agent(Audience::Readers, "thinking", json!({ "text": text, "delta": delta }));
        }
        if let Some((text, delta_text, replace)) = self.answer.take_news() {
            bytes += self.voice.chat(State::Delta { delta_text, replace, message: Message::answer(text, Some(now())) });
        }
        if bytes == 0 {
            return Duration::ZERO;
        }
        let Service { outlet, runs, .. } = &*self.voice.service;
        let rate = RUN_RATE.min(TOTAL_RATE / (outlet.listeners() * runs.count()).max(1) as f64);
        Duration::from_secs_f64(bytes as f64 / rate).max(SHORTEST_PAUSE)
    }

    /// Sends the run's last events. `stop` is why it was aborted, if it was.
    pub(super) fn end(&mut self, Outcome { ending, trace, .. }: Outcome, stop: Stop) {
        self.flush();
        let (voice, timestamp) = (&self.voice, Some(now()));
        // What follows an admin's run, and the reply to an admin's `/status`, may hold trace lines.
        let may_hold_trace = self.caller.sender().may_trace();
        if let Some(text) = trace {
            let audience = if may_hold_trace { Audience::Admins } else { Audience::Readers };
            voice.agent(audience, "trace", json!({ "text": text }));
        }
        let message = (!self.answer.text.is_empty()).then(|| Message::answer(&self.answer.text, timestamp));
        match &ending {
            Ending::Answered => voice.chat(State::Final { message }),
            Ending::Replied(text) if may_hold_trace => {
                voice.chat_to(Audience::ReadersButAdmins, State::Final { message: None });
                voice.chat_to(Audience::Admins, State::Final { message: Some(Message::answer(text, timestamp)) })
            }
            Ending::Replied(text) => voice.chat(State::Final { message: Some(Message::answer(text, timestamp)) }),
            Ending::Unanswered(text) => voice.chat(State::Final { message: Some(Message::notice(text, timestamp)) }),
            Ending::Aborted => {
                let error_message = match stop {
                    Stop::Asked => "The reply was stopped.",
                    Stop::Timeout => "The reply was stopped: it took longer than timeoutMs.",
                    Stop::Shutdown => "The reply was stopped: the gateway is shutting down.",
                };
                voice.chat(State::Aborted { error_message, message })
            }
            Ending::Refused(error_message) => voice.chat(State::Error { error_message, message }),
            Ending::Failed(failure) => {
                voice.chat(State::Error { error_message: &voice.service.word_failure(self.caller, failure), message })
            }
        };
    }
}

#[derive(Serialize)]
struct Tool<'a> {
    phase: &'static str,
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    failed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<&'a str>,
}

/// Puts the run's name and a number on each event. Its methods return the event's size.
struct Voice {
    service: Arc<Service>,
    run_id: String,
    session_key: String,
    chat_seq: Cell<u64>,
    agent_seq: Cell<u64>,
}

impl Voice {
    fn chat(&self, state: State) -> usize {
        let bytes = self.chat_to(Audience::Readers, state);
        self.chat_seq.update(|seq| seq + 1);
        bytes
    }

    /// Leaves the number as it is, so that two audiences can each get their form of one event.
    fn chat_to(&self, audience: Audience, state: State) -> usize {
        self.publish(CHAT, audience, self.chat_seq.get(), state)
    }

    fn agent(&self, audience: Audience, stream: &str, data: impl Serialize) -> usize {
        #[derive(Serialize)]
        struct Agent<'a, T> {
            stream: &'a str,
            ts: u64,
            data: T,
        }
        let seq = self.agent_seq.replace(self.agent_seq.get() + 1);
        self.publish(AGENT, audience, seq, Agent { stream, ts: now(), data })
    }

    fn publish(&self, name: &'static str, audience: Audience, earlier: u64, rest: impl Serialize) -> usize {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Named<'a, T> {
            run_id: &'a str,
            session_key: &'a str,
            seq: u64,
            #[serde(flatten)]
            rest: T,
        }
        let named = Named { run_id: &self.run_id, session_key: &self.session_key, seq: earlier + 1, rest };
        let event = Event::new(name, audience, named);
        let bytes = event.payload.len();
        self.service.outlet.publish(event);
        bytes
    }
}
