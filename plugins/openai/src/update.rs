//! A change of effort as a `configuration_update` input item, which keeps the prompt cache valid.

use thinkdial_plugin_api::{
    Body, Edits, Request, json,
    vendor::{Version, param, responses},
};

use crate::family::Family;

const UPDATE: &str = "configuration_update";

/// Sends the effort as an item if `params.keepCachedEffort` asks for that, or if an earlier item would overrule the
/// top-level field. Then it returns the conversation's first effort, which that field has to keep.
pub(crate) fn in_place<'a>(request: &Request<'a>, family: &Family, effort: &str, edits: &mut Edits) -> Option<&'a str> {
    if family.version < Version(6, 0) {
        return None;
    }
    let body = request.body;
    let first = body.get(responses::EFFORT);
    let latest = body.each::<&str>("/input/*/reasoning/effort").last();
    if latest.is_none() && !(first.is_some() && param(request, "keepCachedEffort") == Some(true) && takes_one(body)) {
        return None;
    }
    // When the server holds the history, an earlier update may be in force unseen.
    let stored = body.has("/previous_response_id") || body.has("/conversation");
    if latest.or(first.filter(|_| !stored)) != Some(effort) {
        write(body, effort, edits);
        edits.note(format!("The effort {effort} travels as a {UPDATE} item. Keep that item in the history."));
    }
    first
}

fn takes_one(body: Body<'_>) -> bool {
    let rewrites_history = body.get("/truncation") == Some("auto") || body.has("/context_management");
    !rewrites_history && body.get("/reasoning/mode") != Some("pro") && body.has("/input/-1")
}

/// The item goes before the user's last message. Two in a row are refused, so one that is there already is changed.
fn write(body: Body<'_>, effort: &str, edits: &mut Edits) {
    let ends_with_user = body.get("/input/-1/role") == Some("user");
    let before = body.count("/input/*").checked_sub(1 + usize::from(ends_with_user));
    match before.filter(|at| body.get(&format!("/input/{at}/type")) == Some(UPDATE)) {
        Some(at) => edits.set(format!("/input/{at}/reasoning/effort"), effort),
        None => {
            let place = if ends_with_user { "/input/-1" } else { "/input/-" };
            edits.insert(place, json!({"type": UPDATE, "reasoning": {"effort": effort}}))
        }
    };
}
