//! Finds what looks like a directive: a slash, a name and perhaps a word, outside code.

use std::ops::Range;

use thinkdial_plugin_api::is_space;
use wide::u8x32;

use crate::markdown::{CodeFinder, Input, Place};

/// Which directive a name stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Think,
    Verbose,
    Trace,
    Fast,
    Reasoning,
}

const NAMES: [(&str, Kind); 9] = [
    ("t", Kind::Think),
    ("think", Kind::Think),
    ("thinking", Kind::Think),
    ("v", Kind::Verbose),
    ("verbose", Kind::Verbose),
    ("trace", Kind::Trace),
    ("fast", Kind::Fast),
    ("reason", Kind::Reasoning),
    ("reasoning", Kind::Reasoning),
];

/// How many bytes are tested at once, and how many that takes with a neighbour on each side.
const LANES: usize = 32;
const WINDOW: usize = LANES + 2;

pub(super) struct Candidate {
    pub(super) kind: Kind,
    /// The offset of the slash.
    pub(super) start: usize,
    /// The end of the name, or of its colon if it has one.
    pub(super) name_end: usize,
    /// Possibly empty.
    pub(super) word: Range<usize>,
}

/// The candidates of a message, and the text that their offsets refer to: whitespace before a `/name@bot` is dropped.
pub(super) fn find(message: &str) -> (&str, Vec<Candidate>) {
    let trimmed = message.trim_start_matches(is_space);
    let addressed = addressed_to_bot(trimmed);
    let text = if addressed.is_some() { trimmed } else { message };
    let mut candidates = Vec::from_iter(addressed);
    let mut code = CodeFinder::default();
    for_each_leading_slash(text, |start| {
        let candidate = name_at(text, start).and_then(|(kind, end)| with_word(text, kind, start..end));
        // Indentation alone protects nothing: people indent whole messages.
        let is_code = |place| matches!(place, Place::Span | Place::Fenced);
        candidates.extend(
            candidate.filter(|_| start == 0 || !code.place(Input { text, ended: true }, start).is_some_and(is_code)),
        );
    });
    (text, candidates)
}

/// Calls `visit` with the offset of each slash that starts the text, or follows whitespace and may start a name.
fn for_each_leading_slash(text: &str, mut visit: impl FnMut(usize)) {
    if text.starts_with('/') {
        visit(0);
    }
    let mut visit_likely = |start: usize, window: &[u8; WINDOW]| {
        let mut likely = likely_slashes(window);
        while likely != 0 {
            let at = start + 1 + likely.trailing_zeros() as usize;
            if text[..at].ends_with(is_space) {
                visit(at);
            }
            likely &= likely - 1;
        }
    };
    let mut rest = text.as_bytes();
    while let Some(window) = rest.first_chunk() {
        visit_likely(text.len() - rest.len(), window);
        rest = &rest[LANES..];
    }
    let mut padded = [0; WINDOW];
    padded[..rest.len()].copy_from_slice(rest);
    visit_likely(text.len() - rest.len(), &padded);
}

/// A bit for each inner byte of `window` that may be a directive's slash. Paths make slashes too common to stop at each.
#[inline(always)]
fn likely_slashes(window: &[u8; WINDOW]) -> u32 {
    let ([before @ .., _, _], [_, bytes @ .., _], [_, _, after @ ..]) = (*window, *window, *window);
    let (before, all) = (u8x32::from_array(before), u8x32::splat);
    // The last byte of every kind of whitespace is at most a space, or not ASCII. Flipping the top bit joins the two.
    let may_be_space = (before ^ all(0x80)).simd_lt(all(b'!' ^ 0x80));
    let leading = u8x32::from_array(bytes).simd_eq(all(b'/')) & may_be_space;
    if leading.none() {
        return 0;
    }
    let lowercase = u8x32::from_array(after) | all(b'a' - b'A');
    let initials = NAMES.iter().fold(all(0), |any, (name, _)| any | lowercase.simd_eq(all(name.as_bytes()[0])));
    (leading & initials).to_bitmask()
}

/// The directive whose name follows a slash at `start`, and the end of the name.
fn name_at(text: &str, start: usize) -> Option<(Kind, usize)> {
    let rest = text[start..].strip_prefix('/')?;
    let name = &rest[..rest.bytes().take_while(u8::is_ascii_alphabetic).count()];
    let (_, kind) = NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some((*kind, start + 1 + name.len()))
}

/// The `/name@bot` that opens `text`, as group chats write it.
fn addressed_to_bot(text: &str) -> Option<Candidate> {
    let (kind, name_end) = name_at(text, 0)?;
    let bot = text[name_end..].starts_with('@').then_some(name_end + 1)?;
    let end = skip(text, bot, |c| c.is_ascii_alphanumeric() || c == '_');
    with_word(text, kind, 0..end).filter(|_| end > bot)
}

/// Reads the colon and the word after `name`. `None` if the name runs on into something else, as in `/t/foo`.
fn with_word(text: &str, kind: Kind, name: Range<usize>) -> Option<Candidate> {
    if text[name.end..].starts_with(|c| c != ':' && !is_space(c)) {
        return None;
    }
    let word_after = |from| {
        let start = skip(text, from, is_gap);
        start..skip(text, start, is_word)
    };
    let colon = skip(text, name.end, is_gap);
    let name_end = if text[colon..].starts_with(':') { colon + 1 } else { name.end };
    let mut word = word_after(name_end);
    if kind == Kind::Think && text[word.clone()].eq_ignore_ascii_case("extra") {
        let second = word_after(word.end);
        if text[second.clone()].eq_ignore_ascii_case("high") {
            word.end = second.end;
        }
    }
    Some(Candidate { kind, start: name.start, name_end, word })
}

/// The end of the run of such characters that starts at `from`.
fn skip(text: &str, from: usize, is_such: impl Fn(char) -> bool) -> usize {
    text.len() - text[from..].trim_start_matches(is_such).len()
}

fn is_gap(c: char) -> bool {
    is_space(c) && c != '\n' && c != '\r'
}

/// Accented Latin letters count, so that `minério` is not `min`. Other scripts do not, so that they need no space.
fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '\u{c0}'..='\u{24f}')
}
