//! What the host has loaded.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;
use thinkdial::{Error, Level, ModelRef, Offer, config::Scope, session::Session};

use super::{Answer, Request, json, thinking::ModelParams};
use crate::service::{Service, executor};

pub(super) fn describe(request: &Request<'_>) -> Answer {
    ModelParams::ask(request, |host, model| host.overview(model))
}

pub(super) fn plugins(request: &Request<'_>) -> Answer {
    json(json!({ "plugins": request.service.host.plugins() }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListParams {
    agent_id: Option<String>,
    /// Whether to ask the providers' servers which models they have.
    #[serde(default)]
    discover: bool,
}

#[derive(Serialize)]
struct List {
    models: Vec<Model>,
    levels: [Level; Level::ALL.len()],
    providers: Vec<Provider>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Model {
    id: String,
    name: String,
    provider: String,
    thinking_levels: Vec<Offer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_default: Option<Level>,
    available: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    unavailable_reason: Option<String>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Provider {
    id: String,
    available: bool,
    key_variables: Vec<String>,
}

pub(super) fn list(request: &Request<'_>) -> Answer {
    let (service, ListParams { agent_id, discover }) = (request.service, request.params()?);
    let (host, config) = (&service.host, service.host.config());
    if let Some(id) = agent_id.as_deref().filter(|id| !config.has_agent(id)) {
        return Err(Error::UnknownAgent(id.chars().take(100).collect()).into());
    }
    let mut names = BTreeSet::new();
    if discover {
        request.require(Scope::Write)?;
        names.extend(served_models(service));
    }
    let agent = config.agent(agent_id.as_deref());
    names.extend(host.models().into_iter().chain(agent.model().into_iter().chain(agent.fallbacks()).cloned()));

    let mut providers = BTreeMap::<String, Provider>::new();
    // Working out a refusal is slow, and a provider without an address or a key refuses all its models alike.
    let mut unready = HashMap::<(String, String), Error>::new();
    let describe = |name: ModelRef| {
        let session = Session { agent_id: agent_id.clone(), model: Some(name.clone()), ..Session::default() };
        let controls = host.controls(&session);
        let readiness = controls.as_ref().map_err(Error::clone).and_then(|controls| {
            let route = (name.provider.clone(), controls.runtime.clone());
            unready.get(&route).cloned().map_or(Ok(()), Err)?;
            service.runtime().readiness(&name).inspect_err(|error| match error {
                Error::UnknownProvider { .. } if config.provider(&name.provider).is_some() => {}
                Error::UnknownProvider { .. } | Error::MissingKey { .. } => drop(unready.insert(route, error.clone())),
                _ => {}
            })
        });
        let provider = providers.entry(name.provider.clone()).or_default();
        provider.available |= readiness.is_ok();
        if let Err(Error::MissingKey { variables, .. }) = &readiness {
            provider.key_variables.clone_from(variables);
        }
        Model {
            id: name.model.clone(),
            name: name.model,
            provider: name.provider,
            thinking_levels: controls.iter().flat_map(|controls| controls.policy.levels()).collect(),
            thinking_default: controls.ok().map(|controls| controls.inherited.thinking.level),
            available: readiness.is_ok(),
            unavailable_reason: readiness.err().map(|error| service.word_obstacle(request.caller, &error)),
        }
    };
    let models = names.into_iter().map(describe).collect();
    let providers = providers.into_iter().map(|(id, provider)| Provider { id, ..provider }).collect();
    json(List { models, levels: Level::ALL, providers })
}

/// The models that the providers' servers have now. A server that cannot be asked has none.
fn served_models(service: &Service) -> Vec<ModelRef> {
    let config = service.host.config();
    // A plugin's further ids are other names for the first.
    let owned = service.host.plugins().into_iter().filter_map(|plugin| plugin.providers.into_iter().next());
    let providers: BTreeSet<_> = owned.chain(config.providers().map(|provider| provider.id.clone())).collect();
    let lists = executor().block_on(join_all(providers.iter().map(|id| service.runtime().served_models(id))));
    let models: Vec<_> = lists.into_iter().flatten().flatten().collect();
    service.discover(models.clone());
    models
}
