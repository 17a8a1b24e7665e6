//! What a run is asked, what it reports on the way, and how it ends.

use serde::Serialize;
use serde_json::value::RawValue;
use thinkdial::{
    Error, FastMode, Level, ModelRef, Sender, Settings, TurnRequest, delivery::Markup, reply::Pace, session::Session,
};

use crate::transcript::Usage;

/// A message to answer. The fields that it shares with [`TurnRequest`] mean the same.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Its session.
    pub session_key: String,
    /// The message as it was typed.
    pub text: String,
    /// Who sent it. The default is the owner, so a channel that others can write to has to set this.
    pub sender: Sender,
    /// The model, if not the session's or else the agent's.
    pub model: Option<ModelRef>,
    /// The agent, if not the session's.
    pub agent_id: Option<String>,
    /// A level for this turn, over any inline directive.
    pub thinking: Option<Level>,
    /// A fast mode for this turn, over any inline directive.
    pub fast: Option<FastMode>,
    /// The cutoff of fast mode's `auto` for this turn.
    pub fast_auto_on_seconds: Option<u64>,
    /// With [`Pace::AtEnd`] there is never an [`Event::Replace`]: text that could be taken back waits for its end.
    pub pace: Pace,
    /// How the channel reads the summaries of tools.
    pub markup: Markup,
}

impl Request {
    /// The owner's message to the session's model.
    pub fn new(session_key: impl Into<String>, text: impl Into<String>) -> Request {
        Request { session_key: session_key.into(), text: text.into(), ..Request::default() }
    }

    pub(crate) fn turn(&self) -> TurnRequest<'_> {
        TurnRequest {
            sender: self.sender,
            model: self.model.as_ref(),
            agent_id: self.agent_id.as_deref(),
            thinking: self.thinking,
            fast: self.fast,
            fast_auto_on_seconds: self.fast_auto_on_seconds,
            ..TurnRequest::new(&self.session_key, &self.text)
        }
    }
}

/// A step of a run. Whatever an event holds, the message's sender may see.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// An interim message of ours: the reply to inline directives, a remapped level, a retry, a fallback.
    Notice(&'a str),
    /// The message changed the session's settings, which are now these.
    SessionChanged(&'a Session),
    /// A request is about to go to a model.
    Calling(&'a CallReport),
    /// More of the answer.
    Answer {
        /// What is new.
        delta: &'a str,
        /// The whole answer so far.
        text: &'a str,
    },
    /// Some of the answer so far was reasoning. This text, possibly empty, takes the place of all of it.
    Replace(&'a str),
    /// Under `/reasoning on`: reasoning as a message of its own, ahead of the text that it led to.
    Reasoning(&'a str),
    /// Under `/reasoning stream`: more of the live preview.
    Preview {
        /// What is new.
        delta: &'a str,
        /// The whole preview so far.
        text: &'a str,
    },
    /// A tool starts.
    ToolStarted {
        /// Its name.
        name: &'a str,
        /// The message to show, if `/verbose` asks for one.
        summary: Option<&'a str>,
    },
    /// A tool has ended, or could not start.
    ToolEnded {
        /// Its name.
        name: &'a str,
        /// Whether it failed.
        failed: bool,
        /// The message to show. A failure always has one.
        summary: Option<&'a str>,
    },
}

/// Why a request is as it is.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CallReport {
    /// The model, as `provider/model`.
    pub model: String,
    /// What was asked, what applies and which layer decided.
    pub settings: Settings,
    /// The fields that shaping set, as a JSON object. A command-line backend's are `args` and `env`.
    pub fields: Box<RawValue>,
    /// Each difference from what was asked, in a sentence.
    pub notes: Vec<String>,
}

/// What came of a run. The transcript has been written by then.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// How it ended.
    pub ending: Ending,
    /// What the [`Event::Answer`]s add up to, which is only a part unless the run ended well.
    pub answer: String,
    /// The message that follows the answer, if `/trace` or `/verbose` shows any line.
    pub trace: Option<String>,
    /// What the providers counted, over all its calls.
    pub usage: Usage,
}

/// How a run ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    /// The model answered.
    #[default]
    Answered,
    /// No model was needed: this is the reply to the message's directives.
    Replied(String),
    /// No model was called: a directive is refused, in these words.
    Refused(String),
    /// The model ended with no answer, perhaps all reasoning. This says so, and why.
    Unanswered(String),
    /// The run was cancelled.
    Aborted,
    /// Something failed. A model's failure is an [`Error::Refused`] in its provider's words.
    Failed(Error),
}

impl From<Ending> for Outcome {
    fn from(ending: Ending) -> Outcome {
        Outcome { ending, ..Outcome::default() }
    }
}
