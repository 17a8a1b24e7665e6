//! The `plugins` section.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::node::{Node, read_by_id};

/// What `plugins.entries` says of one plugin.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct PluginEntry {
    /// Whether it is switched on, if the entry says.
    pub enabled: Option<bool>,
    /// Its own settings, as JSON text.
    pub config: Option<String>,
}

/// Leaves out the plugin's settings, which may hold keys.
impl std::fmt::Debug for PluginEntry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PluginEntry").field("enabled", &self.enabled).finish_non_exhaustive()
    }
}

pub(super) fn read_entries(section: &Node) -> BTreeMap<String, PluginEntry> {
    read_by_id(section.fields(), |_, entry| {
        let entry = entry.object(&["enabled", "config"]);
        let config = entry.get("config").object(&[]).value;
        PluginEntry { enabled: entry.get("enabled").flag(), config: config.is_object().then(|| config.to_string()) }
    })
}

/// Plugins are native code, so a path never depends on the folder that the program happens to run in.
pub(super) fn read_paths(list: &Node, folder: Option<&Path>) -> Vec<PathBuf> {
    let resolve = |item: Node| {
        let path = PathBuf::from(item.expanded()?);
        let resolved = match path.strip_prefix("~") {
            Ok(rest) => std::env::home_dir().map(|home| home.join(rest)),
            Err(_) => Some(folder.unwrap_or(Path::new("")).join(path)),
        };
        resolved.filter(|path| path.is_absolute()).or_else(|| item.expected("an absolute path"))
    };
    list.items().filter_map(resolve).collect()
}
