//! Reads one tag, in as many steps as its text takes to arrive.

use std::ops::Range;

use thinkdial_plugin_api::is_space;

/// The tags that one stage looks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Family {
    Final,
    Reasoning,
}

/// The one name whose block is never delivered, even if it is all there is.
const INTERNAL: &str = "internal";

impl Family {
    #[rustfmt::skip]
    fn names(self) -> &'static [&'static str] {
        match self {
            Family::Final => &["final"],
            Family::Reasoning => &[
                "think", "thinking", "thought", "reasoning",
                "mm:think", "mm:thinking", "mm:thought", "mm:reasoning",
                "antml:think", "antml:thinking", "antml:thought", "antml:reasoning",
                "antthinking", INTERNAL,
            ],
        }
    }

    /// A quick look at what follows a `<`, which turns away most of those in code and HTML.
    pub(super) fn may_follow_bracket(self, after: &[u8]) -> bool {
        let after = after.strip_prefix(b" ").unwrap_or(after);
        match after.strip_prefix(b"/").unwrap_or(after) {
            [first, second, ..] if first.is_ascii_graphic() => {
                let start = [first, second].map(u8::to_ascii_lowercase);
                self.names().iter().any(|name| name.as_bytes().starts_with(&start))
            }
            _ => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Opener,
    Closer,
    SelfClosing,
}

#[derive(Clone, Debug)]
pub(super) struct Tag {
    pub(super) range: Range<usize>,
    pub(super) role: Role,
    pub(super) is_internal: bool,
}

/// Why a `<` gives no tag.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum NoTag {
    /// It is plain text.
    Never,
    /// More text may make it one.
    NotYet,
}

#[derive(Clone, Copy, Debug)]
enum Part {
    Slash,
    Name,
    /// Where no attributes are allowed.
    Bracket,
    Attributes {
        quote: Option<u8>,
    },
    Done,
}

/// A `<` that may start a tag.
///
/// A failed read is never quadratic: quotes only permute the three quoting states, and a `<` ends the unquoted read, so
/// at most three reads pass over any byte.
#[derive(Debug)]
pub(super) struct Reader {
    /// The tag as far as it has been read.
    pub(super) tag: Tag,
    next: Part,
}

impl Reader {
    pub(super) fn new(start: usize) -> Self {
        Reader { tag: Tag { range: start..start + 1, role: Role::Opener, is_internal: false }, next: Part::Slash }
    }

    /// Goes on from where the last call stopped.
    pub(super) fn read(&mut self, text: &str, family: Family) -> Result<(), NoTag> {
        loop {
            self.next = match self.next {
                Part::Slash => self.slash(text)?,
                Part::Name => self.name(text, family)?,
                Part::Bracket => self.bracket(text)?,
                Part::Attributes { quote } => self.attributes(text.as_bytes(), family, quote)?,
                Part::Done => return Ok(()),
            };
        }
    }

    /// Moves past whitespace, and returns the text that follows it.
    fn skip_space<'a>(&mut self, text: &'a str) -> Result<&'a str, NoTag> {
        let rest = text[self.tag.range.end..].trim_start_matches(is_space);
        self.tag.range.end = text.len() - rest.len();
        if rest.is_empty() { Err(NoTag::NotYet) } else { Ok(rest) }
    }

    fn slash(&mut self, text: &str) -> Result<Part, NoTag> {
        if self.skip_space(text)?.starts_with('/') {
            self.tag.role = Role::Closer;
            self.tag.range.end += 1;
        }
        Ok(Part::Name)
    }

    fn name(&mut self, text: &str, family: Family) -> Result<Part, NoTag> {
        let rest = self.skip_space(text)?;
        let mut failure = NoTag::Never;
        for &name in family.names() {
            let len = name.len().min(rest.len());
            if !name.as_bytes()[..len].eq_ignore_ascii_case(&rest.as_bytes()[..len]) {
                continue;
            }
            if len == rest.len() {
                failure = NoTag::NotYet;
            } else if rest[len..].starts_with(|c| c == '>' || c == '/' || is_space(c)) {
                self.tag.range.end += len;
                self.tag.is_internal = name == INTERNAL;
                // In `a < internal limit and b > 1` the words are no attributes.
                let is_spaced = text[self.tag.range.start + 1..].starts_with(is_space);
                let is_bare = is_spaced || (family == Family::Final && self.tag.role == Role::Closer);
                return Ok(if is_bare { Part::Bracket } else { Part::Attributes { quote: None } });
            }
        }
        Err(failure)
    }

    fn bracket(&mut self, text: &str) -> Result<Part, NoTag> {
        match (self.skip_space(text)?.as_bytes(), self.tag.role) {
            ([b'>', ..], _) | ([b'/', b'>', ..], Role::Opener) => Ok(Part::Attributes { quote: None }),
            ([b'/'], Role::Opener) => Err(NoTag::NotYet),
            _ => Err(NoTag::Never),
        }
    }

    fn attributes(&mut self, bytes: &[u8], family: Family, mut quote: Option<u8>) -> Result<Part, NoTag> {
        for (at, &byte) in bytes.iter().enumerate().skip(self.tag.range.end) {
            match (quote, byte) {
                (None, b'>') => {
                    if self.tag.role == Role::Opener && bytes[at - 1] == b'/' {
                        self.tag.role = Role::SelfClosing;
                    }
                    self.tag.range.end = at + 1;
                    return Ok(Part::Done);
                }
                (_, b'<' | b'>') if quote.is_none() || family == Family::Final => return Err(NoTag::Never),
                (None, b'"' | b'\'') => quote = Some(byte),
                _ if quote == Some(byte) => quote = None,
                _ => {}
            }
        }
        self.tag.range.end = bytes.len();
        self.next = Part::Attributes { quote };
        Err(NoTag::NotYet)
    }
}
