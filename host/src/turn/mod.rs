//! One message in, and out a reply to send, a plan for the model call, or both.

mod call;
mod orders;
mod replies;
mod run;
mod sender;

pub use call::Call;
pub use run::Run;
pub use sender::Sender;

use self::{orders::Orders, replies::Speaker};
use crate::{
    Error, FastMode, Host, Level, ModelQuery, ModelRef, Result, Settings, directive,
    host::State,
    limits,
    session::{self, Session},
    subject::Subject,
};

/// A message, and where it comes from.
#[derive(Clone, Copy, Debug, Default)]
pub struct TurnRequest<'a> {
    /// Its session. [`session::key`] makes one for a sender.
    pub session_key: &'a str,
    /// The message as it was typed.
    pub text: &'a str,
    /// Who sent it. The default is the owner, so a channel that others can write to has to set this.
    pub sender: Sender,
    /// The model, if not the session's or else the agent's.
    pub model: Option<&'a ModelRef>,
    /// The agent, if not the session's.
    pub agent_id: Option<&'a str>,
    /// The runtime, if not the configured one.
    pub agent_runtime: Option<&'a str>,
    /// A level for this turn, over any inline directive. It is validated as a typed one is.
    pub thinking: Option<Level>,
    /// A fast mode for this turn, over any inline directive.
    pub fast: Option<FastMode>,
    /// The cutoff of fast mode's `auto` for this turn.
    pub fast_auto_on_seconds: Option<u64>,
    /// Answers as usual and stores nothing: for a heartbeat, or to see what a message would do.
    pub dry_run: bool,
}

impl<'a> TurnRequest<'a> {
    /// The owner's message to the session's model.
    pub fn new(session_key: &'a str, text: &'a str) -> Self {
        TurnRequest { session_key, text, ..TurnRequest::default() }
    }

    fn agent_and_model(&'a self, state: &'a State, session: &'a Session) -> Result<(&'a str, &'a ModelRef)> {
        let agent_id = state.agent_for(self.session_key, session, self.agent_id)?;
        Ok((agent_id, self.model.or(state.model_for(session, agent_id)).ok_or(Error::NoModel)?))
    }
}

/// What to do about a message.
#[derive(Debug)]
#[non_exhaustive]
pub struct Turn {
    /// The answer to its directives. With a prompt it is a notice, to go out before the model's answer.
    pub reply: Option<String>,
    /// Whether the reply is a refusal.
    pub is_error: bool,
    /// The message without its directives. `None` if no model is to be called.
    pub prompt: Option<String>,
    /// The session as it is now, if the message changed it. The change is durable.
    pub stored: Option<Session>,
    /// The settings that apply, and the plan for calling the model.
    pub run: Run,
}

impl Host {
    /// The model that [`prepare_turn`](Self::prepare_turn) would use, for a caller that first asks its server about it.
    pub fn model_for(&self, request: &TurnRequest<'_>) -> Result<ModelRef> {
        let (session, state) = (self.session_for(request)?, self.state());
        Ok(request.agent_and_model(&state, &session)?.1.clone())
    }

    /// Reads a message's directives, stores those of a message that has nothing else, and resolves the settings.
    pub fn prepare_turn(&self, request: &TurnRequest<'_>) -> Result<Turn> {
        limits::MESSAGE.check(request.text.len())?;
        let (session, state) = (self.session_for(request)?, self.state());
        let (agent_id, model) = request.agent_and_model(&state, &session)?;
        let subject =
            Subject::for_turn(&state, ModelQuery::from(model).agent(agent_id).runtime(request.agent_runtime))?;
        let policy = subject.policy()?;

        let orders = Orders::read(request, request.sender.may_direct().then(|| directive::parse(request.text)));
        let speaker = Speaker { subject: &subject, policy: &policy };
        let halt = orders.halt(&speaker, &Settings::resolve(&subject, &policy, &orders.standing(&session)));
        let patch = orders.patch().filter(|_| halt.is_none());
        let stored = patch.as_ref().filter(|_| !request.dry_run);
        let stored = stored.map(|patch| self.sessions().patch(request.session_key, patch)).transpose()?;

        let choices =
            if halt.is_some() { orders.standing(&session) } else { orders.over(stored.as_ref().unwrap_or(&session)) };
        let settings = Settings::resolve(&subject, &policy, &choices);
        let (reply, is_error, prompt) = match halt {
            Some(halt) => (Some(halt.reply), halt.is_error, None),
            None => (orders.reply(&speaker, &settings, &session)?, false, orders.prompt()),
        };
        let run = Run::new(self, request, &subject, agent_id, choices, settings, session.verbose_level);
        Ok(Turn { reply, is_error, prompt, stored, run })
    }

    fn session_for(&self, request: &TurnRequest<'_>) -> Result<Session> {
        session::check_key(request.session_key)?;
        Ok(self.sessions().get(request.session_key)?.unwrap_or_default())
    }
}
