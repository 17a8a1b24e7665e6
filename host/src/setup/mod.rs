//! Making a host from plugins, catalogs and a configuration, and making it again when they change.

mod reload;
mod sources;

use std::{path::PathBuf, sync::Arc, time::Instant};

use arc_swap::ArcSwap;
use parking_lot::Mutex;
pub use reload::ImportReport;
pub(crate) use sources::Sources;
use thinkdial_plugin_api::abi::Entry;

use self::sources::ConfigSource;
use crate::{
    Home, Host, Result,
    config::Config,
    host::{Clock, Shared},
    plugin::{Found, Library, Opening},
    session::{MemoryStore, SessionStore},
};

/// Describes a [`Host`]. It reads only the files and folders that it is told of.
#[must_use]
pub struct HostBuilder {
    sources: Sources,
    linked: Vec<&'static Entry>,
    bundled: &'static [&'static Entry],
    store: Option<Arc<dyn SessionStore>>,
    clock: Clock,
}

impl Default for HostBuilder {
    fn default() -> HostBuilder {
        #[cfg(feature = "bundled")]
        let bundled = &crate::plugin::bundled::PLUGINS;
        #[cfg(not(feature = "bundled"))]
        let bundled = &[];
        HostBuilder {
            sources: Sources::default(),
            linked: Vec::new(),
            bundled,
            store: None,
            clock: Arc::new(Instant::now),
        }
    }
}

impl HostBuilder {
    /// Uses a user's configuration, plugins and catalogs, and with the feature `sqlite` their sessions too.
    pub fn home(mut self, home: Home) -> Self {
        self.sources.home = Some(home);
        self
    }

    /// Uses this configuration and not the home's.
    pub fn config(mut self, config: Config) -> Self {
        self.sources.config = ConfigSource::Given(Arc::new(config));
        self
    }

    /// Reads this configuration and not the home's.
    pub fn config_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.sources.config = ConfigSource::File(path.into());
        self
    }

    /// Imports a catalog, over the home's and those given before it.
    pub fn catalog_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.sources.catalogs.push(path.into());
        self
    }

    /// Loads the plugins in a folder, or one file, ahead of the configuration's and the home's.
    pub fn plugin_path(mut self, path: impl Into<PathBuf>) -> Self {
        self.sources.plugin_paths.push(path.into());
        self
    }

    /// Links a plugin in, ahead of the bundled ones: `.link(&my_plugin::PLUGIN)`.
    pub fn link(mut self, plugin: &'static Entry) -> Self {
        self.linked.push(plugin);
        self
    }

    /// Leaves out the bundled plugins.
    pub fn no_bundled(self) -> Self {
        HostBuilder { bundled: &[], ..self }
    }

    /// Keeps sessions in this store.
    pub fn store(self, store: Arc<dyn SessionStore>) -> Self {
        HostBuilder { store: Some(store), ..self }
    }

    /// Allows [`Host::reload`]. Plugins are then opened from private copies, so their files may be overwritten.
    pub fn reloadable(mut self) -> Self {
        self.sources.opening = Opening::PrivateCopy;
        self
    }

    /// Times fast mode's `auto` by this clock.
    pub fn clock(self, now: impl Fn() -> Instant + Send + Sync + 'static) -> Self {
        HostBuilder { clock: Arc::new(now), ..self }
    }

    /// Loads everything. A plugin that fails is reported by [`Host::plugins`] and stops nothing.
    pub fn build(self) -> Result<Host> {
        self.build_with_store(|_| Ok(None))
    }

    /// A host that reads no file, in which this plugin comes before any other.
    pub(crate) fn build_around(mut self, library: Arc<Library>) -> Host {
        self.sources.linked.push(Found { path: None, library: Ok(library) });
        self.build().expect("only files can fail to load")
    }

    /// The same as [`build`](Self::build), with the store that `choose` picks for the configuration, if it picks one.
    pub fn build_with_store(
        self,
        choose: impl FnOnce(&Config) -> Result<Option<Arc<dyn SessionStore>>>,
    ) -> Result<Host> {
        let HostBuilder { mut sources, linked, bundled, store, clock } = self;
        let link = |entry: &&'static Entry| Found { path: None, library: Library::link(entry).map(Arc::new) };
        sources.linked.extend(linked.iter().chain(bundled).map(link));
        let state = sources.load()?;
        let home = sources.home.clone();
        let store = choose(&state.config)?.or(store).unwrap_or_else(|| usual_store(home.as_ref()));
        Ok(Host(Arc::new(Shared {
            state: ArcSwap::from_pointee(state),
            sources: Mutex::new(sources),
            home,
            store,
            clock,
        })))
    }
}

fn usual_store(home: Option<&Home>) -> Arc<dyn SessionStore> {
    match home {
        #[cfg(feature = "sqlite")]
        Some(home) => Arc::new(crate::session::SqliteStore::new(home.sessions())),
        _ => Arc::new(MemoryStore::default()),
    }
}
