//! Runs the two stages over a reply, and settles a block that the reply leaves open.

use super::{StopReason, Tags, finals::Finals, output::Output, walk::Walk};
use crate::markdown::Input;

/// Each closer lost in code means reading the rest again. Past this many the rest stays hidden, so time stays linear.
const MAX_LOST_CLOSERS: usize = 16;

#[derive(Debug)]
pub(super) struct Splitter {
    /// `None` where tags are text.
    stages: Option<Stages>,
    /// How much of the reply has been passed in.
    seen: usize,
    pub(super) output: Output,
}

#[derive(Debug)]
struct Stages {
    finals: Finals,
    walk: Walk,
}

impl Splitter {
    pub(super) fn new(tags: Tags) -> Self {
        let walk = match tags {
            Tags::Parsed => Some(Walk::new()),
            Tags::OpenedByTemplate => Some(Walk::inside_block()),
            Tags::Ignored => None,
        };
        Splitter { stages: walk.map(|walk| Stages { finals: Finals::new(), walk }), seen: 0, output: Output::default() }
    }

    pub(super) fn walk(&self) -> Option<&Walk> {
        self.stages.as_ref().map(|stages| &stages.walk)
    }

    /// Reads whatever is new in the reply so far.
    pub(super) fn advance(&mut self, reply: Input<'_>) {
        match &mut self.stages {
            Some(stages) => stages.advance(reply, &mut self.output),
            None => _ = self.output.answer.push(&reply.text[self.seen..]),
        }
        self.seen = reply.text.len();
    }

    /// Reads the rest of the finished reply.
    pub(super) fn finish(&mut self, mut reply: &str, stop: StopReason) {
        self.advance(Input { text: reply, ended: true });
        let Splitter { stages: Some(stages), output, .. } = self else { return };
        for _ in 0..MAX_LOST_CLOSERS {
            let Some(end) = stages.walk.lost_closer_end() else { break };
            output.reasoning.end_section();
            reply = &reply[stages.finals.raw_offset(end)..];
            *stages = Stages { finals: Finals::new(), walk: Walk::new() };
            stages.advance(Input { text: reply, ended: true }, output);
        }
        let text = stages.finals.text(reply);
        stages.walk.hide_open_block(text, output);
        if stop == StopReason::Stop {
            stages.walk.deliver_open_block(text, stages.finals.last_opener, output);
        }
    }
}

impl Stages {
    fn advance(&mut self, reply: Input<'_>, output: &mut Output) {
        self.finals.advance(reply);
        self.walk.advance(Input { text: self.finals.text(reply.text), ..reply }, output);
    }
}
