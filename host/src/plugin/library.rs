//! A plugin's code, and what it said about itself when it started.

use std::collections::BTreeSet;

use parking_lot::Mutex;
use thinkdial_plugin_api::{
    Description, Row,
    abi::{Entry, Failure, Hooks},
};

/// A started plugin, linked in or loaded.
pub(crate) struct Library {
    /// Lives as long as the plugin's code, which is never unloaded.
    pub(crate) id: &'static str,
    pub(crate) version: &'static str,
    pub(crate) description: Description,
    pub(crate) rows: Vec<Row>,
    pub(crate) hooks: Hooks,
}

impl Library {
    pub(crate) fn link(entry: &'static Entry) -> Result<Library, String> {
        Library::start(entry.hooks(), entry.version())
    }

    pub(super) fn start(hooks: Hooks, version: &'static str) -> Result<Library, String> {
        let failed = |failure: Failure| {
            let verb = if failure.panicked { "panicked" } else { "failed" };
            format!("it {verb} while starting ({}); report this to its author", one_line(&failure.message))
        };
        let description = hooks.describe().map_err(failed)?;
        if !is_id(&description.id) {
            return Err(format!("its id {:?} is invalid; use letters, digits, -, _ and .", description.id));
        }
        let rows = hooks.models().map_err(failed)?;
        Ok(Library { id: intern(description.id.to_lowercase()), version, description, rows, hooks })
    }

    /// Every provider id that it claims.
    pub(crate) fn providers(&self) -> impl Iterator<Item = &str> {
        self.description.endpoints.iter().flat_map(|endpoint| &endpoint.ids).map(String::as_str)
    }
}

/// Each id is leaked once, however many hosts are built.
fn intern(id: String) -> &'static str {
    static IDS: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut ids = IDS.lock();
    let id = ids.get(id.as_str()).copied().unwrap_or_else(|| id.leak());
    ids.insert(id);
    id
}

/// An id becomes part of a file's name when the plugin is installed.
fn is_id(id: &str) -> bool {
    id.len() <= 64
        && id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'))
}

/// A plugin's words, fit for one line of a terminal.
pub(crate) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
