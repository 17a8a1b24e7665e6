//! Sessions as a picker lists and changes them.

mod patch;
mod row;

pub(super) use patch::patch;
pub(crate) use row::Row;
pub(super) use row::View;
use serde::{Deserialize, Serialize};
use thinkdial::session::{Session, SessionQuery, now};

use super::{Answer, Request, json};

/// The most rows in one answer. `hasMore` says when there are others.
const LONGEST_PAGE: usize = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListParams {
    limit: Option<usize>,
    offset: Option<usize>,
    agent_id: Option<String>,
    search: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct List<'a> {
    ts: u64,
    path: &'a str,
    count: usize,
    total_count: usize,
    has_more: bool,
    defaults: View,
    sessions: Vec<Row>,
}

pub(super) fn list(request: &Request<'_>) -> Answer {
    let (service, ListParams { limit, offset, agent_id, search }) = (request.service, request.params()?);
    let limit = limit.unwrap_or(SessionQuery::default().limit).min(LONGEST_PAGE);
    let query = SessionQuery { limit, offset: offset.unwrap_or(0), agent_id: agent_id.clone(), search };
    let page = service.host.sessions().list(&query)?;
    let new = Session { agent_id, ..Session::default() };
    request.discover(page.sessions.iter().chain([&new]));
    json(List {
        ts: now(),
        path: service.host.sessions().name(),
        count: page.sessions.len(),
        total_count: page.total,
        has_more: query.offset.saturating_add(page.sessions.len()) < page.total,
        defaults: View::of(service, request.caller, &new),
        sessions: page.sessions.into_iter().map(|session| Row::of(service, request.caller, session)).collect(),
    })
}
