//! The first stage: deletes `<final>` tags and keeps the text around them.

use super::{
    scanner::{Quoted, Scanner},
    tag::{Family, Role},
};
use crate::markdown::{Input, Place};

/// Where a tag was, in the text with tags and in the text without.
#[derive(Clone, Copy, Debug)]
struct Deletion {
    raw_end: usize,
    kept_at: usize,
}

#[derive(Debug)]
pub(super) struct Finals {
    scanner: Scanner,
    deletions: Vec<Deletion>,
    /// The text without its tags. Most replies have none, and are not copied.
    kept: String,
    /// Where in the kept text the latest opener was.
    pub(super) last_opener: Option<usize>,
}

impl Finals {
    pub(super) fn new() -> Self {
        Finals { scanner: Scanner::new(Family::Final), deletions: Vec::new(), kept: String::new(), last_opener: None }
    }

    /// Reads whatever is new in `raw`.
    pub(super) fn advance(&mut self, raw: Input<'_>) {
        while let Some((tag, place)) = self.scanner.next(raw, Quoted::Text) {
            if place == Place::Prose {
                self.keep(&raw.text[..tag.range.start]);
                self.deletions.push(Deletion { raw_end: tag.range.end, kept_at: self.kept.len() });
                if tag.role == Role::Opener {
                    self.last_opener = Some(self.kept.len());
                }
            }
        }
        if !self.deletions.is_empty() {
            self.keep(&raw.text[..self.scanner.settled()]);
        }
    }

    fn keep(&mut self, raw: &str) {
        self.kept.push_str(&raw[raw_offset(self.deletions.last(), self.kept.len())..]);
    }

    /// The text without its tags, as far as it is certain.
    pub(super) fn text<'a>(&'a self, raw: &'a str) -> &'a str {
        if self.deletions.is_empty() { &raw[..self.scanner.settled()] } else { &self.kept }
    }

    /// The offset in the raw text of an offset in the kept text.
    pub(super) fn raw_offset(&self, kept: usize) -> usize {
        raw_offset(self.deletions.iter().rfind(|deletion| deletion.kept_at <= kept), kept)
    }
}

fn raw_offset(previous: Option<&Deletion>, kept: usize) -> usize {
    previous.map_or(kept, |deletion| deletion.raw_end + (kept - deletion.kept_at))
}
