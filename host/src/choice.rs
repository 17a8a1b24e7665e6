//! Resolves the layers of each setting: this message, the session, the configuration, the model's own default.

use std::fmt;

use serde::Serialize;

use crate::{
    FastMode, Level, Policy, ReasoningVisibility, Source, TraceLevel, Verbosity,
    config::AgentView,
    policy::{self, OwnDefault},
    session::Session,
    subject::Subject,
};

/// A value and the layer that it is from.
type Decided<T> = (T, Source);

/// The same, if a layer above the configuration has one.
pub(crate) type Chosen<T> = Option<Decided<T>>;

/// The thinking level that applies, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Thinking {
    /// What the deciding layer holds.
    pub requested: Level,
    /// That level, fitted to the model's menu.
    pub level: Level,
    /// The layer that decided.
    pub source: Source,
    /// Nobody chose and nothing is known of the model, so this off puts nothing in a request.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unset: bool,
}

impl Thinking {
    pub(crate) fn resolve(subject: &Subject<'_>, policy: &Policy, chosen: Chosen<Level>) -> Thinking {
        let own = policy.own_default();
        let layer = chosen.or_else(|| subject.settings().thinking());
        let fallback = if matches!(own, OwnDefault::Declared(_)) { Source::Provider } else { Source::Fallback };
        let (requested, source) = layer.unwrap_or((own.level(), fallback));
        let level = policy.remap(requested);
        // An operator who allows no thinking at all is not served by the provider's own default.
        let may_be_unset = level == Level::Off && subject.agent.limits().thinking_max != Some(Level::Off);
        Thinking { requested, level, source, unset: layer.is_none() && own == OwnDefault::Unknown && may_be_unset }
    }

    /// Says why the level is not the requested one, if it is not.
    pub(crate) fn note(&self, subject: &Subject<'_>) -> Option<String> {
        remap_note(subject, self.requested, self.level).filter(|_| self.source != Source::Fallback)
    }
}

pub(crate) fn remap_note(subject: &Subject<'_>, requested: Level, level: Level) -> Option<String> {
    let ceiling = subject.agent.limits().thinking_max.filter(|&ceiling| policy::is_above(requested, ceiling));
    (requested != level).then(|| match ceiling {
        Some(ceiling) => format!("Thinking at {level} ({requested} is above the operator's limit, {ceiling})."),
        None => format!("Thinking at {level} ({requested} not supported for {}/{}).", subject.provider, subject.id),
    })
}

/// The fast mode that applies, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FastChoice {
    /// What the deciding layer holds.
    pub requested: FastMode,
    /// That mode, or off where the operator bans fast mode.
    pub mode: FastMode,
    /// How long into a run `auto` stays on.
    pub auto_on_seconds: u64,
    /// The layer that decided. With [`Source::Fallback`], requests say nothing of a tier.
    pub source: Source,
}

pub(crate) const FAST_BANNED: &str = "Fast mode is off: the operator does not allow it.";

impl FastChoice {
    pub(crate) fn resolve(subject: &Subject<'_>, chosen: Chosen<FastMode>) -> FastChoice {
        let settings = subject.settings();
        let (requested, source) = chosen.or_else(|| settings.fast()).unwrap_or((FastMode::Off, Source::Fallback));
        let mode = if subject.agent.limits().fast_mode_allowed { requested } else { FastMode::Off };
        FastChoice { requested, mode, auto_on_seconds: settings.fast_auto_on_seconds(), source }
    }

    pub(crate) fn note(&self) -> Option<String> {
        (self.mode != self.requested).then(|| FAST_BANNED.into())
    }
}

/// What a message and its session choose.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Choices {
    pub(crate) thinking: Chosen<Level>,
    pub(crate) fast: Chosen<FastMode>,
    pub(crate) verbose: Chosen<Verbosity>,
    pub(crate) trace: Chosen<TraceLevel>,
    pub(crate) reasoning: Chosen<ReasoningVisibility>,
}

impl Choices {
    pub(crate) fn of(session: &Session) -> Choices {
        fn stored<T>(value: Option<T>) -> Chosen<T> {
            value.map(|value| (value, Source::Session))
        }
        Choices {
            thinking: stored(session.thinking_level),
            fast: stored(session.fast_mode),
            verbose: stored(session.verbose_level),
            trace: stored(session.trace_level),
            reasoning: stored(session.reasoning_level),
        }
    }
}

/// All five settings, resolved for one model. It displays as each value with the layer that decided it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Settings {
    /// The thinking level.
    pub thinking: Thinking,
    /// Fast mode.
    pub fast: FastChoice,
    /// How much tool use is shown.
    pub verbose: Verbosity,
    /// Whether plugins' diagnostics are shown.
    pub trace: TraceLevel,
    /// Whether reasoning is shown.
    pub reasoning: ReasoningVisibility,
    /// Of the last three.
    #[serde(skip)]
    sources: [Source; 3],
}

impl Settings {
    pub(crate) fn resolve(subject: &Subject<'_>, policy: &Policy, choices: &Choices) -> Settings {
        let (verbose, trace, reasoning) = Settings::display(subject.agent, choices);
        Settings {
            thinking: Thinking::resolve(subject, policy, choices.thinking),
            fast: FastChoice::resolve(subject, choices.fast),
            verbose: verbose.0,
            trace: trace.0,
            reasoning: reasoning.0,
            sources: [verbose.1, trace.1, reasoning.1],
        }
    }

    /// The three settings that do not depend on the model.
    pub(crate) fn display(
        agent: AgentView<'_>,
        choices: &Choices,
    ) -> (Decided<Verbosity>, Decided<TraceLevel>, Decided<ReasoningVisibility>) {
        fn or_off<T: Default>(layer: Chosen<T>) -> Decided<T> {
            layer.unwrap_or((T::default(), Source::Fallback))
        }
        let (verbose, reasoning) = (choices.verbose.or(agent.verbose()), choices.reasoning.or(agent.reasoning()));
        (or_off(verbose), or_off(choices.trace), or_off(reasoning))
    }

    /// A sentence for each setting that is not as it was chosen.
    pub(crate) fn notes(&self, subject: &Subject<'_>) -> Vec<String> {
        self.thinking.note(subject).into_iter().chain(self.fast.note()).collect()
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Settings { thinking, fast, verbose, trace, reasoning, sources } = self;
        write!(
            f,
            "think {} ({}) · fast {} ({})",
            thinking.level,
            thinking.source.as_str(),
            fast.mode,
            fast.source.as_str()
        )?;
        let [of_verbose, of_trace, of_reasoning] = sources.map(Source::as_str);
        write!(
            f,
            " · verbose {verbose} ({of_verbose}) · trace {trace} ({of_trace}) · reasoning {reasoning} ({of_reasoning})"
        )
    }
}
