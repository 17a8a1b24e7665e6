//! The two parsers: a user's message, and a model's reply.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use thinkdial::{
    directive, limits,
    reply::{self, FilterOptions, Filtered, ReplyEvent, ReplyStream, StopReason, Tags},
};

use super::{Answer, Fault, Request, json};

/// A string that is copied only if it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

pub(super) fn parse(request: &Request<'_>) -> Answer {
    #[derive(Deserialize)]
    struct Params<'a> {
        #[serde(borrow)]
        text: Text<'a>,
    }
    let Params { text: Text(text) } = request.params()?;
    limits::MESSAGE.check(text.len())?;
    json(directive::parse(&text))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FilterParams<'a> {
    #[serde(borrow)]
    text: Option<Text<'a>>,
    #[serde(borrow)]
    chunks: Option<Vec<Text<'a>>>,
    stop_reason: Option<StopReason>,
    starts_in_reasoning: Option<bool>,
    asked_to_think: Option<bool>,
}

#[derive(Serialize)]
struct Split<'a> {
    #[serde(flatten)]
    reply: &'a Filtered,
    /// What to show in place of the answer, if the reply was all reasoning.
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    events: Option<Vec<ReplyEvent>>,
}

pub(super) fn filter(request: &Request<'_>) -> Answer {
    let params: FilterParams<'_> = request.params()?;
    let stop = params.stop_reason.unwrap_or_default();
    let options = FilterOptions {
        tags: if params.starts_in_reasoning == Some(true) { Tags::OpenedByTemplate } else { Tags::Parsed },
        asked_to_think: params.asked_to_think == Some(true),
        ..FilterOptions::default()
    };
    let (events, reply) = match (params.text, params.chunks) {
        (Some(Text(text)), None) => {
            limits::MESSAGE.check(text.len())?;
            (None, reply::filter(&text, options, stop))
        }
        (None, Some(chunks)) => {
            limits::MESSAGE.check(chunks.iter().map(|Text(chunk)| chunk.len()).sum())?;
            let mut stream = ReplyStream::new(options);
            let mut events: Vec<_> = chunks.iter().flat_map(|Text(chunk)| stream.push(chunk)).collect();
            let (last_events, reply) = stream.finish(stop);
            events.extend(last_events);
            (Some(events), reply)
        }
        _ => return Err(Fault::Invalid("invalid params: give either text or chunks".into())),
    };
    json(Split { reply: &reply, notice: reply.reasoning_only_notice(stop), events })
}
