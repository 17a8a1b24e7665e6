//! The second stage: sorts text into answer and reasoning by the depth of reasoning tags.

use std::{mem, ops::Range};

use thinkdial_plugin_api::is_space;

use super::{
    output::{Output, Trimmed},
    scanner::{Quoted, Scanner},
    tag::{Family, Role, Tag},
};
use crate::markdown::{Input, Place};

#[derive(Debug)]
pub(super) struct Walk {
    scanner: Scanner,
    /// Text before this offset is in the output.
    written: usize,
    state: State,
    has_met_tag: bool,
}

#[derive(Debug)]
enum State {
    /// At depth zero, with or without words since the last tag.
    Answer {
        has_words: bool,
    },
    /// After words and a closer that had no opener. They were reasoning if anything but whitespace follows.
    Orphan {
        blank_to: usize,
    },
    Block(Block),
}

/// An outermost block that is still open.
#[derive(Debug, Default)]
struct Block {
    depth: usize,
    /// Where its content starts in the text.
    start: usize,
    /// How much reasoning came before it.
    earlier_reasoning: usize,
    inner_tags: Vec<Range<usize>>,
    /// Whether it could be an answer with a stray opener before it.
    may_be_answer: bool,
    /// The first closer in what only seems to be code, such as a fence that the model never closed.
    lost_closer: Option<Range<usize>>,
}

impl Walk {
    pub(super) fn new() -> Self {
        let state = State::Answer { has_words: false };
        Walk { scanner: Scanner::new(Family::Reasoning), written: 0, state, has_met_tag: false }
    }

    pub(super) fn inside_block() -> Self {
        Walk { state: State::Block(Block { depth: 1, ..Block::default() }), has_met_tag: true, ..Walk::new() }
    }

    /// Whether a tag has shown how this reply marks its reasoning.
    pub(super) fn has_met_tag(&self) -> bool {
        self.has_met_tag
    }

    /// Whether the next word would take the answer back.
    pub(super) fn is_about_to_retract(&self) -> bool {
        matches!(self.state, State::Orphan { .. })
    }

    /// Reads whatever is new in `input`.
    pub(super) fn advance(&mut self, input: Input<'_>, output: &mut Output) {
        let text = input.text;
        loop {
            if let State::Orphan { blank_to } = &mut self.state {
                if !text[mem::replace(blank_to, text.len())..].chars().all(is_space) {
                    output.retract();
                } else if !input.ended {
                    return;
                }
                self.state = State::Answer { has_words: false };
            }
            let quoted = if matches!(self.state, State::Block(_)) { Quoted::Tag } else { Quoted::Text };
            match (self.scanner.next(input, quoted), &mut self.state) {
                (None, _) => return self.write(text, self.scanner.settled(), output),
                (Some((tag, Place::Prose)), State::Block(block)) => {
                    block.take(&tag);
                    if block.depth == 0 {
                        block.write(text, self.written..tag.range.start, &mut output.reasoning);
                        output.reasoning.end_section();
                        (self.state, self.written) = (State::Answer { has_words: false }, tag.range.end);
                    }
                }
                (Some((tag, Place::Prose)), _) => self.take_outer(text, tag, output),
                (Some((tag, place)), State::Block(block)) => block.note_code(text, tag, place),
                _ => {}
            }
        }
    }

    fn take_outer(&mut self, text: &str, tag: Tag, output: &mut Output) {
        self.write(text, tag.range.start, output);
        (self.written, self.has_met_tag) = (tag.range.end, true);
        self.state = match (tag.role, &self.state) {
            (Role::Opener, _) => State::Block(Block {
                depth: 1,
                start: tag.range.end,
                earlier_reasoning: output.reasoning.as_str().len(),
                may_be_answer: !tag.is_internal && output.answer.as_str().is_empty(),
                ..Block::default()
            }),
            (Role::Closer, State::Answer { has_words: true }) => State::Orphan { blank_to: tag.range.end },
            _ => State::Answer { has_words: false },
        };
    }

    fn write(&mut self, text: &str, mut end: usize, output: &mut Output) {
        match &mut self.state {
            State::Answer { has_words } => *has_words |= output.answer.push(&text[self.written..end]),
            State::Orphan { .. } => return,
            State::Block(block) => {
                // What follows a lost closer is the answer, unless the block is closed after all.
                end = block.lost_closer.as_ref().map_or(end, |closer| closer.start);
                block.write(text, self.written..end, &mut output.reasoning);
            }
        }
        self.written = end;
    }

    /// At the end of the text: the offset after the closer that ends the open block although it seemed to be code.
    pub(super) fn lost_closer_end(&self) -> Option<usize> {
        let State::Block(block) = &self.state else { return None };
        block.lost_closer.as_ref().map(|closer| closer.end)
    }

    /// At the end of the text: the rest of the open block is reasoning.
    pub(super) fn hide_open_block(&self, text: &str, output: &mut Output) {
        if let State::Block(block) = &self.state {
            block.write(text, self.written..text.len(), &mut output.reasoning);
        }
    }

    /// At the end of the text: makes the open block the answer, from `final_opener` on, if nothing speaks against that.
    pub(super) fn deliver_open_block(&self, text: &str, final_opener: Option<usize>, output: &mut Output) {
        if let State::Block(block @ Block { may_be_answer: true, .. }) = &self.state {
            let answer_start = final_opener.unwrap_or(0).max(block.start);
            output.reasoning.truncate(block.earlier_reasoning);
            block.write(text, block.start..answer_start, &mut output.reasoning);
            block.write(text, answer_start..text.len(), &mut output.answer);
        }
    }
}

impl Block {
    /// Takes a tag that is no code.
    fn take(&mut self, tag: &Tag) {
        match tag.role {
            Role::Opener => {
                self.depth += 1;
                self.may_be_answer &= !tag.is_internal;
            }
            Role::Closer => {
                self.depth -= 1;
                self.may_be_answer = false;
            }
            Role::SelfClosing => {}
        }
        if self.depth > 0 {
            self.inner_tags.push(tag.range.clone());
        }
    }

    fn note_code(&mut self, text: &str, tag: Tag, place: Place) {
        if tag.role == Role::Closer {
            self.may_be_answer = false;
            let is_mention = place == Place::Span && text[..tag.range.start].ends_with('`');
            if !is_mention {
                self.lost_closer.get_or_insert(tag.range);
            }
        }
    }

    /// Writes a part of the block, without the tags in it.
    fn write(&self, text: &str, part: Range<usize>, to: &mut Trimmed) {
        let first = self.inner_tags.partition_point(|tag| tag.end <= part.start);
        let mut from = part.start;
        for tag in self.inner_tags[first..].iter().take_while(|tag| tag.start < part.end) {
            to.push(&text[from..tag.start.max(from)]);
            from = tag.end.min(part.end);
        }
        to.push(&text[from..part.end]);
    }
}
