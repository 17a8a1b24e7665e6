//! Takes directives out of a message, each with its line or with one blank.

use std::{borrow::Cow, ops::Range};

use thinkdial_plugin_api::is_space;

use super::candidate::Kind;

const BLANKS: [char; 2] = [' ', '\t'];

/// A directive that counts, and where it stands.
pub(super) struct Accepted {
    pub(super) kind: Kind,
    pub(super) range: Range<usize>,
}

/// The order matters, because which blank goes with a directive depends on the neighbours that it still has.
pub(super) fn remove(text: &str, mut accepted: Vec<Accepted>) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for kind in [Kind::Think, Kind::Verbose, Kind::Trace, Kind::Fast, Kind::Reasoning] {
        if accepted.iter().any(|directive| directive.kind == kind) {
            text = match text {
                Cow::Borrowed(text) => remove_kind(text, kind, &mut accepted),
                Cow::Owned(text) => remove_kind(&text, kind, &mut accepted).into_owned().into(),
            };
        }
    }
    text
}

/// Removes the directives of one kind from `text` and from `accepted`, and moves the others' ranges to match.
fn remove_kind<'a>(text: &'a str, kind: Kind, accepted: &mut Vec<Accepted>) -> Cow<'a, str> {
    let mut kept = Cow::Borrowed("");
    let mut from = 0;
    accepted.retain_mut(|directive| {
        let Range { start, end } = directive.range;
        if directive.kind != kind {
            let removed = from - kept.len();
            directive.range = start - removed..end - removed;
            return true;
        }
        append(&mut kept, &text[from..start]);
        let (before, after) = padding(&kept, &text[end..]);
        match &mut kept {
            Cow::Borrowed(kept) => *kept = &kept[..kept.len() - before],
            Cow::Owned(kept) => kept.truncate(kept.len() - before),
        }
        from = end + after;
        false
    });
    append(&mut kept, &text[from..]);
    kept
}

/// Copies only when there are two pieces to join.
fn append<'a>(kept: &mut Cow<'a, str>, piece: &'a str) {
    if kept.is_empty() {
        *kept = piece.into();
    } else if !piece.is_empty() {
        kept.to_mut().push_str(piece);
    }
}

/// How many bytes before and after a directive go with it.
fn padding(before: &str, after: &str) -> (usize, usize) {
    let is_line_start = |text: &str| text.is_empty() || text.ends_with('\n');
    let rest = after.trim_start_matches(BLANKS);
    let next_line = rest.strip_prefix('\n').or(rest.strip_prefix("\r\n")).or(rest.is_empty().then_some(rest));
    if let Some(next_line) = next_line {
        let earlier = before.trim_end_matches(BLANKS);
        if is_line_start(earlier) {
            return (before.len() - earlier.len(), after.len() - next_line.len());
        }
    }
    if after.starts_with(BLANKS) {
        return (0, 1);
    }
    let ends_sentence = next_line.is_some() && !is_line_start(before.trim_end_matches(|c| c != '\n' && is_space(c)));
    (usize::from(ends_sentence && before.ends_with(BLANKS)), 0)
}
