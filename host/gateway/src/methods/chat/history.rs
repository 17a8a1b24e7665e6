//! `chat.history`: a page of a transcript, with the session's controls.

use serde::{Deserialize, Serialize};
use serde_json::{
    Value,
    value::{RawValue, to_raw_value},
};
use thinkdial::{
    FastMode, Level, Verbosity, limits,
    session::{Page, Session},
};
use thinkdial_runtime::transcript::Message as Entry;

use crate::{
    chat::Message,
    methods::{
        Answer, Fault, Request, json,
        sessions::{Row, View},
    },
    service::executor,
};

const USUAL_PAGE: usize = 200;
const LONGEST_PAGE: usize = 1000;
/// A page is cut short at this size, to fit the frames that clients take.
const PAGE_BYTES: usize = limits::FRAME.bytes - (1 << 20);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    session_key: String,
    agent_id: Option<String>,
    limit: Option<usize>,
    offset: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct History<'a> {
    session_key: &'a str,
    session_id: String,
    messages: Vec<Box<RawValue>>,
    has_more: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    thinking_level: Option<Level>,
    fast_mode: Option<Value>,
    verbose_level: Option<Verbosity>,
    session_info: Row,
    defaults: View,
}

pub(in crate::methods) fn history(request: &Request<'_>) -> Answer {
    let (service, caller, params): (_, _, Params) = (request.service, request.caller, request.params()?);
    let (limit, offset) = (params.limit.unwrap_or(USUAL_PAGE), params.offset.unwrap_or(0));
    if !(1..=LONGEST_PAGE).contains(&limit) {
        return Err(Fault::Invalid(format!("invalid limit: use 1 to {LONGEST_PAGE}")));
    }
    let mut session = service.session(&params.session_key)?;
    session.agent_id = session.agent_id.or(params.agent_id);
    request.discover([&session]);
    // Taken before the transcript, so that a run which ends in between is missing from neither.
    let session_info = Row::of(service, caller, session.clone());

    // One more than was asked for shows whether there are more.
    let reading = service.runtime().history(&session.key, Page { limit: limit + 1, offset }, caller.sender());
    let mut entries = executor().block_on(reading)?;
    let (mut newest_first, mut bytes) = (Vec::new(), 0);
    for entry in entries.iter_mut().rev().take(limit) {
        let messages = messages_of(request, entry);
        bytes += messages.iter().map(|message| message.get().len()).sum::<usize>();
        if bytes > PAGE_BYTES && !newest_first.is_empty() {
            break;
        }
        newest_first.push(messages);
    }
    let has_more = newest_first.len() < entries.len();
    let effective = session_info.effective();
    json(History {
        session_key: &params.session_key,
        has_more,
        next_offset: has_more.then(|| offset.saturating_add(newest_first.len())),
        messages: newest_first.into_iter().rev().flatten().collect(),
        thinking_level: session.thinking_level.or(effective.map(|settings| settings.thinking.level)),
        fast_mode: session.fast_mode.or(effective.map(|settings| settings.fast.mode)).map(FastMode::to_json),
        verbose_level: session.verbose_level.or(effective.map(|settings| settings.verbose)),
        session_info,
        defaults: View::of(service, caller, &Session { agent_id: Some(session.agent()), ..Session::default() }),
        session_id: session.session_id,
    })
}

fn messages_of(request: &Request<'_>, entry: &mut Entry) -> Vec<Box<RawValue>> {
    let messages = match entry {
        Entry::User(said) => vec![Message::user(said)],
        Entry::Assistant(reply) => {
            reply.problem = reply.problem.take().map(|problem| request.service.word_for(request.caller, &problem));
            Message::of_reply(reply).collect()
        }
        Entry::NewConversation => vec![Message::notice("New conversation started.", None)],
    };
    messages.iter().map(|message| to_raw_value(message).expect("a message has only string keys")).collect()
}
