//! Decides whether a heartbeat's reply is worth an alert.

use thinkdial_plugin_api::is_space;

use super::Payload;

/// The body of a heartbeat probe, unless `heartbeat.prompt` gives another.
pub const HEARTBEAT_PROMPT: &str = "Follow the heartbeat monitor scratch context when provided. Recurring tasks are \
    automations; create or change their schedules with the automations tool, not heartbeat scratch. Do not infer or \
    repeat old tasks from prior chats. If nothing needs attention, reply NO_REPLY.";

/// Silences a reply that says nothing else.
const SILENCE: &str = "NO_REPLY";
/// Silences a short reply that it starts or ends.
const ACKNOWLEDGEMENT: &str = "HEARTBEAT_OK";
const MAX_ACKNOWLEDGEMENT_CHARS: usize = 300;
const EMPHASIS: [char; 4] = ['*', '_', '~', '`'];

/// A heartbeat's reply that needs attention.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeartbeatAlert {
    /// The alert itself.
    pub message: Payload,
    /// The reasoning that came with it. It goes out first, and only under `heartbeat.includeReasoning`.
    pub reasoning: Vec<Payload>,
}

/// The alert among a heartbeat run's payloads: the last that has content and is not reasoning, unless it says all is well.
///
/// ```
/// use thinkdial::delivery::{Payload, heartbeat_alert};
///
/// assert_eq!(heartbeat_alert(&[Payload::text("NO_REPLY")]), None);
/// let alert = heartbeat_alert(&[Payload::text("The disk is full."), Payload::text("Reasoning: df said so")]).unwrap();
/// assert_eq!(alert.message.text, "The disk is full.");
/// ```
pub fn heartbeat_alert(payloads: &[Payload]) -> Option<HeartbeatAlert> {
    let with_content =
        || payloads.iter().filter(|payload| !payload.media.is_empty() || !payload.text.chars().all(is_space));
    let last = with_content().rfind(|payload| !is_reasoning(payload))?;
    let whole = last.text.trim_matches(is_space);
    let is_silence = whole.trim_matches(|c: char| !c.is_alphanumeric()).eq_ignore_ascii_case(SILENCE);
    let text = if is_silence { "" } else { without_acknowledgements(whole) };
    let is_all_well = text.len() < whole.len() && text.chars().nth(MAX_ACKNOWLEDGEMENT_CHARS).is_none();
    (!is_all_well || !last.media.is_empty()).then(|| HeartbeatAlert {
        message: Payload { text: text.to_owned(), media: last.media.clone(), is_reasoning: false },
        reasoning: with_content().filter(|payload| is_reasoning(payload)).cloned().collect(),
    })
}

fn is_reasoning(payload: &Payload) -> bool {
    let is_quoting = |c| c == '>' || is_space(c);
    let text = payload.text.trim_start_matches(is_quoting);
    let after = |word: &str| text.split_at_checked(word.len()).filter(|(head, _)| head.eq_ignore_ascii_case(word));
    let is_wrapped = |rest: &str| rest.trim_start_matches(['.', '…']).trim_start_matches(is_quoting).starts_with('_');
    payload.is_reasoning || after("Reasoning:").is_some() || after("Thinking").is_some_and(|(_, rest)| is_wrapped(rest))
}

fn without_acknowledgements(mut text: &str) -> &str {
    while let Some(rest) = after_acknowledgement(text) {
        text = rest;
    }
    while let Some(rest) = before_acknowledgement(text) {
        text = rest;
    }
    text
}

fn after_acknowledgement(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(EMPHASIS).strip_prefix(ACKNOWLEDGEMENT)?.trim_start_matches(EMPHASIS);
    let is_word_end = !rest.starts_with(|c: char| c.is_ascii_alphanumeric());
    is_word_end.then(|| rest.trim_start_matches(is_closing_mark).trim_start_matches(is_space))
}

fn before_acknowledgement(text: &str) -> Option<&str> {
    let rest = text.trim_end_matches(|c: char| !c.is_alphanumeric()).strip_suffix(ACKNOWLEDGEMENT)?;
    let rest = rest.trim_end_matches(EMPHASIS);
    (!rest.ends_with(|c: char| c.is_ascii_alphanumeric())).then(|| rest.trim_end_matches(is_space))
}

fn is_closing_mark(c: char) -> bool {
    EMPHASIS.contains(&c) || ".,:;!?…。，：！".contains(c)
}
