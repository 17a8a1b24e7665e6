//! Shows one turn as it happens. The answer and `/reasoning on` go to standard output, and all else to standard error.

use std::{
    io::{self, IsTerminal, Write},
    time::Duration,
};

use anstyle::Style;
use console::Term;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use thinkdial::{ReasoningVisibility, delivery::reasoning_message, reply::Pace};
use thinkdial_runtime::{Ending, Event, Outcome};
use unicode_width::UnicodeWidthChar;

use crate::output::{BAD, CAUTION, DIM, Inert, PLAIN};

/// Reasoning has a heading and a margin, so that it stands apart without colour too.
const HEADING: &str = "Thinking\n│ ";
const MARGIN: &str = "\n│ ";

pub(super) struct Screen {
    is_terminal: bool,
    spinner: Option<ProgressBar>,
    /// The text that is in mid-line.
    open: Option<Flow>,
    /// All that the terminal has shown since this call's answer began, which may have to be taken back.
    unsettled: Option<String>,
    /// After the first failure to write, nothing more is written.
    failure: Option<io::Error>,
}

/// Text that arrives in pieces.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Answer,
    Preview,
}

#[derive(Clone, Copy, PartialEq)]
enum Stream {
    Out,
    Err,
}

impl Screen {
    pub(super) fn new() -> Screen {
        Screen { is_terminal: io::stdout().is_terminal(), spinner: None, open: None, unsettled: None, failure: None }
    }

    /// A pipe cannot give text back, so it gets only what is certain to be the answer.
    pub(super) fn pace(&self) -> Pace {
        if self.is_terminal { Pace::Live } else { Pace::AtEnd }
    }

    pub(super) fn show(&mut self, event: Event) -> Result<(), &io::Error> {
        match event {
            Event::Notice(text) => self.line(Stream::Err, DIM, text),
            Event::Calling(call) => {
                self.unsettled = None;
                self.wait(&format!("{} · think {}", call.model, call.settings.thinking.level));
            }
            Event::Answer { delta, .. } => {
                // The line that was ended for a tool's message is part of the break between two calls.
                let delta = if self.enter(Flow::Answer) { delta.strip_prefix('\n').unwrap_or(delta) } else { delta };
                if self.is_terminal {
                    self.unsettled.get_or_insert_default();
                }
                self.write(Stream::Out, PLAIN, delta);
            }
            Event::Replace(_) => self.take_back(),
            Event::Reasoning(text) if self.is_terminal => {
                self.line(Stream::Out, DIM, &format!("{HEADING}{}\n", text.replace('\n', MARGIN)));
            }
            Event::Reasoning(text) => {
                let message = reasoning_message(ReasoningVisibility::On, text);
                message.iter().for_each(|message| self.line(Stream::Out, DIM, &format!("{}\n", message.text)));
            }
            Event::Preview { delta, .. } => {
                let heading = if self.enter(Flow::Preview) { HEADING } else { "" };
                self.write(Stream::Err, DIM, &[heading, &delta.replace('\n', MARGIN)].concat());
            }
            Event::ToolStarted { name, summary } => {
                summary.iter().for_each(|summary| self.line(Stream::Err, DIM, summary));
                self.wait(name);
            }
            Event::ToolEnded { failed, summary: Some(summary), .. } => {
                self.line(Stream::Err, if failed { CAUTION } else { DIM }, summary);
            }
            Event::ToolEnded { .. } | Event::SessionChanged(_) => {}
        }
        self.failure.as_ref().map_or(Ok(()), Err)
    }

    pub(super) fn end(mut self, outcome: &Outcome) -> io::Result<()> {
        self.close();
        match &outcome.ending {
            Ending::Answered => {}
            Ending::Replied(reply) => self.line(Stream::Out, PLAIN, reply),
            Ending::Refused(words) | Ending::Unanswered(words) => self.line(Stream::Err, CAUTION, words),
            Ending::Aborted => self.line(Stream::Err, DIM, "Stopped."),
            Ending::Failed(error) => {
                self.write(Stream::Err, BAD, "error: ");
                self.line(Stream::Err, PLAIN, &error.to_string());
            }
        }
        outcome.trace.iter().for_each(|trace| self.line(Stream::Err, DIM, trace));
        self.failure.map_or(Ok(()), Err)
    }

    /// Spins until the next text.
    fn wait(&mut self, what: &str) {
        self.close();
        if io::stderr().is_terminal() {
            let style = ProgressStyle::with_template("{spinner} {msg:.dim} {elapsed:.dim}").expect("a valid template");
            let spinner = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
            spinner.set_message(Inert(what).to_string());
            spinner.enable_steady_tick(Duration::from_millis(100));
            self.spinner = Some(spinner);
        }
    }

    /// Returns whether the flow starts here.
    fn enter(&mut self, flow: Flow) -> bool {
        let starts = self.open != Some(flow);
        if starts {
            self.close();
            self.open = Some(flow);
        }
        starts
    }

    /// Brings the cursor to the start of an empty line.
    fn close(&mut self) {
        self.spinner.take().iter().for_each(ProgressBar::finish_and_clear);
        match self.open.take() {
            Some(Flow::Answer) => self.write(Stream::Out, PLAIN, "\n"),
            Some(Flow::Preview) => self.write(Stream::Err, PLAIN, "\n\n"),
            None => {}
        }
    }

    fn line(&mut self, stream: Stream, style: Style, text: &str) {
        self.close();
        self.write(stream, style, text);
        self.write(stream, PLAIN, "\n");
    }

    /// The only way to the terminal.
    fn write(&mut self, stream: Stream, style: Style, text: &str) {
        if self.failure.is_some() {
            return;
        }
        // A line ending may be cut between two pieces.
        let text = Inert(text.replace('\r', "")).to_string();
        let put =
            |to: &mut dyn Write| to.write_all(format!("{style}{text}{style:#}").as_bytes()).and_then(|()| to.flush());
        self.failure =
            if stream == Stream::Out { put(&mut anstream::stdout()) } else { put(&mut anstream::stderr()) }.err();
        if let Some(shown) = self.unsettled.as_mut().filter(|_| stream == Stream::Out || io::stderr().is_terminal()) {
            *shown += &text;
        }
    }

    /// Erases an answer that has turned out to be reasoning.
    fn take_back(&mut self) {
        let Some(shown) = self.unsettled.take() else { return };
        let terminal = Term::stdout();
        let rows = rows_below_start(&shown, terminal.size().1.into());
        let erased = terminal.clear_line().and_then(|()| terminal.move_cursor_up(rows));
        self.failure = self.failure.take().or(erased.and_then(|()| terminal.clear_to_end_of_screen()).err());
        self.open = None;
    }
}

/// How far a terminal of this width has moved down for this text.
fn rows_below_start(text: &str, width: usize) -> usize {
    let step = |(row, column): (usize, usize), c: char| match (c, c.width().unwrap_or(0)) {
        ('\n', _) => (row + 1, 0),
        ('\t', _) => (row, (column / 8 * 8 + 8).min(width.saturating_sub(1))),
        (_, cells) if column + cells > width => (row + 1, cells),
        (_, cells) => (row, column + cells),
    };
    text.chars().fold((0, 0), step).0
}
