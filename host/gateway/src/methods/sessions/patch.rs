//! `sessions.patch`: an absent field is kept, `null` clears it, and it applies wholly or not at all.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use thinkdial::{
    Level, Setting,
    config::Scope,
    session::{Change, Session, SessionPatch},
};

use super::row::View;
use crate::{
    methods::{Answer, Fault, Request, json, word::Word},
    service::Reason,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Params {
    key: String,
    agent_id: Option<String>,
    #[serde(default)]
    model: Field,
    #[serde(default)]
    thinking_level: Field,
    #[serde(default)]
    fast_mode: Field,
    #[serde(default)]
    verbose_level: Field,
    #[serde(default)]
    trace_level: Field,
    #[serde(default)]
    reasoning_level: Field,
}

/// A field as it was sent, if it was. Unlike an `Option`, it tells `null` from absent.
#[derive(Default)]
struct Field(Option<Box<RawValue>>);

impl<'de> Deserialize<'de> for Field {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::deserialize(deserializer).map(Some).map(Field)
    }
}

impl Field {
    fn change<T>(&self, read: impl FnOnce(&RawValue) -> Result<T, String>) -> Result<Change<T>, Fault> {
        match &self.0 {
            None => Ok(Change::Keep),
            Some(value) if value.get() == "null" => Ok(Change::Clear),
            Some(value) => read(value).map(Change::Set).map_err(Fault::Invalid),
        }
    }

    fn setting<T: Setting>(&self, name: &str, options: &str) -> Result<Change<T>, Fault> {
        self.change(|value| Word::read(value).ok_or_else(|| format!("invalid {name} (use {options})")))
    }
}

#[derive(Serialize)]
struct Patched<'a> {
    ok: bool,
    path: &'a str,
    key: &'a str,
    entry: &'a Session,
    resolved: NextTurn,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct NextTurn {
    thinking_level: Option<Level>,
    #[serde(flatten)]
    view: View,
}

pub(in crate::methods) fn patch(request: &Request<'_>) -> Answer {
    let (service, host, params): (_, _, Params) = (request.service, &request.service.host, request.params()?);
    if [&params.verbose_level, &params.trace_level, &params.reasoning_level].iter().any(|field| field.0.is_some()) {
        request.require(Scope::Admin)?;
    }
    let mut patch = SessionPatch {
        agent_id: params.agent_id.map_or(Change::Keep, Change::Set),
        model: params.model.change(|value| {
            let name: String = serde_json::from_str(value.get()).or(Err("invalid model (use provider/model)"))?;
            name.parse().map_err(|error| format!("invalid model: {error}"))
        })?,
        fast_mode: params.fast_mode.setting("fastMode", r#"true|false|"auto""#)?,
        verbose_level: params.verbose_level.setting("verboseLevel", r#""on"|"off"|"full""#)?,
        trace_level: params.trace_level.setting("traceLevel", r#""on"|"off"|"raw""#)?,
        reasoning_level: params.reasoning_level.setting("reasoningLevel", r#""on"|"off"|"stream""#)?,
        ..SessionPatch::default()
    };
    let after = patch.apply(&params.key, host.sessions().get(&params.key)?);
    request.discover([&after]);
    patch.thinking_level = match params.thinking_level.setting("thinkingLevel", Level::WORDS) {
        Ok(change) => change,
        // The options are those of the model that the session would have, if it would have one.
        Err(fault) => {
            let view = View::of(service, request.caller, &after);
            let of_model = format!("invalid thinkingLevel (use {})", view.thinking_options.join("|"));
            return Err(if view.thinking_levels.is_empty() { fault } else { Fault::Invalid(of_model) });
        }
    };
    let entry = host.patch_session(&params.key, &patch)?;
    service.announce(&params.key, Reason::Patch);
    let view = View::of(service, request.caller, &entry);
    let thinking_level = view.resolved.as_ref().map(|resolved| resolved.effective.thinking.level);
    let path = host.sessions().name();
    json(Patched { ok: true, path, key: &entry.key, entry: &entry, resolved: NextTurn { thinking_level, view } })
}
