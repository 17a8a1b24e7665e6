//! Finds `/think`, `/fast`, `/verbose`, `/trace` and `/reasoning` in a message and takes them out.
//!
//! ```
//! use thinkdial::{Level, directive::{self, Action}};
//!
//! let parsed = directive::parse("/think high why is the sky blue?");
//! assert_eq!(parsed.directives.think, Some(Action::Set(Level::High)));
//! assert_eq!(parsed.text, "why is the sky blue?");
//! ```

mod candidate;
mod removal;

use std::borrow::Cow;

use serde::{Serialize, Serializer, ser::SerializeMap};
use thinkdial_plugin_api::{Level, is_space};

use crate::{FastMode, ReasoningVisibility, Setting, TraceLevel, Verbosity};
use candidate::{Candidate, Kind};
use removal::Accepted;

/// The words that drop a stored thinking level or fast mode.
const CLEAR_WORDS: [&str; 6] = ["default", "inherit", "inherited", "clear", "reset", "unpin"];

/// A message, split into its directives and the rest.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Parsed<'a> {
    /// The message without its directives. Every other byte is as it was typed.
    pub text: Cow<'a, str>,
    /// Whether the message had directives and nothing else.
    pub directive_only: bool,
    /// What the directives ask for.
    pub directives: Directives,
}

/// The first occurrence of each directive in a message.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Directives {
    /// `/think`, `/thinking` or `/t`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub think: Option<Action<Level>>,
    /// `/fast`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fast: Option<Action<FastMode>>,
    /// `/verbose` or `/v`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verbose: Option<Action<Verbosity>>,
    /// `/trace`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Action<TraceLevel>>,
    /// `/reasoning` or `/reason`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Action<ReasoningVisibility>>,
}

/// What one directive asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action<T> {
    /// Use this value.
    Set(T),
    /// Go back to the inherited value. Only `/think` and `/fast` have this.
    Clear,
    /// Tell the current value and the options.
    Show,
    /// Tell the current value alone (`/fast status`). Serialised like [`Action::Show`].
    Status,
    /// This word, as typed, is not one of the directive's values.
    Invalid(String),
}

impl<T: Serialize> Serialize for Action<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        match self {
            Action::Set(value) => {
                map.serialize_entry("action", "set").and_then(|()| map.serialize_entry("value", value))
            }
            Action::Clear => map.serialize_entry("action", "clear"),
            Action::Show | Action::Status => map.serialize_entry("action", "show"),
            Action::Invalid(raw) => {
                map.serialize_entry("action", "invalid").and_then(|()| map.serialize_entry("raw", raw))
            }
        }?;
        map.end()
    }
}

/// Splits a message into its directives and the text that is left for the model.
///
/// A leading `/name@bot` is taken to name this bot; do not pass a message that is addressed to another.
pub fn parse(text: &str) -> Parsed<'_> {
    let (body, candidates) = candidate::find(text);
    let closing = closing_run(body, &candidates);
    let mut directives = Directives::default();
    let mut accepted: Vec<Accepted> = Vec::new();
    let mut previous_leads = true;
    for (index, candidate) in candidates.iter().enumerate() {
        let before = &body[accepted.last().map_or(0, |previous| previous.range.end)..candidate.start];
        let words = before.trim_end_matches(is_space);
        let leads_line = before[words.len()..].contains('\n') || (words.is_empty() && previous_leads);
        let found =
            Occurrence { candidate, word: &body[candidate.word.clone()], is_last: index >= closing, leads_line };
        let end = match candidate.kind {
            Kind::Think => found.accept(&mut directives.think),
            Kind::Verbose => found.accept(&mut directives.verbose),
            Kind::Trace => found.accept(&mut directives.trace),
            Kind::Fast => found.accept(&mut directives.fast),
            Kind::Reasoning => found.accept(&mut directives.reasoning),
        };
        if let Some(end) = end {
            accepted.push(Accepted { kind: candidate.kind, range: candidate.start..end });
            previous_leads = leads_line;
        }
    }
    if accepted.is_empty() {
        return Parsed { text: text.into(), directive_only: false, directives };
    }
    let rest = removal::remove(body, accepted);
    let directive_only = rest.chars().all(is_space);
    Parsed { text: if directive_only { "".into() } else { rest }, directive_only, directives }
}

/// The index from which candidates are followed by nothing but whitespace and each other.
fn closing_run(text: &str, candidates: &[Candidate]) -> usize {
    let mut next = text.len();
    let is_followed_by_text = |candidate: &Candidate| {
        let after = candidate.word.end..std::mem::replace(&mut next, candidate.start);
        !text[after].chars().all(is_space)
    };
    candidates.iter().rposition(is_followed_by_text).map_or(0, |index| index + 1)
}

/// A candidate with the facts about its surroundings that decide what it means.
struct Occurrence<'a> {
    candidate: &'a Candidate,
    word: &'a str,
    /// No text follows the word, so it cannot be the start of a sentence.
    is_last: bool,
    /// Only whitespace and directives come before it on its line.
    leads_line: bool,
}

impl Occurrence<'_> {
    /// Fills `slot` unless an earlier occurrence has, and returns where the directive ends. `None` for a mere mention.
    fn accept<T: Setting>(&self, slot: &mut Option<Action<T>>) -> Option<usize> {
        let Candidate { kind, name_end, word, .. } = self.candidate;
        let is = |known: &str| known.eq_ignore_ascii_case(self.word);
        let (action, end) = match T::parse(self.word) {
            Some(value) => (Action::Set(value), word.end),
            None if !self.is_last || word.is_empty() => (self.leads_line.then_some(Action::Show)?, *name_end),
            None if matches!(kind, Kind::Think | Kind::Fast) && CLEAR_WORDS.into_iter().any(is) => {
                (Action::Clear, word.end)
            }
            None if *kind == Kind::Fast && is("status") => (Action::Status, word.end),
            None => (self.leads_line.then(|| Action::Invalid(self.word.to_owned()))?, word.end),
        };
        slot.get_or_insert(action);
        Some(end)
    }
}
