//! Keeps text from tools and models inert in a channel's message.

use std::borrow::Cow;

/// The most of a tool's output that one message carries, in UTF-16 units, which is how channels count.
const MAX_OUTPUT: usize = 8000;

/// How a channel reads a message's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Markup {
    /// As it is.
    #[default]
    Plain,
    /// As Markdown.
    Markdown,
}

impl Markup {
    /// `text` on one line, as inline code where there is such a thing.
    pub(super) fn inline(self, text: &str) -> String {
        let line = one_line(&truncated(text));
        if self == Markup::Plain {
            return line;
        }
        let ticks = backticks_for(&line, 1);
        let pad = if line.starts_with('`') || line.ends_with('`') { " " } else { "" };
        format!("{ticks}{pad}{line}{pad}{ticks}")
    }

    /// `text` as a block of its own.
    pub(super) fn block(self, text: &str) -> Cow<'_, str> {
        let text = truncated(text);
        if self == Markup::Plain {
            return text;
        }
        let fence = backticks_for(&text, 3);
        format!("{fence}txt\n{text}\n{fence}").into()
    }
}

/// A run of backticks that nothing in `text` can close.
fn backticks_for(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

/// Turns each run of line breaks and other control characters into a space.
pub(super) fn one_line(text: &str) -> String {
    let parts = text.split(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'));
    parts.map(str::trim).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

fn truncated(text: &str) -> Cow<'_, str> {
    cut(text, MAX_OUTPUT, "\n…(truncated)…")
}

/// At most `units` UTF-16 units of `text`, then `mark` if there were more.
pub(super) fn cut<'a>(text: &'a str, units: usize, mark: &str) -> Cow<'a, str> {
    let mut used = 0;
    let first_too_many = text.char_indices().find(|(_, c)| {
        used += c.len_utf16();
        used > units
    });
    first_too_many.map_or(text.into(), |(at, _)| [&text[..at], mark].concat().into())
}
