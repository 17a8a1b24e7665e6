//! The diagnostic lines that plugins attach to a session.

use super::markup::one_line;
use crate::{TraceLevel, Verbosity};

/// A session's plugin lines: status lines, which `/verbose` shows, and trace lines, which `/trace` shows.
///
/// Trace lines are for the owner and `operator.admin` clients. For anyone else, pass [`TraceLevel::Off`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PluginLines {
    status: Vec<String>,
    trace: Vec<String>,
}

impl PluginLines {
    /// Sorts the lines. One that starts with `🔎 `, or has a word that starts with `Debug:` or `Trace:`, is a trace line.
    pub fn new(lines: &[String]) -> Self {
        let lines = lines.iter().map(|line| one_line(line)).filter(|line| !line.is_empty());
        let (trace, status) = lines.partition(|line| is_trace(line));
        PluginLines { status, trace }
    }

    /// The one extra message that follows an answer, if any line shows.
    pub fn follow_up(&self, verbose: Verbosity, trace: TraceLevel) -> Option<String> {
        self.joined(verbose, trace, "\n")
    }

    /// The line for `/status`, if any line shows.
    pub fn status_line(&self, verbose: Verbosity, trace: TraceLevel) -> Option<String> {
        self.joined(verbose, trace, " · ").map(|lines| format!("🧩 {lines}"))
    }

    fn joined(&self, verbose: Verbosity, trace: TraceLevel, separator: &str) -> Option<String> {
        let status = self.status.iter().filter(|_| verbose != Verbosity::Off);
        let trace = self.trace.iter().filter(|_| trace != TraceLevel::Off);
        let lines: Vec<&str> = status.chain(trace).map(String::as_str).collect();
        (!lines.is_empty()).then(|| lines.join(separator))
    }
}

fn is_trace(line: &str) -> bool {
    let starts_word = |(at, _)| !line[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    line.starts_with("🔎 ") || ["Debug:", "Trace:"].into_iter().any(|mark| line.match_indices(mark).any(starts_word))
}
