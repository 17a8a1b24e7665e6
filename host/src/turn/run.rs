//! The plan for answering one message, which may take several model calls.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use super::{Call, TurnRequest};
use crate::{
    FastMode, Host, ModelQuery, ModelRef, Result, Settings, Source, Verbosity, choice::Choices, delivery,
    subject::Subject,
};

/// The plan for answering one message. Ask it for a [`Call`] before each request to a model.
#[derive(Debug)]
pub struct Run {
    /// The model to call first.
    pub model: ModelRef,
    /// The agent that runs it.
    pub agent_id: String,
    /// The settings as they are for that model and this sender.
    pub settings: Settings,
    /// A sentence for each setting that is not as it was chosen.
    pub notes: Vec<String>,
    host: Host,
    session_key: String,
    /// As the caller gave it. Any other depends on the model.
    runtime: Option<String>,
    choices: Choices,
    cutoff: Option<u64>,
    started: Instant,
    told_of_cutoff: AtomicBool,
    /// What the session held at the start, so that a change since can be told from it.
    stored_verbosity: Option<Verbosity>,
}

impl Run {
    pub(super) fn new(
        host: &Host,
        request: &TurnRequest<'_>,
        subject: &Subject<'_>,
        agent_id: &str,
        choices: Choices,
        mut settings: Settings,
        stored_verbosity: Option<Verbosity>,
    ) -> Run {
        settings.fast.auto_on_seconds = request.fast_auto_on_seconds.unwrap_or(settings.fast.auto_on_seconds);
        Run {
            model: subject.name(),
            agent_id: agent_id.trim().to_lowercase(),
            settings,
            notes: settings.notes(subject),
            host: host.clone(),
            session_key: request.session_key.into(),
            runtime: request.agent_runtime.map(Into::into),
            choices,
            cutoff: request.fast_auto_on_seconds,
            started: (host.0.clock)(),
            told_of_cutoff: AtomicBool::new(false),
            stored_verbosity,
        }
    }

    /// The configured models to try, in order, when a call to [`model`](Self::model) fails.
    pub fn fallbacks(&self) -> Vec<ModelRef> {
        let config = self.host.config();
        config.agent(Some(&self.agent_id)).fallbacks().iter().filter(|&model| *model != self.model).cloned().collect()
    }

    /// Starts the clock of fast mode's `auto` again, for a run that had to wait for an earlier one.
    pub fn restart_clock(&mut self) {
        self.started = (self.host.0.clock)();
    }

    /// Settles one request to this model: a first call, a retry, a tool round or a fallback.
    ///
    /// The level is resolved afresh for the model, and fast mode's `auto` by the time since the run began.
    pub fn call(&self, model: &ModelRef) -> Result<Call> {
        let state = self.host.0.state.load_full();
        let query = ModelQuery::from(model).agent(self.agent_id.as_str()).runtime(self.runtime.as_deref());
        let subject = Subject::for_turn(&state, query)?;
        let mut settings = Settings::resolve(&subject, &subject.policy()?, &self.choices);
        settings.fast.auto_on_seconds = self.cutoff.unwrap_or(settings.fast.auto_on_seconds);

        let elapsed = (self.host.0.clock)().saturating_duration_since(self.started);
        let cutoff = Duration::from_secs(settings.fast.auto_on_seconds);
        let is_late = settings.fast.mode == FastMode::Auto && elapsed >= cutoff;
        let fast =
            (settings.fast.source != Source::Fallback).then_some(settings.fast.mode != FastMode::Off && !is_late);
        let mut call = Call::new(state.clone(), &subject, &self.agent_id, settings, fast)?;
        if is_late && !self.told_of_cutoff.swap(true, Ordering::Relaxed) {
            call.notice = Some(delivery::fast_auto_off_notice(elapsed, cutoff));
        }
        Ok(call)
    }

    /// The verbose level now. Ask for each tool event, so that a change in mid-run takes effect.
    pub fn verbosity(&self) -> Result<Verbosity> {
        let stored = self.host.sessions().get(&self.session_key)?.and_then(|session| session.verbose_level);
        if stored == self.stored_verbosity {
            return Ok(self.settings.verbose);
        }
        let configured = || self.host.config().agent(Some(&self.agent_id)).verbose().map(|(level, _)| level);
        Ok(stored.or_else(configured).unwrap_or_default())
    }
}
