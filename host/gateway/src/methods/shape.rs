//! Puts a level into a request or a command line.

use std::{borrow::Cow, collections::BTreeMap};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use thinkdial::{Auth, FastMode, Level, ModelQuery, ReasoningVisibility, Row, ShapeOptions};

use super::{Answer, Request, json, word::Word};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RequestParams<'a> {
    #[serde(borrow)]
    provider: Cow<'a, str>,
    #[serde(borrow)]
    model: Cow<'a, str>,
    agent_id: Option<String>,
    agent_runtime: Option<String>,
    catalog: Option<Vec<Row>>,
    level: Option<Word<Level>>,
    fast: Option<Word<FastMode>>,
    reasoning: Option<Word<ReasoningVisibility>>,
    #[serde(borrow)]
    body: &'a RawValue,
    headers: Option<BTreeMap<String, String>>,
    auth: Option<Auth>,
    base_url: Option<String>,
    #[serde(borrow)]
    model_params: Option<&'a RawValue>,
}

pub(super) fn request(request: &Request<'_>) -> Answer {
    #[derive(Serialize)]
    struct Rest {
        headers: BTreeMap<String, String>,
        level: Option<Level>,
        notes: Vec<String>,
    }
    let params: RequestParams<'_> = request.params()?;
    let model = ModelQuery::new(&params.provider, &params.model)
        .agent(params.agent_id.as_deref())
        .runtime(params.agent_runtime.as_deref())
        .catalog(params.catalog.as_deref());
    let options = ShapeOptions {
        level: params.level.map(|Word(level)| level),
        // A request that is shaped by itself is the first of its run, which `auto` makes fast.
        fast: params.fast.map(|Word(mode)| mode != FastMode::Off),
        reasoning: params.reasoning.map(|Word(visibility)| visibility).unwrap_or_default(),
        headers: &Vec::from_iter(params.headers.unwrap_or_default()),
        auth: params.auth,
        base_url: params.base_url.as_deref(),
        model_params: params.model_params.map(RawValue::get),
    };
    let shaped = request.service.host.shape_request(model, &options, params.body.get())?;
    let rest = json(Rest { headers: shaped.headers.into_iter().collect(), level: shaped.level, notes: shaped.notes })?;
    // Joined as text, because a `RawValue` would check the whole body once more.
    Ok([r#"{"body":"#, &shaped.body, ",", &rest[1..]].concat())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LaunchParams {
    provider: String,
    model: String,
    agent_id: Option<String>,
    agent_runtime: Option<String>,
    catalog: Option<Vec<Row>>,
    level: Option<Word<Level>>,
    args: Option<Vec<String>>,
    env: Option<BTreeMap<String, String>>,
}

pub(super) fn launch(request: &Request<'_>) -> Answer {
    #[derive(Serialize)]
    struct Started {
        args: Vec<String>,
        env: BTreeMap<String, String>,
        notes: Vec<String>,
    }
    let params: LaunchParams = request.params()?;
    let model = ModelQuery::new(&params.provider, &params.model)
        .agent(params.agent_id.as_deref())
        .runtime(params.agent_runtime.as_deref())
        .catalog(params.catalog.as_deref());
    let level = params.level.map(|Word(level)| level);
    let launch = request.service.host.shape_launch(model, level, params.args.unwrap_or_default())?;
    let mut env = params.env.unwrap_or_default();
    for (name, value) in launch.env {
        match value {
            Some(value) => env.insert(name, value),
            None => env.remove(&name),
        };
    }
    json(Started { args: launch.args, env, notes: launch.notes })
}
