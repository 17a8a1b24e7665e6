//! Pairs runs of backticks into code spans, in one pass.

use std::{collections::VecDeque, ops::Range};

use memchr::{memchr, memchr_iter};

/// What a `|` does to a span around it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pipes {
    /// Nothing.
    Text,
    /// It ends a table cell, and no span crosses it.
    Split,
    /// Nothing, unless the next line makes this one a table's header.
    MaySplit,
}

#[derive(Clone, Copy, Debug)]
struct Opener {
    at: usize,
    len: usize,
}

/// The spans found so far, and the runs that may still open one.
#[derive(Debug, Default)]
pub(super) struct Spans {
    /// In order. A span that closes later swallows those inside it.
    closed: VecDeque<Range<usize>>,
    /// The runs of this block that have no partner yet, in order, no two of one length.
    open: Vec<Opener>,
    /// For each length, an index into `open`. Entries go stale, so each is checked on use.
    by_len: Vec<usize>,
    /// From here on, the pairing would differ if the current line were a table's header.
    unsure_from: Option<usize>,
}

impl Spans {
    /// Whether `at`, which has been read, is in a span. `None` if later text decides. Forgets the spans before `at`.
    pub(super) fn covers(&mut self, at: usize) -> Option<bool> {
        while self.closed.pop_front_if(|span| span.end <= at).is_some() {}
        let is_sure = |end: usize| self.unsure_from.is_none_or(|from| end <= from);
        match self.closed.front() {
            Some(span) if span.start <= at => is_sure(span.end).then_some(true),
            _ => (is_sure(at) && self.open.first().is_none_or(|opener| opener.at > at)).then_some(false),
        }
    }

    /// Reads more of the current block. The range must not end inside a run of backticks.
    pub(super) fn read(&mut self, bytes: &[u8], range: Range<usize>, pipes: Pipes) {
        let mut from = range.start;
        loop {
            let at = memchr(b'`', &bytes[from..range.end]).map_or(range.end, |i| from + i);
            if !self.open.is_empty()
                && let Some(pipe) = unescaped_pipes(bytes, from..at).next()
            {
                match pipes {
                    Pipes::Text => {}
                    Pipes::Split => self.open.clear(),
                    Pipes::MaySplit => self.unsure_from = self.unsure_from.or(Some(pipe)),
                }
            }
            if at == range.end {
                return;
            }
            from = at + bytes[at..range.end].iter().take_while(|&&byte| byte == b'`').count();
            self.pair(at..from, is_escaped(bytes, at));
        }
    }

    fn pair(&mut self, run: Range<usize>, is_escaped: bool) {
        if let Some(index) = self.opener_of(run.len()) {
            let start = self.open[index].at;
            self.open.truncate(index);
            while self.closed.pop_back_if(|span| span.start > start).is_some() {}
            self.closed.push_back(start..run.end);
            return;
        }
        // A backslash takes one backtick from an opener. Inside a span it is a plain character, so closers keep theirs.
        let at = run.start + usize::from(is_escaped);
        let len = run.end - at;
        if len > 0 && self.opener_of(len).is_none() {
            self.by_len.resize(self.by_len.len().max(len + 1), 0);
            self.by_len[len] = self.open.len();
            self.open.push(Opener { at, len });
        }
    }

    fn opener_of(&self, len: usize) -> Option<usize> {
        let index = *self.by_len.get(len)?;
        (self.open.get(index)?.len == len).then_some(index)
    }

    /// The paragraph goes on with the line at `start`.
    pub(super) fn continue_block(&mut self, start: usize) {
        self.unsure_from = (!self.open.is_empty()).then_some(start);
    }

    /// Runs without a partner are plain text from now on.
    pub(super) fn end_block(&mut self) {
        self.open.clear();
        self.unsure_from = None;
    }

    /// The last line of the paragraph at `paragraph` has turned out to be a table's header.
    pub(super) fn reread_as_header(&mut self, bytes: &[u8], paragraph: usize, header: Range<usize>) {
        self.closed.clear();
        for (range, pipes) in [(paragraph..header.start, Pipes::Text), (header, Pipes::Split)] {
            self.end_block();
            self.read(bytes, range, pipes);
        }
        self.end_block();
    }
}

/// The offsets of the pipes in `range` that would separate table cells.
pub(super) fn unescaped_pipes(bytes: &[u8], range: Range<usize>) -> impl Iterator<Item = usize> {
    let start = range.start;
    memchr_iter(b'|', &bytes[range]).map(move |i| start + i).filter(|&at| !is_escaped(bytes, at))
}

fn is_escaped(bytes: &[u8], at: usize) -> bool {
    bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}
