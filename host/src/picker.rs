//! Sessions as a picker sees and changes them. It reads the same policy as `/think`.

use crate::{
    Error, FastMode, Host, ModelQuery, ModelRef, Policy, ReasoningVisibility, Result, Settings, ShapeOptions,
    Verbosity,
    choice::Choices,
    config::MAIN_AGENT,
    host::State,
    session::{self, Change, Session, SessionPatch},
    subject::Subject,
};

/// Everything that a session's controls show.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Controls {
    /// The model that its next turn would use.
    pub model: ModelRef,
    /// The runtime that would run it.
    pub runtime: String,
    /// That model's levels.
    pub policy: Policy,
    /// The settings that its next turn would have.
    pub settings: Settings,
    /// The settings that it would have with nothing stored.
    pub inherited: Settings,
    /// Whether fast mode is allowed, and would change anything.
    pub fast_applies: bool,
    /// A sentence for each setting that is not as it was chosen.
    pub notes: Vec<String>,
}

impl Host {
    /// The controls of a session, which need not be stored. A default [`Session`] gives those of a new one.
    pub fn controls(&self, session: &Session) -> Result<Controls> {
        let state = self.state();
        let subject = state.subject_for(session)?;
        let policy = subject.policy()?;
        let settings = Settings::resolve(&subject, &policy, &Choices::of(session));
        Ok(Controls {
            model: subject.name(),
            runtime: subject.runtime.as_deref().unwrap_or_default().into(),
            policy,
            settings,
            inherited: Settings::resolve(&subject, &policy, &Choices::default()),
            fast_applies: subject.fast_applies(&ShapeOptions::default())?,
            notes: settings.notes(&subject),
        })
    }

    /// Whether a session's reasoning may be shown. This needs no model, so history can always ask.
    pub fn reasoning_visibility(&self, session: &Session) -> ReasoningVisibility {
        let (.., (visibility, _)) =
            Settings::display(self.state().config.agent(Some(&session.agent())), &Choices::of(session));
        visibility
    }

    /// The same for how much of its tool use may be shown.
    pub fn verbosity(&self, session: &Session) -> Verbosity {
        let ((verbosity, _), ..) =
            Settings::display(self.state().config.agent(Some(&session.agent())), &Choices::of(session));
        verbosity
    }

    /// Changes a session wholly or not at all. A level is checked against the model that the session will have.
    pub fn patch_session(&self, key: &str, patch: &SessionPatch) -> Result<Session> {
        session::check_key(key)?;
        let state = self.state();
        let after = patch.apply(key, self.sessions().get(key)?);
        let agent = state.config.agent(Some(state.agent_for(key, &after, None)?));
        if matches!(patch.fast_mode, Change::Set(FastMode::On | FastMode::Auto)) && !agent.limits().fast_mode_allowed {
            return Err(Error::Refused("fastMode is not allowed by the operator (use false or null)".into()));
        }
        // With no model yet there is nothing to check against, and the level is fitted to each model later.
        let is_checked = matches!(patch.thinking_level, Change::Set(_)) || matches!(patch.model, Change::Set(_));
        if is_checked && state.model_for(&after, &after.agent()).is_some() {
            let subject = state.subject_for(&after)?;
            let policy = subject.policy()?;
            if let Change::Set(level) = patch.thinking_level
                && !policy.offers(level)
            {
                let (model, labels) = (subject.name(), policy.labels().collect::<Vec<_>>().join("|"));
                return Err(Error::Refused(format!(
                    "thinkingLevel \"{level}\" is not supported for {model} (use {labels})"
                )));
            }
        }
        Ok(self.sessions().patch(key, patch)?)
    }
}

impl State {
    /// The given agent, else the session's, else the one that its key names.
    pub(crate) fn agent_for<'a>(&self, key: &'a str, session: &'a Session, given: Option<&'a str>) -> Result<&'a str> {
        self.known_agent(given.or(session.agent_id.as_deref()).or_else(|| session::agent_of(key)).unwrap_or(MAIN_AGENT))
    }

    /// A request, like a turn, keeps to the limits of the main agent unless it names another.
    pub(crate) fn with_agent<'a>(&self, query: ModelQuery<'a>) -> Result<ModelQuery<'a>> {
        Ok(query.agent(self.known_agent(query.agent_id.unwrap_or(MAIN_AGENT))?))
    }

    /// Refuses an agent that the configuration lacks: a misspelt one would escape its limits.
    fn known_agent<'a>(&self, id: &'a str) -> Result<&'a str> {
        if self.config.has_agent(id) { Ok(id) } else { Err(Error::UnknownAgent(id.chars().take(100).collect())) }
    }

    pub(crate) fn model_for<'a>(&'a self, session: &'a Session, agent_id: &str) -> Option<&'a ModelRef> {
        session.model.as_ref().or_else(|| self.config.agent(Some(agent_id)).model())
    }

    fn subject_for<'a>(&'a self, session: &'a Session) -> Result<Subject<'a>> {
        let agent_id = self.agent_for(&session.key, session, None)?;
        let model = self.model_for(session, agent_id).ok_or(Error::NoModel)?;
        Subject::for_turn(self, ModelQuery::from(model).agent(agent_id))
    }
}
