//! Talking to a model. What comes of a message arrives as events.

mod history;

use std::{num::NonZeroU64, time::Duration};

pub(super) use history::history;
use serde::Deserialize;
use serde_json::json;
use thinkdial::{FastMode, Level, Setting, limits, session};

use super::{Answer, Fault, Request, json, word::Word};
use crate::chat::{self, Order};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SendParams {
    session_key: String,
    message: String,
    idempotency_key: String,
    agent_id: Option<String>,
    thinking: Option<String>,
    fast_mode: Option<Word<FastMode>>,
    fast_auto_on_seconds: Option<NonZeroU64>,
    timeout_ms: Option<u64>,
}

pub(super) fn send(request: &Request<'_>) -> Answer {
    let params: SendParams = request.params()?;
    session::check_key(&params.session_key)?;
    limits::MESSAGE.check(params.message.len())?;
    if params.message.trim().is_empty() {
        return Err(Fault::Invalid("invalid message: it is empty; write something".into()));
    }
    if !(1..=limits::NAME.bytes).contains(&params.idempotency_key.len()) {
        return Err(Fault::Invalid(format!("invalid idempotencyKey: use 1 to {} bytes", limits::NAME.bytes)));
    }
    let level = |word: String| {
        let unknown = || Fault::Invalid(format!("invalid thinking (use {})", Level::WORDS));
        Level::normalize(&word).ok_or_else(unknown)
    };
    let order = Order {
        run_id: params.idempotency_key.clone(),
        caller: request.caller,
        timeout: params.timeout_ms.filter(|&millis| millis > 0).map(Duration::from_millis),
        request: thinkdial_runtime::Request {
            sender: request.caller.sender(),
            agent_id: params.agent_id,
            thinking: params.thinking.filter(|word| !word.trim().is_empty()).map(level).transpose()?,
            fast: params.fast_mode.map(|Word(mode)| mode),
            fast_auto_on_seconds: params.fast_auto_on_seconds.map(NonZeroU64::get),
            ..thinkdial_runtime::Request::new(params.session_key, params.message)
        },
    };
    let status = chat::start(request.service, order)?;
    json(json!({ "runId": params.idempotency_key, "status": status }))
}

pub(super) fn abort(request: &Request<'_>) -> Answer {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Params {
        session_key: String,
        run_id: Option<String>,
    }
    let Params { session_key, run_id } = request.params()?;
    let run_ids = request.service.runs.abort(&session_key, run_id.as_deref());
    json(json!({ "ok": true, "aborted": !run_ids.is_empty(), "runIds": run_ids }))
}
