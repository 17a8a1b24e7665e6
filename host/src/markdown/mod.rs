//! Finds code in Markdown, as CommonMark with GFM tables has it and with no HTML.
//!
//! A Markdown library wants a finished document. This finder takes text that is still growing, reads only as far as a
//! question needs, and says so when the answer depends on text to come. It does not read links, so a backtick in a
//! link's address or title counts like any other.

mod blocks;
mod spans;

use memchr::{memchr2, memchr3, memmem};

use blocks::{Blocks, Line};
use spans::{Pipes, Spans};

/// What a position in a text is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Prose,
    Span,
    Fenced,
    Indented,
}

/// The text that has arrived so far.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub(crate) text: &'a str,
    /// Whether that is all of it.
    pub(crate) ended: bool,
}

/// Answers questions about one text, in time linear in its length however it arrives.
#[derive(Debug, Default)]
pub(crate) struct CodeFinder {
    /// Nothing before this offset can start code.
    plain: usize,
    /// Whether something at that offset can.
    may_have_code: bool,
    blocks: Blocks,
    spans: Spans,
    /// The latest line whose kind is known, where it starts, and where its containers' markers end.
    line: Line,
    line_start: usize,
    content_start: usize,
    paragraph_start: usize,
    stage: Stage,
    /// Everything before this offset is accounted for.
    read: usize,
    /// How far the search for the end of the current stage has come.
    searched: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Stage {
    /// In the markers that tell what kind of line this is.
    #[default]
    Markers,
    /// After three backticks, which are a fence only if the line has no more.
    Backticks,
    /// In a line of known kind.
    Content,
}

impl CodeFinder {
    /// What the character at `at` is part of, or `None` while that depends on text to come.
    ///
    /// From one call to the next the text may only grow, and `at` may not go back.
    pub(crate) fn place(&mut self, input: Input<'_>, at: usize) -> Option<Place> {
        let bytes = input.text.as_bytes();
        if self.is_plain_before(bytes, at) {
            return Some(Place::Prose);
        }
        loop {
            if let Some(place) = self.known(at) {
                return Some(place);
            }
            match self.stage {
                Stage::Content => self.read_content(bytes, input.ended)?,
                _ => self.read_markers(bytes, input.ended)?,
            }
        }
    }

    /// Most texts have no code at all, and two vector searches show that.
    fn is_plain_before(&mut self, bytes: &[u8], at: usize) -> bool {
        const INDENT: &[u8] = b"    ";
        if self.plain <= at && !self.may_have_code {
            let from = self.plain.saturating_sub(INDENT.len());
            let new = &bytes[from..];
            let marker = memchr3(b'`', b'~', b'\t', new).unwrap_or(new.len());
            self.plain = from + memmem::find(&new[..marker], INDENT).unwrap_or(marker);
            self.may_have_code = self.plain < bytes.len();
        }
        at < self.plain
    }

    fn known(&mut self, at: usize) -> Option<Place> {
        match self.line {
            _ if at >= self.read => None,
            Line::Fenced if at >= self.line_start => Some(Place::Fenced),
            Line::Indented if at >= self.line_start => Some(Place::Indented),
            _ => Some(if self.spans.covers(at)? { Place::Span } else { Place::Prose }),
        }
    }

    /// Works out the kind of the next line, or returns `None` if too little of it has arrived.
    fn read_markers(&mut self, bytes: &[u8], ended: bool) -> Option<()> {
        if self.read == bytes.len() {
            return ended.then(|| self.spans.end_block());
        }
        if self.read > 0 && bytes[self.read - 1..].starts_with(b"\r\n") {
            self.read += 1;
            self.searched = self.read;
            return Some(());
        }
        let start = self.read;
        let end = self.end_of_markers(bytes).or(ended.then_some(bytes.len()))?;
        let (line, markers) = self.blocks.read(&bytes[start..end], &bytes[self.content_start..start]);
        match line {
            Line::Continuation => self.spans.continue_block(start),
            Line::TableRule => self.spans.reread_as_header(bytes, self.paragraph_start, self.line_start..start),
            _ => {
                self.spans.end_block();
                self.paragraph_start = start;
            }
        }
        (self.line, self.line_start, self.content_start) = (line, start, start + markers);
        (self.stage, self.searched) = (Stage::Content, start);
        Some(())
    }

    /// The end of the line, or of its first character that is no marker: either settles the line's kind.
    fn end_of_markers(&mut self, bytes: &[u8]) -> Option<usize> {
        loop {
            match *bytes.get(self.searched)? {
                b'\n' | b'\r' => return Some(self.searched),
                b'`' if bytes[self.read..self.searched].ends_with(b"``") => self.stage = Stage::Backticks,
                byte if self.stage == Stage::Markers && !blocks::is_marker(byte) => return Some(self.searched + 1),
                _ => {}
            }
            self.searched += 1;
        }
    }

    /// Reads on in the current line, or returns `None` if there is nothing new to read.
    fn read_content(&mut self, bytes: &[u8], ended: bool) -> Option<()> {
        let new = &bytes[self.searched..];
        let line_end = memchr2(b'\n', b'\r', new).map(|i| self.searched + i + 1).or(ended.then_some(bytes.len()));
        // A run of backticks at the very end may yet grow.
        let end = line_end.or_else(|| new.iter().rposition(|&byte| byte != b'`').map(|i| self.searched + i + 1));
        self.searched = line_end.unwrap_or(bytes.len());
        let range = self.read..end?;
        self.read = range.end;
        match self.line {
            Line::Paragraph | Line::Continuation => self.spans.read(bytes, range, Pipes::MaySplit),
            Line::Heading => self.spans.read(bytes, range, Pipes::Text),
            Line::TableRow => self.spans.read(bytes, range, Pipes::Split),
            _ => {}
        }
        if line_end.is_some() {
            self.stage = Stage::Markers;
            if !matches!(self.line, Line::Paragraph | Line::Continuation) {
                self.spans.end_block();
            }
        }
        Some(())
    }
}

/// Whether a line that starts a text with this whitespace is indented code.
pub(crate) fn is_code_indent(whitespace: &str) -> bool {
    blocks::Cursor::new(whitespace.as_bytes()).is_indented()
}
