//! The words in which directives are answered.

use thinkdial_plugin_api::unsupported_level;

use crate::{
    FastChoice, FastMode, Level, Policy, ReasoningVisibility, Result, Settings, ShapeOptions, Source, TraceLevel,
    Verbosity,
    delivery::PluginLines,
    directive::{Action, Directives},
    subject::Subject,
};

pub(super) const TRACE_RESTRICTED: &str =
    "❌ /trace is restricted to owners and gateway clients with operator.admin scope.";
const FAST_REFUSED: &str = "Fast mode is not allowed by the operator. Use /fast off or /fast default.";
const VERBOSE_NOT_KEPT: &str = "Verbose logging set for the current reply only. \
    Verbose defaults require operator.admin for gateway callers; skipped persistence.";

/// Answers for one model.
pub(super) struct Speaker<'a> {
    pub(super) subject: &'a Subject<'a>,
    pub(super) policy: &'a Policy,
}

impl Speaker<'_> {
    /// The answer to the first directive that asks, or that has a word which it does not know.
    pub(super) fn first_answer(&self, directives: &Directives, settings: &Settings) -> Option<String> {
        let Directives { think, fast, verbose, trace, reasoning } = directives;
        let think = || {
            let levels = std::iter::once("default").chain(self.policy.labels()).collect::<Vec<_>>().join(", ");
            answer(think.as_ref()?, "thinking level", settings.thinking.level, [&levels, &levels])
        };
        let fast = || {
            let options = format!("on, off, auto ({} sec), default, status", settings.fast.auto_on_seconds);
            let current = format!("{} ({})", fast_mode(&settings.fast), fast_source(settings.fast.source));
            answer(fast.as_ref()?, "fast mode", current, [&options, "on, off, auto, default, status"])
        };
        (directives.think.as_ref().and_then(|_| think()))
            .or_else(|| {
                answer(verbose.as_ref()?, "verbose level", settings.verbose, ["on, full, off", "off, on, full"])
            })
            .or_else(|| answer(trace.as_ref()?, "trace level", settings.trace, ["on, off, raw", "off, on, raw"]))
            .or_else(|| directives.fast.as_ref().and_then(|_| fast()))
            .or_else(|| answer(reasoning.as_ref()?, "reasoning level", settings.reasoning, ["on, off, stream"; 2]))
    }

    pub(super) fn refuse_level(&self, level: Level) -> Option<String> {
        let Subject { provider, id, .. } = self.subject;
        (!self.policy.offers(level)).then(|| unsupported_level(level, provider, id, self.policy.labels()))
    }

    pub(super) fn refuse_fast(&self, mode: FastMode) -> Option<String> {
        (mode != FastMode::Off && !self.subject.agent.limits().fast_mode_allowed).then(|| FAST_REFUSED.into())
    }

    /// One sentence for each directive that sets or clears, and one more where that will not do what it seems to.
    pub(super) fn confirm(&self, directives: &Directives, verbose_is_kept: bool) -> Result<Option<String>> {
        let mut sentences: Vec<String> = Vec::new();
        match directives.think {
            Some(Action::Set(Level::Off)) => {
                sentences.push("Thinking disabled.".into());
                sentences
                    .extend(self.subject.preview(&ShapeOptions::level(Level::Off))?.still_thinks().map(Into::into));
            }
            Some(Action::Set(level)) => sentences.push(format!("Thinking level set to {level}.")),
            Some(Action::Clear) => sentences.push("Thinking level reset to default.".into()),
            _ => {}
        }
        match directives.fast {
            Some(Action::Set(FastMode::Off)) => sentences.push("Fast mode disabled.".into()),
            Some(Action::Set(mode)) => {
                sentences
                    .push(if mode == FastMode::On { "Fast mode enabled." } else { "Fast mode set to auto." }.into());
                let applies = self.subject.fast_applies(&ShapeOptions::default())?;
                sentences.extend((!applies).then(|| self.subject.fast_has_no_effect()));
            }
            Some(Action::Clear) => sentences.push("Fast mode reset to default.".into()),
            _ => {}
        }
        let verbose = set(&directives.verbose).map(|level| match level {
            _ if !verbose_is_kept => VERBOSE_NOT_KEPT,
            Verbosity::Off => "Verbose logging disabled.",
            Verbosity::On => "Verbose logging enabled.",
            Verbosity::Full => "Verbose logging set to full.",
        });
        let trace = set(&directives.trace).map(|level| match level {
            TraceLevel::Off => "Plugin trace disabled.",
            TraceLevel::On | TraceLevel::Raw => "Plugin trace enabled.",
        });
        let reasoning = set(&directives.reasoning).map(|visibility| match visibility {
            ReasoningVisibility::Off => "Reasoning visibility disabled.",
            ReasoningVisibility::On => "Reasoning visibility enabled.",
            ReasoningVisibility::Stream => "Reasoning stream enabled.",
        });
        sentences.extend([verbose, trace, reasoning].into_iter().flatten().map(Into::into));
        Ok((!sentences.is_empty()).then(|| sentences.join(" ")))
    }

    pub(super) fn status(&self, settings: &Settings, plugin_lines: &[String]) -> String {
        let Settings { thinking, fast, verbose, trace, reasoning, .. } = *settings;
        let modes = [
            Some(format!("think {}", thinking.level)),
            Some(format!("fast {}", fast_mode(&fast))),
            (reasoning != ReasoningVisibility::Off).then(|| format!("reasoning {reasoning}")),
            [None, Some("verbose"), Some("verbose:full")][verbose as usize].map(Into::into),
            [None, Some("trace"), Some("trace:raw")][trace as usize].map(Into::into),
        ];
        let lines = [
            format!("🧠 Model: {}", self.subject.name()),
            format!("🤖 Runtime: {}", self.subject.runtime.as_deref().unwrap_or_default()),
            format!("🎛️ Modes: {}", modes.into_iter().flatten().collect::<Vec<_>>().join(" · ")),
        ];
        let from_plugins = PluginLines::new(plugin_lines).status_line(verbose, trace);
        lines.into_iter().chain(from_plugins).collect::<Vec<_>>().join("\n")
    }
}

/// The reply to a show or an invalid word. The two list their options in different orders.
fn answer<T>(
    action: &Action<T>,
    name: &str,
    current: impl std::fmt::Display,
    [options, valid]: [&str; 2],
) -> Option<String> {
    match action {
        Action::Show => Some(format!("Current {name}: {current}.\nOptions: {options}.")),
        Action::Status => Some(format!("Current {name}: {current}.")),
        Action::Invalid(raw) => Some(format!("Unrecognized {name} \"{raw}\". Valid levels: {valid}.")),
        Action::Set(_) | Action::Clear => None,
    }
}

fn set<T: Copy>(action: &Option<Action<T>>) -> Option<T> {
    if let Some(Action::Set(value)) = *action { Some(value) } else { None }
}

fn fast_mode(fast: &FastChoice) -> String {
    match fast.mode {
        FastMode::Auto => format!("auto ({} sec)", fast.auto_on_seconds),
        mode => mode.to_string(),
    }
}

fn fast_source(source: Source) -> &'static str {
    match source {
        Source::Inline | Source::Session => source.as_str(),
        Source::Agent | Source::Global => "default: agent",
        Source::AgentModel | Source::Model => "default: model",
        Source::Provider | Source::Fallback => "default",
    }
}
