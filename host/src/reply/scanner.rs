//! Finds the tags of one family in growing text, each with its place in the Markdown.

use memchr::memchr_iter;

use super::tag::{Family, NoTag, Reader, Tag};
use crate::markdown::{CodeFinder, Input, Place};

/// What quotes directly around a tag make of it, as in `print('</think>')`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quoted {
    Text,
    Tag,
}

#[derive(Debug)]
pub(super) struct Scanner {
    family: Family,
    /// Every tag that starts before this offset has been returned.
    settled: usize,
    /// The `<` at `settled`, while it is in doubt.
    reader: Option<Reader>,
    code: CodeFinder,
}

impl Scanner {
    pub(super) fn new(family: Family) -> Self {
        Scanner { family, settled: 0, reader: None, code: CodeFinder::default() }
    }

    /// Where the text that may still turn into a tag starts.
    pub(super) fn settled(&self) -> usize {
        self.settled
    }

    /// The next tag, in code or not. `None` once the rest has no tag, or only text to come can tell.
    pub(super) fn next(&mut self, input: Input<'_>, quoted: Quoted) -> Option<(Tag, Place)> {
        loop {
            let reader = match &mut self.reader {
                Some(reader) => reader,
                vacant => {
                    let rest = &input.text.as_bytes()[self.settled..];
                    let found = memchr_iter(b'<', rest).find(|&at| self.family.may_follow_bracket(&rest[at + 1..]));
                    self.settled = found.map_or(input.text.len(), |offset| self.settled + offset);
                    vacant.insert(found.map(|_| Reader::new(self.settled))?)
                }
            };
            let is_tag = match reader.read(input.text, self.family) {
                Ok(()) => quoted == Quoted::Tag || !is_quoted(input, &reader.tag)?,
                Err(NoTag::NotYet) if !input.ended => return None,
                Err(_) => false,
            };
            if is_tag {
                let place = self.code.place(input, self.settled)?;
                let tag = self.reader.take()?.tag;
                self.settled = if place == Place::Prose { tag.range.end } else { self.settled + 1 };
                return Some((tag, place));
            }
            self.reader = None;
            self.settled += 1;
        }
    }
}

/// Whether a tag stands between two like quotes, of which the second starts no quotation. `None` if that is yet to come.
fn is_quoted(input: Input<'_>, tag: &Tag) -> Option<bool> {
    let [.., quote @ (b'"' | b'\'')] = input.text.as_bytes()[..tag.range.start] else { return Some(false) };
    let mut after = input.text[tag.range.end..].chars();
    match (after.next(), after.next()) {
        (None, _) => input.ended.then_some(false),
        (Some(first), _) if first != char::from(quote) => Some(false),
        (_, None) => input.ended.then_some(true),
        (_, Some(second)) => Some(!second.is_alphanumeric()),
    }
}
