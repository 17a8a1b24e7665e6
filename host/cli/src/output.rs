//! Printing. Results go to standard output, logs to standard error, and other people's text stays text.

use std::{
    fmt::{self, Display, Write as _},
    io::{self, Write},
};

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const CAUTION: Style = AnsiColor::Yellow.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();

/// Text from a user, a model, a catalog or a plugin. Control characters other than line breaks and tabs show as escapes.
pub(crate) struct Inert<T>(pub(crate) T);

impl<T: Display> Display for Inert<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_string().replace("\r\n", "\n").chars().try_for_each(|c| match c {
            '\n' | '\t' => f.write_char(c),
            _ if c.is_control() => write!(f, "{}", c.escape_debug()),
            _ => f.write_char(c),
        })
    }
}

/// One cell of a [`Table`].
pub(crate) struct Cell(Style, String);

pub(crate) fn cell(style: Style, text: impl Display) -> Cell {
    Cell(style, Inert(text).to_string())
}

/// One cell of a grid of models against levels.
pub(crate) fn level_mark(is_offered: bool, is_default: bool) -> Cell {
    match (is_offered, is_default) {
        (false, _) => cell(DIM, "·"),
        (true, false) => cell(GOOD, "○"),
        (true, true) => cell(GOOD.bold(), "◉"),
    }
}

pub(crate) const LEVEL_LEGEND: &str = "◉ default  ○ offered  · not offered";

/// Rows in aligned columns. A row's last cell may be of any length and have several lines.
#[derive(Default)]
pub(crate) struct Table(Vec<Vec<Cell>>);

impl Table {
    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.0.push(cells.into_iter().collect());
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut widths = vec![0; self.0.iter().map(Vec::len).max().unwrap_or(0)];
        for (_, cells) in self.0.iter().filter_map(|row| row.split_last()) {
            cells.iter().zip(&mut widths).for_each(|(cell, width)| *width = cell.1.width().max(*width));
        }
        for row in &self.0 {
            // Padding is written only ahead of text, so that no line ends in spaces.
            let (mut start, mut written) = (0, 0);
            for (Cell(style, text), width) in row.iter().zip(&widths) {
                for (index, line) in text.lines().enumerate() {
                    if index > 0 {
                        f.write_char('\n')?;
                        written = 0;
                    }
                    if !line.is_empty() {
                        write!(f, "{}{style}{line}{style:#}", " ".repeat(usize::saturating_sub(start, written)))?;
                        written = start + line.width();
                    }
                }
                start += width + 2;
            }
            f.write_char('\n')?;
        }
        Ok(())
    }
}

/// Prints a result, in colour if it goes to a terminal.
pub(crate) fn print(result: impl Display) -> io::Result<()> {
    let text = result.to_string();
    match anstream::AutoStream::choice(&io::stdout()) {
        anstream::ColorChoice::Never => {
            io::stdout().write_all(anstream::adapter::strip_str(&text).to_string().as_bytes())
        }
        _ => anstream::stdout().write_all(text.as_bytes()),
    }
}

pub(crate) fn print_json(result: impl Serialize) -> io::Result<()> {
    let mut json = String::new();
    for c in serde_json::to_string_pretty(&result)?.chars() {
        match c {
            // JSON allows these control characters as they are, and a terminal obeys them.
            '\u{7f}'..='\u{9f}' => json += &format!("\\u{:04x}", u32::from(c)),
            _ => json.push(c),
        }
    }
    io::stdout().write_all((json + "\n").as_bytes())
}

/// Shows warnings and errors, or as much as `THINKDIAL_LOG` asks for.
pub(crate) fn log_to_stderr() {
    let level = std::env::var("THINKDIAL_LOG").ok().and_then(|level| level.parse().ok());
    log::set_max_level(level.unwrap_or(log::LevelFilter::Warn));
    log::set_logger(&Logger).expect("only main sets a logger");
}

/// Hides the records from under this target, for a command whose result says the same.
pub(crate) fn mute(target: &'static str) {
    MUTED.get_or_init(|| target);
}

static MUTED: std::sync::OnceLock<&str> = std::sync::OnceLock::new();

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, about: &log::Metadata<'_>) -> bool {
        // The HTTP and database clients' records may hold keys or conversations.
        const LIBRARIES: [&str; 7] = ["h2", "hyper", "reqwest", "rustls", "rustyline", "tokio_", "tungstenite"];
        !LIBRARIES.iter().chain(MUTED.get()).any(|hidden| about.target().starts_with(hidden))
    }

    fn log(&self, record: &log::Record<'_>) {
        let (style, label) = match record.level() {
            log::Level::Error => (BAD, "error"),
            log::Level::Warn => (CAUTION, "warning"),
            log::Level::Info => (DIM, "info"),
            log::Level::Debug | log::Level::Trace => (DIM, "debug"),
        };
        if self.enabled(record.metadata()) {
            // With standard error closed there is nobody to tell.
            let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", Inert(record.args()));
        }
    }

    fn flush(&self) {}
}
