//! The script of one reply, whatever the dialect it will be spoken in.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use serde_json::Value;

/// What a stand-in says to one request.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// Set for a response that is not a stream.
    pub(super) plain: Option<(u16, String)>,
    pub(super) headers: Vec<(String, String)>,
    pub(super) steps: Vec<Step>,
    pub(super) end: End,
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    Reasoning(String),
    Answer(String),
    Tool(String, Value),
    Raw(Vec<u8>),
    Pause(Duration),
    Wait(Gate),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum End {
    #[default]
    Finished,
    Length,
    /// The response ends in good order, with no word from the dialect.
    Silent,
    /// The connection drops.
    Cut,
    Stall,
}

impl Reply {
    /// A stream with nothing in it yet.
    pub fn new() -> Reply {
        Reply::default()
    }

    /// A stream of just this answer.
    pub fn text(answer: &str) -> Reply {
        Reply::new().answer(answer)
    }

    /// A response with this status and body.
    pub fn status(status: u16, body: impl ToString) -> Reply {
        Reply { plain: Some((status, body.to_string())), ..Reply::new() }
    }

    /// A stream of exactly these bytes.
    pub fn verbatim(bytes: impl Into<Vec<u8>>) -> Reply {
        Reply::new().raw(bytes).unfinished()
    }

    /// Adds a response header.
    pub fn header(mut self, name: &str, value: &str) -> Reply {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Adds a chunk of reasoning, in the dialect's own field. It is signed where the dialect signs.
    pub fn reasoning(self, text: &str) -> Reply {
        self.step(Step::Reasoning(text.into()))
    }

    /// Adds a chunk of the answer.
    pub fn answer(self, text: &str) -> Reply {
        self.step(Step::Answer(text.into()))
    }

    /// Adds a tool call.
    pub fn tool(self, name: &str, arguments: Value) -> Reply {
        self.step(Step::Tool(name.into(), arguments))
    }

    /// Adds bytes to the stream as they are.
    pub fn raw(self, bytes: impl Into<Vec<u8>>) -> Reply {
        self.step(Step::Raw(bytes.into()))
    }

    /// Sends what there is so far, then waits this long.
    pub fn pause(self, time: Duration) -> Reply {
        self.step(Step::Pause(time))
    }

    /// Sends what there is so far, then waits until the gate is opened.
    pub fn wait(self, gate: &Gate) -> Reply {
        self.step(Step::Wait(gate.clone()))
    }

    /// Ends at the limit on output.
    pub fn out_of_tokens(self) -> Reply {
        Reply { end: End::Length, ..self }
    }

    /// Ends the response without the dialect's last events.
    pub fn unfinished(self) -> Reply {
        Reply { end: End::Silent, ..self }
    }

    /// Ends by dropping the connection.
    pub fn cut(self) -> Reply {
        Reply { end: End::Cut, ..self }
    }

    /// Never ends: it stays silent until the client hangs up.
    pub fn stall(self) -> Reply {
        Reply { end: End::Stall, ..self }
    }

    fn step(mut self, step: Step) -> Reply {
        self.steps.push(step);
        self
    }
}

/// Holds a reply up until a test lets it go on.
#[derive(Clone, Debug, Default)]
pub struct Gate(Arc<OnceLock<()>>);

impl Gate {
    /// Lets every reply through, from now on.
    pub fn open(&self) {
        self.0.get_or_init(|| ());
    }

    pub(super) fn pass(&self) {
        self.0.wait();
    }
}
