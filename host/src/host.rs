//! The host: one immutable state that readers share, replaced in a single step when anything changes.

use std::{sync::Arc, time::Instant};

use arc_swap::{ArcSwap, Guard};
use parking_lot::{Mutex, MutexGuard};
use thinkdial_plugin_api::Row;

use crate::{
    FastChoice, Home, HostBuilder, Level, ModelQuery, PluginReport, Policy, Result, Thinking, catalog::Catalog,
    config::Config, plugin::Registry, session::SessionStore, setup::Sources, subject::Subject,
};

/// The plugin host. It is `Send + Sync`, and clones share everything.
#[derive(Clone)]
pub struct Host(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) state: ArcSwap<State>,
    /// Held by whoever makes the next state. Readers never take it.
    pub(crate) sources: Mutex<Sources>,
    pub(crate) home: Option<Home>,
    pub(crate) store: Arc<dyn SessionStore>,
    pub(crate) clock: Clock,
}

pub(crate) type Clock = Arc<dyn Fn() -> Instant + Send + Sync>;

/// Everything that an answer depends on, apart from the session.
pub(crate) struct State {
    pub(crate) config: Arc<Config>,
    pub(crate) registry: Arc<Registry>,
    pub(crate) catalog: Catalog,
    /// What servers have said about their models.
    pub(crate) discovered: Vec<Row>,
}

impl State {
    /// The same plugins and imports under other upper layers.
    pub(crate) fn with(&self, config: Arc<Config>, discovered: Vec<Row>) -> State {
        let catalog = self.catalog.with_overlay(&self.registry, &discovered, &config);
        State { config, registry: self.registry.clone(), catalog, discovered }
    }
}

impl Host {
    /// A host with the bundled plugins, no configuration and sessions in memory. It reads no file.
    pub fn new() -> Host {
        Host::builder().build().expect("only files can fail to load")
    }

    /// Starts to describe a host.
    pub fn builder() -> HostBuilder {
        HostBuilder::default()
    }

    /// A model's levels, within the operator's ceiling. The runtime is taken only as given.
    ///
    /// For a model in the catalog this allocates nothing and takes no lock.
    #[inline]
    pub fn resolve_thinking_policy<'a>(&self, model: impl Into<ModelQuery<'a>>) -> Result<Policy> {
        Subject::new(&self.state(), model.into())?.policy()
    }

    /// The level that a word names, in any of the spellings that `/think` takes.
    pub fn normalize_thinking_level(&self, word: &str) -> Option<Level> {
        Level::normalize(word)
    }

    /// The level of a turn in which neither the message nor the session chooses one.
    pub fn default_thinking<'a>(&self, model: impl Into<ModelQuery<'a>>) -> Result<Thinking> {
        let state = self.state();
        let subject = Subject::for_turn(&state, model.into())?;
        Ok(Thinking::resolve(&subject, &subject.policy()?, None))
    }

    /// The fast mode of a turn in which neither the message nor the session chooses one.
    pub fn default_fast<'a>(&self, model: impl Into<ModelQuery<'a>>) -> Result<FastChoice> {
        Ok(FastChoice::resolve(&Subject::new(&self.state(), model.into())?, None))
    }

    /// What became of each plugin, in search order.
    pub fn plugins(&self) -> Vec<PluginReport> {
        self.state().registry.reports.clone()
    }

    /// The configuration in force.
    pub fn config(&self) -> Arc<Config> {
        self.state().config.clone()
    }

    /// The user's folders, if the host was given them.
    pub fn home(&self) -> Option<&Home> {
        self.0.home.as_ref()
    }

    /// The session store, for transcripts. Change settings with [`patch_session`](Self::patch_session), which validates.
    pub fn sessions(&self) -> &Arc<dyn SessionStore> {
        &self.0.store
    }

    /// A host with today's plugins, catalogs and sessions under another configuration. It never reloads.
    pub fn with_config(&self, config: Config) -> Host {
        let state = self.state();
        Host(Arc::new(Shared {
            state: ArcSwap::from_pointee(state.with(Arc::new(config), state.discovered.clone())),
            sources: Mutex::default(),
            home: None,
            store: self.0.store.clone(),
            clock: self.0.clock.clone(),
        }))
    }

    #[inline]
    pub(crate) fn state(&self) -> Guard<Arc<State>> {
        self.0.state.load()
    }

    pub(crate) fn sources(&self) -> MutexGuard<'_, Sources> {
        self.0.sources.lock()
    }
}

impl Default for Host {
    fn default() -> Host {
        Host::new()
    }
}

impl std::fmt::Debug for Host {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Host").field("plugins", &self.state().registry.reports).finish_non_exhaustive()
    }
}
