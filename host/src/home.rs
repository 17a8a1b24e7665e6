//! Where a user's files are.

use std::path::{Path, PathBuf};

use etcetera::{BaseStrategy, choose_base_strategy};

use crate::{Error, Result};

/// The folders that hold a user's configuration, plugins, catalogs and sessions. None of them has to exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    config: PathBuf,
    data: PathBuf,
}

impl Home {
    /// `THINKDIAL_HOME`, or else the platform's usual folders.
    pub fn from_env() -> Result<Home> {
        if let Some(folder) = std::env::var_os("THINKDIAL_HOME").filter(|folder| !folder.is_empty()) {
            return Ok(Home::at(folder));
        }
        let usual = choose_base_strategy()
            .map_err(|_| Error::file(Path::new("~"), "there is no home folder; set THINKDIAL_HOME"))?;
        Ok(Home { config: usual.config_dir().join("thinkdial"), data: usual.data_dir().join("thinkdial") })
    }

    /// Everything in one folder.
    pub fn at(folder: impl Into<PathBuf>) -> Home {
        let folder = folder.into();
        Home { config: folder.clone(), data: folder }
    }

    /// The configuration.
    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.json5")
    }

    /// The folder for whatever else is kept.
    pub fn data(&self) -> &Path {
        &self.data
    }

    /// The installed plugins.
    pub fn plugins(&self) -> PathBuf {
        self.data.join("plugins")
    }

    /// The imported catalogs.
    pub fn catalogs(&self) -> PathBuf {
        self.data.join("catalogs")
    }

    /// The SQLite session store.
    pub fn sessions(&self) -> PathBuf {
        self.data.join("sessions.db")
    }
}
