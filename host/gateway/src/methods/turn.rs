//! A turn for a caller that talks to the model itself.

use serde::{Deserialize, Serialize};
use thinkdial::{ModelRef, Settings, TurnRequest, reply::Tags};

use super::{Answer, Caller, Fault, Request, json};
use crate::service::Reason;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    session_key: String,
    text: String,
    provider: Option<String>,
    model: Option<String>,
    agent_id: Option<String>,
    agent_runtime: Option<String>,
    sender: Option<String>,
    /// The names of the tools that the caller will offer, which ultra's guidance depends on.
    tools: Option<Vec<String>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Prepared<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    reply: Option<String>,
    is_error: bool,
    #[serde(flatten)]
    call: Option<FirstCall>,
    provider: &'a str,
    model: &'a str,
    #[serde(flatten)]
    settings: Settings,
    notes: &'a [String],
}

/// What to send to the model, and what `reply.filter` needs to read its reply.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FirstCall {
    prompt: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    guidance: Option<String>,
    asked_to_think: bool,
    starts_in_reasoning: bool,
}

pub(super) fn prepare(request: &Request<'_>) -> Answer {
    let params: Params = request.params()?;
    let sender = match (request.caller, &params.sender) {
        (Caller::Owner, Some(sender)) => sender.parse().map_err(Fault::Invalid)?,
        (caller, _) => caller.sender(),
    };
    let model = match (&params.provider, &params.model) {
        (Some(provider), Some(model)) => Some(ModelRef::new(provider, model)),
        (None, None) => None,
        _ => return Err(Fault::Invalid("invalid params: give both provider and model, or neither".into())),
    };
    let turn = request.service.host.prepare_turn(&TurnRequest {
        sender,
        model: model.as_ref(),
        agent_id: params.agent_id.as_deref(),
        agent_runtime: params.agent_runtime.as_deref(),
        ..TurnRequest::new(&params.session_key, &params.text)
    })?;
    if turn.stored.is_some() {
        request.service.announce(&params.session_key, Reason::Directive);
    }
    let run = &turn.run;
    let first_call = |prompt| {
        run.call(&run.model).map(|call| FirstCall {
            prompt,
            guidance: call.guidance(params.tools.iter().flatten().map(String::as_str)),
            asked_to_think: call.filter.asked_to_think,
            starts_in_reasoning: call.filter.tags == Tags::OpenedByTemplate,
        })
    };
    json(Prepared {
        reply: turn.reply,
        is_error: turn.is_error,
        call: turn.prompt.map(first_call).transpose()?,
        provider: &run.model.provider,
        model: &run.model.model,
        settings: run.settings,
        notes: &run.notes,
    })
}
