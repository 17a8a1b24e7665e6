//! Markdown's block structure, a line at a time.

use super::spans::unescaped_pipes;

/// Quotes and lists nested deeper than this are read as text, which bounds the work for a line.
const MAX_NESTING: usize = 32;

/// What a line is, once the markers of its quotes and lists are set aside.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Line {
    /// A blank line, a thematic break or a heading's underline.
    #[default]
    Empty,
    /// The first line of a paragraph.
    Paragraph,
    /// A later line of a paragraph.
    Continuation,
    Heading,
    /// The dashes that turn the line before them into a table's header.
    TableRule,
    TableRow,
    /// A fence, or a line between fences.
    Fenced,
    Indented,
}

#[derive(Clone, Copy, Debug)]
enum Container {
    Quote,
    Item { indent: usize },
}

/// A block that the next line may continue.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Leaf {
    Paragraph,
    Table,
    Fence {
        marker: u8,
        len: usize,
    },
    /// A list item with nothing in it yet, which a blank line ends.
    BareItem,
}

/// The blocks that are open between two lines.
#[derive(Debug, Default)]
pub(super) struct Blocks {
    containers: Vec<Container>,
    leaf: Option<Leaf>,
}

/// Whether a byte can be part of what decides a line's kind.
pub(super) fn is_marker(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'0'..=b'9' | b'>' | b'-' | b'+' | b'*' | b'_' | b'=' | b'#')
        || matches!(byte, b'|' | b':' | b'~' | b'`' | b'.' | b')')
}

impl Blocks {
    /// Takes the next line, which may be cut after its first byte that is no marker, and the content of the line before.
    /// Returns the line's kind and where its content starts.
    pub(super) fn read(&mut self, line: &[u8], previous: &[u8]) -> (Line, usize) {
        let mut cursor = Cursor::new(line);
        let mut kept = self.containers.iter().take_while(|container| cursor.enter(**container)).count();
        if self.leaf == Some(Leaf::BareItem) && cursor.rest.is_empty() {
            kept = kept.min(self.containers.len() - 1);
        }
        let (kind, leaf) = loop {
            // Only a paragraph goes on without its containers' markers.
            let open = self.leaf.filter(|_| kept == self.containers.len());
            if let Some(found) = self.leaf_at(&cursor, open) {
                break found;
            }
            if let Some(container) = (kept < MAX_NESTING).then(|| cursor.open(open == Some(Leaf::Paragraph))).flatten()
            {
                self.containers.truncate(kept);
                self.containers.push(container);
                kept += 1;
                self.leaf = None;
                if cursor.rest.is_empty() && matches!(container, Container::Item { .. }) {
                    break (Line::Empty, Some(Leaf::BareItem));
                }
                continue;
            }
            break match open {
                Some(Leaf::Paragraph) if is_table_rule(cursor.rest, previous) => (Line::TableRule, Some(Leaf::Table)),
                Some(Leaf::Table) => (Line::TableRow, open),
                _ if self.leaf == Some(Leaf::Paragraph) => (Line::Continuation, self.leaf),
                _ => (Line::Paragraph, Some(Leaf::Paragraph)),
            };
        };
        if kind != Line::Continuation {
            self.containers.truncate(kept);
        }
        self.leaf = leaf;
        (kind, line.len() - cursor.rest.len())
    }

    /// The kinds of line that go before a new quote or list item, each with the block it leaves open.
    fn leaf_at(&self, cursor: &Cursor<'_>, open: Option<Leaf>) -> Option<(Line, Option<Leaf>)> {
        let first = cursor.rest.first().copied();
        let run = cursor.rest.iter().take_while(|&&byte| Some(byte) == first).count();
        let after = &cursor.rest[run..];
        let is_alone = || after.iter().all(is_blank);
        if let Some(Leaf::Fence { marker, len }) = open {
            let closes = first == Some(marker) && run >= len && !cursor.is_indented() && is_alone();
            return Some((Line::Fenced, open.filter(|_| !closes)));
        }
        Some(match first {
            None => (Line::Empty, None),
            _ if cursor.is_indented() && self.leaf == Some(Leaf::Paragraph) => (Line::Continuation, self.leaf),
            _ if cursor.is_indented() => (Line::Indented, None),
            Some(marker @ (b'`' | b'~')) if run >= 3 && (marker == b'~' || !after.contains(&b'`')) => {
                (Line::Fenced, Some(Leaf::Fence { marker, len: run }))
            }
            Some(b'#') if run <= 6 && after.first().is_none_or(is_blank) => (Line::Heading, None),
            Some(b'=' | b'-') if open == Some(Leaf::Paragraph) && is_alone() => (Line::Empty, None),
            Some(marker @ (b'-' | b'*' | b'_')) if is_thematic_break(cursor.rest, marker) => (Line::Empty, None),
            _ => return None,
        })
    }
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn is_thematic_break(line: &[u8], marker: u8) -> bool {
    let mut marks = line.iter().filter(|byte| !is_blank(byte));
    marks.clone().all(|&byte| byte == marker) && marks.nth(2).is_some()
}

/// Whether `line` is a row of dashes with as many cells as `header`.
fn is_table_rule(line: &[u8], header: &[u8]) -> bool {
    let is_dashes = |cell: &[u8]| {
        let dashes = without_ends(cell, b":");
        !dashes.is_empty() && dashes.iter().all(|&byte| byte == b'-')
    };
    let mut cells = without_ends(line, b"|").split(|&byte| byte == b'|');
    let columns = cells.clone().count();
    cells.all(is_dashes) && {
        let header = header.trim_ascii();
        columns == 1 + unescaped_pipes(header, 0..header.len()).filter(|&at| at > 0 && at + 1 < header.len()).count()
    }
}

/// Trims `text`, then takes one optional `end` off each side.
fn without_ends<'a>(text: &'a [u8], end: &[u8]) -> &'a [u8] {
    let text = text.trim_ascii();
    let text = text.strip_prefix(end).unwrap_or(text);
    text.strip_suffix(end).unwrap_or(text)
}

/// A position in a line, always past any blanks. Columns are counted because a container may take part of a tab.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    rest: &'a [u8],
    column: usize,
    /// How many of the columns just before `rest` are blanks that no container has taken.
    indent: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(line: &'a [u8]) -> Self {
        Cursor { rest: line, column: 0, indent: 0 }.past(0)
    }

    pub(super) fn is_indented(&self) -> bool {
        self.indent >= 4
    }

    /// The position after a marker of `len` bytes.
    fn past(self, len: usize) -> Self {
        let (mut rest, start) = (&self.rest[len..], self.column + len);
        let mut column = start;
        while let [blank @ (b' ' | b'\t'), after @ ..] = rest {
            column += if *blank == b'\t' { 4 - column % 4 } else { 1 };
            rest = after;
        }
        Cursor { rest, column, indent: column - start }
    }

    /// Moves into a container that is already open, if this line continues it.
    fn enter(&mut self, container: Container) -> bool {
        match container {
            Container::Quote if !self.is_indented() && self.rest.starts_with(b">") => {
                *self = self.past(1);
                self.indent = self.indent.saturating_sub(1);
            }
            Container::Item { indent } if self.indent >= indent => self.indent -= indent,
            Container::Item { .. } if self.rest.is_empty() => {}
            _ => return false,
        }
        true
    }

    /// Moves into the quote or list item that starts here, if one does.
    fn open(&mut self, interrupts_paragraph: bool) -> Option<Container> {
        if self.enter(Container::Quote) {
            return Some(Container::Quote);
        }
        let digits = self.rest.iter().take(10).take_while(|byte| byte.is_ascii_digit()).count();
        let may_interrupt = match (&self.rest[..digits], self.rest.get(digits)?) {
            ([], b'-' | b'+' | b'*') => true,
            ([zeros @ .., last], b'.' | b')') if digits < 10 => *last == b'1' && zeros.iter().all(|&byte| byte == b'0'),
            _ => return None,
        };
        let mut content = self.past(digits + 1);
        let is_bare = content.rest.is_empty();
        if (content.indent == 0 && !is_bare) || (interrupts_paragraph && (is_bare || !may_interrupt)) {
            return None;
        }
        // More than four blanks after the marker are one blank and then indented code.
        let padding = if is_bare || content.indent > 4 { 1 } else { content.indent };
        content.indent = content.indent.saturating_sub(padding);
        let indent = self.indent + digits + 1 + padding;
        *self = content;
        Some(Container::Item { indent })
    }
}
