//! A session as clients see it: what is stored, and what follows from that.

use serde::Serialize;
use serde_json::Value;
use thinkdial::{Controls, Level, Offer, Settings, Source, session::Session};

use crate::{methods::Caller, service::Service};

/// One row of `sessions.list`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Row {
    /// Without its model, which the view names whether it is stored or inherited.
    #[serde(flatten)]
    stored: Session,
    #[serde(flatten)]
    view: View,
    #[serde(skip_serializing_if = "Option::is_none")]
    active_run_id: Option<String>,
}

impl Row {
    pub(crate) fn of(service: &Service, caller: Caller, session: Session) -> Row {
        let (view, active_run_id) = (View::of(service, caller, &session), service.runs.active_in(&session.key));
        Row { stored: Session { model: None, ..session }, view, active_run_id }
    }

    pub(crate) fn effective(&self) -> Option<Settings> {
        self.view.resolved.as_ref().map(|resolved| resolved.effective)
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
    effective_fast_mode: Value,
    effective_fast_mode_source: Source,
    fast_auto_on_seconds: u64,
    fast_mode_applies: bool,
    pub(super) effective: Settings,
    /// What clearing every override would give.
    inherited: Settings,
    notes: Vec<String>,
}

impl View {
    pub(crate) fn of(service: &Service, caller: Caller, session: &Session) -> View {
        let controls = service.host.controls(session);
        let model = controls.as_ref().map_or(session.model.as_ref(), |controls| Some(&controls.model));
        let thinking_levels: Vec<_> = controls.iter().flat_map(|controls| controls.policy.levels()).collect();
        View {
            model_provider: model.map(|name| name.provider.clone()),
            model: model.map(|name| name.model.clone()),
            model_inherited: session.model.is_none(),
            thinking_options: thinking_levels.iter().map(|offer| offer.label).collect(),
            thinking_levels,
            problem: controls.as_ref().err().map(|error| service.word_obstacle(caller, error)),
            resolved: controls.ok().map(Resolved::from),
        }
    }
}

impl From<Controls> for Resolved {
    fn from(Controls { runtime, settings, inherited, fast_applies, notes, .. }: Controls) -> Resolved {
        Resolved {
            agent_runtime: runtime,
            thinking_default: inherited.thinking.level,
            effective_fast_mode: settings.fast.mode.to_json(),
            effective_fast_mode_source: settings.fast.source,
            fast_auto_on_seconds: settings.fast.auto_on_seconds,
            fast_mode_applies: fast_applies,
            effective: settings,
            inherited,
            notes,
        }
    }
}
