//! Questions about one model's levels and defaults.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use thinkdial::{
    Host, Level, ModelQuery, Row,
    config::{Config, Scope},
};

use super::{Answer, Fault, Request, json};

/// A model, and the circumstances in which it is asked about.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ModelParams<'a> {
    #[serde(borrow)]
    provider: Cow<'a, str>,
    #[serde(borrow)]
    model: Cow<'a, str>,
    agent_id: Option<String>,
    agent_runtime: Option<String>,
    catalog: Option<Vec<Row>>,
    /// Stands in for the loaded configuration.
    #[serde(borrow)]
    config: Option<&'a RawValue>,
}

impl ModelParams<'_> {
    /// Answers with what `ask` finds out about the model that the request names.
    pub(super) fn ask<T: Serialize>(
        request: &Request<'_>,
        ask: impl FnOnce(&Host, ModelQuery<'_>) -> thinkdial::Result<T>,
    ) -> Answer {
        let (host, params): (_, ModelParams<'_>) = (&request.service.host, request.params()?);
        if params.config.is_some() {
            // A configuration can read the server's environment variables.
            request.require(Scope::Admin)?;
        }
        let config = params.config.map(|text| Config::parse(text.get())).transpose().map_err(Fault::from)?;
        let stand_in = config.map(|config| host.with_config(config));
        let query = ModelQuery::new(&params.provider, &params.model)
            .agent(params.agent_id.as_deref())
            .runtime(params.agent_runtime.as_deref())
            .catalog(params.catalog.as_deref());
        json(ask(stand_in.as_ref().unwrap_or(host), query)?)
    }
}

pub(super) fn normalize(request: &Request<'_>) -> Answer {
    #[derive(Deserialize)]
    struct Params {
        value: Option<String>,
    }
    #[derive(Serialize)]
    struct Normalized {
        level: Option<Level>,
    }
    let Params { value } = request.params()?;
    json(Normalized { level: value.and_then(|word| request.service.host.normalize_thinking_level(&word)) })
}

pub(super) fn policy(request: &Request<'_>) -> Answer {
    ModelParams::ask(request, |host, model| host.resolve_thinking_policy(model))
}

pub(super) fn default(request: &Request<'_>) -> Answer {
    ModelParams::ask(request, |host, model| host.default_thinking(model))
}

pub(super) fn fast_default(request: &Request<'_>) -> Answer {
    ModelParams::ask(request, |host, model| host.default_fast(model))
}
