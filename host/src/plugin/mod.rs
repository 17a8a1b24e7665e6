//! Plugins: finding them, opening them, and knowing which one answers for what.

#[cfg(feature = "bundled")]
pub(crate) mod bundled;
mod exports;
mod install;
mod library;
mod loader;
mod registry;
mod trust;

use std::path::PathBuf;

pub(crate) use library::{Library, one_line};
pub(crate) use loader::{Opening, open};
pub(crate) use registry::{Found, Plugin, Registry};
use serde::Serialize;

/// What became of one plugin, linked in or found in a folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PluginReport {
    /// Its id, if it got as far as telling it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Its own version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// How it came into the host.
    pub origin: PluginOrigin,
    /// Its file, if it was loaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Whether it works.
    #[serde(flatten)]
    pub status: PluginStatus,
    /// Whether it is in use. A provider is unless the configuration switches it off; a tool has to be switched on.
    pub enabled: bool,
    /// The provider ids that it claims.
    pub providers: Vec<String>,
    /// The tool that it offers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
}

/// How a plugin came into the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PluginOrigin {
    /// As part of the program.
    Linked,
    /// From a file.
    Loaded,
}

/// Whether a plugin works.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase", tag = "status", content = "error")]
pub enum PluginStatus {
    /// It does.
    Ok,
    /// It does not: one line with the file, the cause and the remedy.
    Failed(String),
}

/// The plugin files in a folder, in the order of their names.
pub(crate) fn files_in(folder: &std::path::Path) -> std::io::Result<Vec<PathBuf>> {
    crate::file::list(folder, std::env::consts::DLL_EXTENSION)
}
