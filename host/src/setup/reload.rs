//! Changes to a running host. Each is one atomic step, and one that fails changes nothing.

use std::{io::Write, path::PathBuf, sync::Arc};

use serde::Serialize;

use crate::{Error, Host, Result, Row, catalog::import, file, limits, plugin::Opening};

/// What [`Host::import_catalog`] kept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ImportReport {
    /// Where the copy is.
    pub path: PathBuf,
    /// How many models it has.
    pub models: usize,
    /// How many of them have a control that no plugin knows how to send, and that their menus therefore lack.
    pub limited: usize,
    /// Each row that was left out, with the reason.
    pub skipped: Vec<String>,
}

impl Host {
    /// Takes up changed plugins, catalogs and configuration, while other threads keep resolving.
    ///
    /// It fails, and the old state stays, if the configuration is bad or a file that was in use has gone bad.
    /// The session store stays the same. The host must have been built [`reloadable`](crate::HostBuilder::reloadable).
    pub fn reload(&self) -> Result<()> {
        let mut sources = self.sources();
        if sources.opening != Opening::PrivateCopy {
            return Err(Error::Refused("this host cannot reload; build it with HostBuilder::reloadable".into()));
        }
        let state = sources.load()?;
        self.0.state.store(Arc::new(state));
        Ok(())
    }

    /// Reloads if any file has changed since the last attempt, and says whether it did. Cheap enough to poll.
    pub fn reload_if_changed(&self) -> Result<bool> {
        let changed = self.sources().have_changed();
        if changed { self.reload().map(|()| true) } else { Ok(false) }
    }

    /// Keeps a catalog in the home under this name, in place of an earlier one, and uses it from now on.
    ///
    /// It may be models.dev's `api.json`, OpenRouter's model list, or a list of [`Row`]s.
    pub fn import_catalog(&self, name: &str, catalog: &[u8]) -> Result<ImportReport> {
        limits::FILE.check(catalog.len())?;
        let no_home = || Error::Refused("this host keeps no catalogs; build it with HostBuilder::home".into());
        let folder = self.home().ok_or_else(no_home)?.catalogs();
        let (mut sources, state) = (self.sources(), self.state());
        let text = file::decode(catalog);
        let import = import::read(name, &text, &state.registry)?;
        let path = folder.join(format!("{}.json", file_stem(name)));
        let keep = || {
            std::fs::create_dir_all(&folder)?;
            let mut copy = tempfile::NamedTempFile::new_in(&folder)?;
            copy.write_all(import::to_keep(&text).as_bytes())?;
            copy.as_file().sync_all()?;
            copy.persist(&path).map_err(|failure| failure.error)
        };
        keep().map_err(|error| Error::file(&path, format!("cannot be written: {error}")))?;
        self.0.state.store(Arc::new(sources.load_over(&state)?));
        let is_limited = |row: &&Row| row.facts().iter().any(|(fact, _)| fact == import::UNSENT);
        let limited = import.rows.iter().filter(is_limited).count();
        Ok(ImportReport { path, models: import.rows.len(), limited, skipped: import.skipped })
    }
}

/// A name may be a URL or a path, and must not lead out of the folder.
fn file_stem(name: &str) -> String {
    let name = name.strip_suffix(".json").unwrap_or(name);
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '.' && c != '_').map(|word| word.trim_matches('.'));
    let stem: String = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").chars().take(60).collect();
    if stem.is_empty() { "catalog".into() } else { stem }
}
