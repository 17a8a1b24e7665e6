//! Reads the configuration, the plugins and the catalogs into one state.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use crate::{
    Error, Home, Result,
    catalog::{
        Catalog,
        import::{self, Import},
    },
    config::Config,
    file,
    host::State,
    plugin::{self, Found, Library, Opening, Registry},
};

/// Where a host's state comes from, and what was there the last time.
#[derive(Default)]
pub(crate) struct Sources {
    pub(super) home: Option<Home>,
    pub(super) config: ConfigSource,
    pub(super) catalogs: Vec<PathBuf>,
    pub(super) plugin_paths: Vec<PathBuf>,
    pub(super) linked: Vec<Found>,
    pub(super) opening: Opening,
    /// Every file and folder that the last load looked at, whether or not it succeeded.
    seen: BTreeMap<PathBuf, Option<Revision>>,
    /// The files that the state in force has something from. If one goes bad, that state is better than a new one.
    in_use: BTreeSet<PathBuf>,
    /// A library is never unloaded, so an unchanged file is not opened again.
    opened: BTreeMap<PathBuf, (Option<Revision>, Opened)>,
}

/// A library, or why it cannot be used.
type Opened = Result<Arc<Library>, String>;

#[derive(Default)]
pub(super) enum ConfigSource {
    /// The home's, if there is one.
    #[default]
    Home,
    File(PathBuf),
    Given(Arc<Config>),
}

/// Tells one content of a file or folder from another.
#[derive(Clone, Copy, PartialEq)]
struct Revision {
    size: u64,
    modified: Option<SystemTime>,
    /// Changes with a rename or a chmod too, and cannot be set back by a copy that keeps times.
    #[cfg(unix)]
    changed: (i64, i64),
}

impl Revision {
    fn of(path: &Path) -> Option<Revision> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        let file = path.metadata().ok()?;
        Some(Revision {
            size: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            changed: (file.ctime(), file.ctime_nsec()),
        })
    }
}

impl Sources {
    pub(super) fn have_changed(&self) -> bool {
        self.seen.iter().any(|(path, revision)| Revision::of(path) != *revision)
    }

    pub(super) fn load(&mut self) -> Result<State> {
        let mut in_use = BTreeSet::new();
        self.seen.clear();
        let config = self.load_config(&mut in_use)?;
        let registry = Arc::new(Registry::new(self.find_plugins(&config, &mut in_use)?, &config));
        let catalog = self.load_catalogs(&registry, &mut in_use, log::Level::Warn)?;
        let catalog = catalog.with_overlay(&registry, &[], &config);
        self.in_use = in_use;
        Ok(State { config, registry, catalog, discovered: Vec::new() })
    }

    /// The same state with the catalogs read again.
    pub(super) fn load_over(&mut self, old: &State) -> Result<State> {
        let mut in_use = self.in_use.clone();
        let catalog = self.load_catalogs(&old.registry, &mut in_use, log::Level::Debug)?;
        self.in_use = in_use;
        let catalog = catalog.with_overlay(&old.registry, &old.discovered, &old.config);
        Ok(State {
            config: old.config.clone(),
            registry: old.registry.clone(),
            catalog,
            discovered: old.discovered.clone(),
        })
    }

    /// Notes a path before it is read, so that a change during the read is seen later.
    fn look_at(&mut self, path: &Path) -> Option<Revision> {
        let revision = Revision::of(path);
        self.seen.insert(path.to_owned(), revision);
        revision
    }

    fn load_config(&mut self, in_use: &mut BTreeSet<PathBuf>) -> Result<Arc<Config>> {
        let (path, is_optional) = match (&self.config, &self.home) {
            (ConfigSource::Given(config), _) => return Ok(config.clone()),
            (ConfigSource::Home, None) => return Ok(Arc::default()),
            // An editor may remove the file for a moment while it saves, and that must not lift the operator's limits.
            (ConfigSource::Home, Some(home)) => (home.config_file(), !self.in_use.contains(&home.config_file())),
            (ConfigSource::File(path), _) => (path.clone(), false),
        };
        let is_empty = self.look_at(&path).is_some_and(|revision| revision.size == 0);
        // An editor also empties the file before it writes it, and a full disk leaves it so.
        if is_empty && self.in_use.contains(&path) {
            return Err(Error::file(&path, "it has become empty; to clear the configuration, write {} in it"));
        }
        if is_optional && path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            return Ok(Arc::default());
        }
        let config = Config::load(&path)?;
        config.warnings().iter().for_each(|warning| log::warn!("{}: {warning}", path.display()));
        in_use.extend((!is_empty).then_some(path));
        Ok(Arc::new(config))
    }

    fn find_plugins(&mut self, config: &Config, in_use: &mut BTreeSet<PathBuf>) -> Result<Vec<Found>> {
        let installed = self.home.as_ref().map(Home::plugins).filter(|folder| self.look_at(folder).is_some());
        let places = self.plugin_paths.iter().chain(config.plugin_paths()).cloned().chain(installed);
        let (mut found, mut distinct) = (Vec::new(), BTreeSet::new());
        for place in places.collect::<Vec<_>>() {
            self.look_at(&place);
            // What is not a readable folder is tried as a file, whose error then names it.
            for path in plugin::files_in(&place).unwrap_or_else(|_| vec![place]) {
                if distinct.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                    let library = self.open(&path);
                    match &library {
                        Ok(_) => drop(in_use.insert(path.clone())),
                        Err(problem) if self.in_use.contains(&path) => return Err(Error::file(&path, problem)),
                        Err(_) => {}
                    }
                    found.push(Found { path: Some(path), library });
                }
            }
        }
        found.extend(self.linked.iter().cloned());
        Ok(found)
    }

    fn open(&mut self, path: &Path) -> Opened {
        let revision = self.look_at(path);
        if let Some((_, library @ Ok(_))) = self.opened.get(path).filter(|(opened, _)| *opened == revision) {
            return library.clone();
        }
        let library = plugin::open(path, self.opening).map(Arc::new);
        self.opened.insert(path.to_owned(), (revision, library.clone()));
        library
    }

    /// Skipped rows are logged at `level`.
    fn load_catalogs(
        &mut self,
        registry: &Registry,
        in_use: &mut BTreeSet<PathBuf>,
        level: log::Level,
    ) -> Result<Catalog> {
        let folder = self.home.as_ref().map(Home::catalogs).filter(|folder| self.look_at(folder).is_some());
        let kept = folder.map(|folder| file::list(&folder, "json").map_err(|error| Error::file(&folder, error)));
        let mut imports = Vec::new();
        for path in kept.transpose()?.into_iter().flatten().chain(self.catalogs.clone()) {
            self.look_at(&path);
            let was_named = self.catalogs.contains(&path);
            match read_catalog(&path, registry) {
                Ok(import) => {
                    // The rows that a published catalog skips were named when it was imported.
                    let level = if was_named || import.is_users_own { level } else { log::Level::Debug };
                    import.skipped.iter().for_each(|row| log::log!(level, "{}: skipped {row}", path.display()));
                    imports.push(import);
                    in_use.insert(path);
                }
                Err(error) if was_named || self.in_use.contains(&path) => return Err(error),
                // A damaged copy must not stop the command that would replace it.
                Err(error) => log::warn!("{error}"),
            }
        }
        Ok(Catalog::new(registry, imports))
    }
}

fn read_catalog(path: &Path, registry: &Registry) -> Result<Import> {
    let bytes = file::read(path).map_err(|error| Error::file(path, format!("cannot read the catalog: {error}")))?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    import::read(&name, &file::decode(&bytes), registry).map_err(|error| match error {
        Error::File { problem, .. } => Error::file(path, problem),
        other => other,
    })
}
