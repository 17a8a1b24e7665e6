//! A session as clients see it: what is stored, and what follows from that.

use serde::{Serialize, Serializer};
use thinkdial::{Controls, FastMode, Host, Level, Offer, Settings, Source, session::Session};

/// One row of `sessions.list`.
#[derive(Serialize)]
pub(crate) struct Row {
    /// Without its model, which the view names whether it is stored or inherited.
    #[serde(flatten)]
    stored: Session,
    #[serde(flatten)]
    view: View,
}

impl Row {
    pub(crate) fn of(host: &Host, session: Session) -> Row {
        Row { view: View::of(host, &session), stored: Session { model: None, ..session } }
    }
}

/// What a session's next turn would have. Where that cannot be worked out, the menu is empty and `problem` says why.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct View {
    model_provider: Option<String>,
    model: Option<String>,
    model_inherited: bool,
    pub(super) thinking_levels: Vec<Offer>,
    pub(super) thinking_options: Vec<&'static str>,
    #[serde(flatten)]
    pub(super) resolved: Option<Resolved>,
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Resolved {
    agent_runtime: String,
    thinking_default: Level,
    #[serde(serialize_with = "boolean_or_auto")]
    effective_fast_mode: FastMode,
    effective_fast_mode_source: Source,
    fast_auto_on_seconds: u64,
    fast_mode_applies: bool,
    pub(super) effective: Settings,
    /// What clearing every override would give.
    inherited: Settings,
    notes: Vec<String>,
}

impl View {
    pub(crate) fn of(host: &Host, session: &Session) -> View {
        let controls = host.controls(session);
        let model = controls.as_ref().map_or(session.model.as_ref(), |controls| Some(&controls.model));
        let thinking_levels: Vec<_> = controls.iter().flat_map(|controls| controls.policy.levels()).collect();
        View {
            model_provider: model.map(|name| name.provider.clone()),
            model: model.map(|name| name.model.clone()),
            model_inherited: session.model.is_none(),
            thinking_options: thinking_levels.iter().map(|offer| offer.label).collect(),
            thinking_levels,
            problem: controls.as_ref().err().map(ToString::to_string),
            resolved: controls.ok().map(Resolved::from),
        }
    }
}

impl From<Controls> for Resolved {
    fn from(Controls { runtime, settings, inherited, fast_applies, notes, .. }: Controls) -> Resolved {
        Resolved {
            agent_runtime: runtime,
            thinking_default: inherited.thinking.level,
            effective_fast_mode: settings.fast.mode,
            effective_fast_mode_source: settings.fast.source,
            fast_auto_on_seconds: settings.fast.auto_on_seconds,
            fast_mode_applies: fast_applies,
            effective: settings,
            inherited,
            notes,
        }
    }
}

fn boolean_or_auto<S: Serializer>(mode: &FastMode, serializer: S) -> Result<S::Ok, S::Error> {
    match mode {
        FastMode::Auto => mode.serialize(serializer),
        _ => serializer.serialize_bool(*mode == FastMode::On),
    }
}
