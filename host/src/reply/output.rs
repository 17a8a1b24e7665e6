//! The answer and the reasoning, as they grow.

use std::mem;

use thinkdial_plugin_api::is_space;

use super::Filtered;
use crate::markdown::is_code_indent;

/// What stands between two blocks of reasoning.
pub(super) const SEPARATOR: &str = "\n\n";

#[derive(Debug, Default)]
pub(super) struct Output {
    pub(super) answer: Trimmed,
    pub(super) reasoning: Trimmed,
    /// How often the answer has been taken back.
    pub(super) retractions: usize,
}

impl Output {
    /// The answer so far has turned out to be reasoning.
    pub(super) fn retract(&mut self) {
        self.reasoning.push(self.answer.as_str());
        self.reasoning.end_section();
        self.answer.truncate(0);
        self.retractions += 1;
    }
}

impl From<Output> for Filtered {
    fn from(output: Output) -> Self {
        Filtered { text: output.answer.into(), reasoning: output.reasoning.into() }
    }
}

/// Sections of text, each trimmed at both ends. Whitespace waits until words follow it, so the result only ever grows.
#[derive(Debug, Default)]
pub(super) struct Trimmed {
    text: String,
    /// The end of the last word.
    end: usize,
    section_has_words: bool,
}

impl Trimmed {
    pub(super) fn as_str(&self) -> &str {
        &self.text[..self.end]
    }

    pub(super) fn reserve(&mut self, bytes: usize) {
        self.text.reserve(bytes);
    }

    /// Adds to the current section, and returns whether `piece` was more than whitespace.
    pub(super) fn push(&mut self, mut piece: &str) -> bool {
        let trailing = piece.len() - piece.trim_end_matches(is_space).len();
        let has_words = trailing < piece.len();
        if has_words && !mem::replace(&mut self.section_has_words, true) {
            let words = piece.trim_start_matches(is_space);
            self.text.push_str(&piece[..piece.len() - words.len()]);
            self.trim_section_start();
            piece = words;
        }
        self.text.push_str(piece);
        if has_words {
            self.end = self.text.len() - trailing;
        }
        has_words
    }

    /// Drops the whitespace before a section's first word, unless it makes that line indented code.
    fn trim_section_start(&mut self) {
        let line = self.text[self.end..].rsplit(['\n', '\r']).next().unwrap_or_default();
        let indent = if is_code_indent(line) { line.to_owned() } else { String::new() };
        self.text.truncate(self.end);
        if self.end > 0 {
            self.text.push_str(SEPARATOR);
        }
        self.text.push_str(&indent);
    }

    pub(super) fn end_section(&mut self) {
        self.truncate(self.end);
    }

    /// Goes back to the end of an earlier section.
    pub(super) fn truncate(&mut self, len: usize) {
        self.text.truncate(len);
        (self.end, self.section_has_words) = (len, false);
    }
}

impl From<Trimmed> for String {
    fn from(mut trimmed: Trimmed) -> Self {
        trimmed.end_section();
        trimmed.text
    }
}
