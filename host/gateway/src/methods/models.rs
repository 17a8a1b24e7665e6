//! What the host has loaded.

use serde_json::json;

use super::{Answer, Request, json, thinking::ModelParams};

pub(super) fn describe(request: &Request<'_>) -> Answer {
    ModelParams::ask(request, |host, model| host.overview(model))
}

pub(super) fn plugins(request: &Request<'_>) -> Answer {
    json(json!({ "plugins": request.host.plugins() }))
}
