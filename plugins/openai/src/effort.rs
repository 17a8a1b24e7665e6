//! The effort that a request gets, and what may stand beside it.

use thinkdial_plugin_api::{
    Dialect, Edits,
    Level::{self, *},
    Request,
    vendor::{
        Ladder, Version,
        chat::{self, Format},
        lists_efforts, note_unsent, responses,
    },
};

use crate::{CODEX, OWN_HOSTS, family::Family, update};

pub(crate) fn shape_chat(request: &Request<'_>, family: &Family) -> Edits {
    let mut edits = Edits::new();
    let effort = level(request).map(|level| {
        let has_functions = || request.body.each::<&str>("/tools/*/type").any(|kind| kind == "function");
        if family.version < Version(5, 4) || !has_functions() {
            return choose(request, family, level, &mut edits);
        }
        // From 5.6 the default is to think, so the clash has to be avoided in so many words.
        let none = (family.version >= Version(5, 6)).then(|| choose(request, family, Off, &mut edits)).flatten();
        if level != Off {
            edits.note(
                "Chat Completions refuses an effort beside function tools, so the level is not sent. Use Responses.",
            );
        }
        none
    });
    drop_sampling(request, family, effort.unwrap_or_else(|| request.body.get("/reasoning_effort")), &mut edits);
    chat::shape(request, edits, |_, edits| Format::OpenAi.write(None, effort.flatten(), edits))
}

pub(crate) fn shape_responses(request: &Request<'_>, family: &Family) -> Edits {
    let mut edits = Edits::new();
    let effort = level(request).map(|level| {
        let level = match level {
            Minimal if searches_the_web(request) => {
                edits.note("Web search needs at least low effort, so low is sent.");
                Low
            }
            // Codex runs ultra itself, and picks this effort for it.
            Max if request.requested == Some(Ultra) && request.model.runtime == Some(CODEX) && family.is_astra() => {
                XHigh
            }
            _ => level,
        };
        choose(request, family, level, &mut edits)
    });
    drop_sampling(request, family, effort.unwrap_or_else(|| request.body.get(responses::EFFORT)), &mut edits);
    responses::shape(request, edits, |_, edits| {
        let effort = effort.flatten();
        let first = effort.and_then(|effort| update::in_place(request, family, effort, edits));
        responses::write(request, first.or(effort), edits);
    })
}

/// The level that is to become an effort.
fn level(request: &Request<'_>) -> Option<Level> {
    request.level.filter(|_| request.model.facts.reasoning() != Some(false))
}

fn choose<'a>(request: &Request<'a>, family: &Family, level: Level, edits: &mut Edits) -> Option<&'a str> {
    let ladder = match request.dialect {
        _ if lists_efforts(request.model.facts) => Ladder::ANY,
        Some(Dialect::OPENAI_COMPLETIONS) => family.ladder.without(Max),
        Some(Dialect::OPENAI_RESPONSES) if level != Off || request.goes_to(&OWN_HOSTS) => family.ladder,
        _ => family.ladder.without(Off),
    };
    let effort = ladder.effort(request.model.facts, level, edits);
    if effort.is_none() {
        note_unsent(level, edits);
    }
    effort
}

fn searches_the_web(request: &Request<'_>) -> bool {
    request.body.each::<&str>("/tools/*/type").any(|kind| kind.starts_with("web_search"))
        || request.body.each::<&str>("/tools/*/name").any(|name| name == "web_search")
}

/// A model that reasons takes custom sampling only at the effort `none`, and from 5.6 not even then.
fn drop_sampling(request: &Request<'_>, family: &Family, effort: Option<&str>, edits: &mut Edits) {
    let reasons = request.model.facts.reasoning().unwrap_or(effort.is_some() || family.version >= Version(5, 0));
    let idle = match effort {
        Some(effort) => Ladder::rung(effort) == Some(Off),
        // Left to themselves, these versions do not think.
        None => request.level.is_none() && family.ladder.has(Off) && family.version < Version(5, 5),
    };
    if reasons && (!idle || family.version >= Version(5, 6)) {
        for field in ["/temperature", "/top_p"] {
            edits.remove(field).because("the model takes no custom sampling at this effort");
        }
        for field in ["/logprobs", "/top_logprobs"] {
            edits.remove(field).because("the model reports no log probabilities at this effort");
        }
    }
}
