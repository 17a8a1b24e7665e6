//! The table, in Markdown, a row as soon as it is measured.

use std::fmt::Display;

use crate::measure::Nanos;

/// What a figure should be.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    None,
    /// This many times as fast as the other.
    Faster(f64),
    /// At most this many times as slow.
    Within(f64),
}

pub(crate) fn heading(name: &str) {
    println!("\n### {name}\n\n| Workload | thinkdial | Beside | Ratio | Target |\n|---|---|---|---|---|");
}

/// Our time beside another, if that was measured.
pub(crate) fn compare(workload: impl Display, ours: Nanos, (who, theirs): (&str, Option<Nanos>), target: Target) {
    let Some(theirs) = theirs else { return figure(workload, ours) };
    let (faster, slower) = (theirs.0 / ours.0, ours.0 / theirs.0);
    let times = |ratio: f64| format!("{ratio:.0$}×", usize::from(ratio < 10.0));
    let (ratio, target) = match target {
        Target::Faster(least) => (times(faster) + " as fast", verdict(format!("{least}×"), faster >= least)),
        Target::Within(most) => (times(slower) + " the time", verdict(format!("at most {most}×"), slower <= most)),
        Target::None if faster >= 1.0 => (times(faster) + " as fast", String::new()),
        Target::None => (times(slower) + " the time", String::new()),
    };
    println!("| {workload} | {ours} | {who} {theirs} | {ratio} | {target} |");
}

/// A figure with a fixed target.
pub(crate) fn limit(workload: impl Display, ours: impl Display, target: impl Display, is_met: bool) {
    println!("| {workload} | {ours} | | | {} |", verdict(target, is_met));
}

/// A figure by itself.
pub(crate) fn figure(workload: impl Display, ours: impl Display) {
    println!("| {workload} | {ours} | | | |");
}

fn verdict(target: impl Display, is_met: bool) -> String {
    format!("{target}: {}", if is_met { "met" } else { "**missed**" })
}
