//! Which plugin answers for each provider, dialect, runtime and tool.

use std::{path::PathBuf, sync::Arc};

use foldhash::HashMap;
use thinkdial_plugin_api::{
    Description, Dialect, Endpoint, Package, Ultra,
    abi::{Failure, Hooks},
};

use super::{Library, PluginOrigin, PluginReport, PluginStatus, exports, library::one_line};
use crate::{Error, Result, config::Config};

/// A plugin as it was found: started, or with the reason why not.
#[derive(Clone)]
pub(crate) struct Found {
    /// `None` if it is linked in.
    pub(crate) path: Option<PathBuf>,
    pub(crate) library: Result<Arc<Library>, String>,
}

/// A plugin in use, with its settings.
pub(crate) struct Plugin {
    pub(crate) library: Arc<Library>,
    pub(crate) config: Option<String>,
    path: Option<PathBuf>,
}

impl Plugin {
    pub(crate) fn id(&self) -> &'static str {
        self.library.id
    }

    pub(crate) fn description(&self) -> &Description {
        &self.library.description
    }

    /// Calls a hook. An error is the plugin's refusal, and a panic is its fault.
    #[inline]
    pub(crate) fn call<T>(&self, hook: impl FnOnce(Hooks) -> Result<T, Failure>) -> Result<T> {
        hook(self.library.hooks).map_err(|failure| match failure.panicked {
            true => self.fault(format_args!("panicked ({})", one_line(&failure.message))),
            false => Error::Refused(failure.message.into()),
        })
    }

    pub(crate) fn fault(&self, deed: impl std::fmt::Display) -> Error {
        Error::Plugin { plugin: self.id().into(), problem: format!("{deed}; report this to its author") }
    }
}

#[derive(Default)]
pub(crate) struct Registry {
    /// In search order. Wherever two could answer, the first does.
    plugins: Vec<Plugin>,
    /// Each provider id's plugin and endpoint, as indices.
    owners: HashMap<String, (usize, usize)>,
    request_fallbacks: HashMap<String, usize>,
    profile_fallbacks: HashMap<String, usize>,
    runtimes: HashMap<String, Ultra>,
    /// Why a file failed, by the provider that its name suggests.
    failures: HashMap<String, String>,
    pub(crate) reports: Vec<PluginReport>,
}

impl Registry {
    /// Takes the plugins in search order, the loaded ones first.
    pub(crate) fn new(found: Vec<Found>, config: &Config) -> Registry {
        let mut registry = Registry::default();
        for Found { path, library } in found {
            let id = library.as_ref().ok().map(|library| library.id);
            let is_taken = |report: &PluginReport| report.status == PluginStatus::Ok && report.id.as_deref() == id;
            if path.is_none() && registry.reports.iter().any(is_taken) {
                continue;
            }
            let report = registry.admit(path, library, config);
            registry.reports.push(report);
        }
        registry
    }

    fn admit(&mut self, path: Option<PathBuf>, library: Result<Arc<Library>, String>, config: &Config) -> PluginReport {
        let shown = path.as_ref().map(|path| path.display().to_string());
        let started = library.as_ref().ok();
        let mut report = PluginReport {
            id: started.map(|library| library.id.into()),
            version: started.map(|library| library.version.into()),
            origin: if path.is_some() { PluginOrigin::Loaded } else { PluginOrigin::Linked },
            path: shown.clone(),
            status: PluginStatus::Ok,
            enabled: false,
            providers: started.into_iter().flat_map(|library| library.providers()).map(Into::into).collect(),
            tool: started.and_then(|library| Some(library.description.tool.as_ref()?.name.clone())),
        };
        let admitted = library.and_then(|library| {
            let entry = config.plugin(library.id);
            let enabled = entry.and_then(|entry| entry.enabled).unwrap_or(library.description.tool.is_none());
            if enabled {
                self.add(Plugin { library, config: entry.and_then(|entry| entry.config.clone()), path: path.clone() })?;
            }
            Ok(enabled)
        });
        match admitted {
            Ok(enabled) => report.enabled = enabled,
            Err(problem) => {
                let line = format!("{}: {problem}", shown.as_deref().unwrap_or("a linked plugin"));
                log::warn!("{line}");
                if let Some(name) = path.as_deref().map(exports::crate_name) {
                    self.failures.insert(name.trim_start_matches(exports::CRATE_PREFIX).into(), line.clone());
                }
                report.status = PluginStatus::Failed(line);
            }
        }
        report
    }

    fn add(&mut self, plugin: Plugin) -> Result<(), String> {
        if let Some((claim, Some(winner))) = plugin.path.as_ref().and(self.rival(&plugin)) {
            return Err(format!("conflict: {claim} is taken by {}; remove one of the two", winner.display()));
        }
        let (index, description) = (self.plugins.len(), plugin.description());
        for (place, endpoint) in description.endpoints.iter().enumerate() {
            claim(&mut self.owners, &endpoint.ids, (index, place));
        }
        claim(&mut self.request_fallbacks, &description.request_fallbacks, index);
        claim(&mut self.profile_fallbacks, &description.profile_fallbacks, index);
        description.runtimes.iter().for_each(|runtime| claim(&mut self.runtimes, [&runtime.id], runtime.ultra));
        self.plugins.push(plugin);
        Ok(())
    }

    /// What an earlier plugin has that this one wants, and that plugin's file.
    fn rival(&self, plugin: &Plugin) -> Option<(String, Option<&PathBuf>)> {
        let twin = self.plugins.iter().find(|other| other.id() == plugin.id());
        let owner = |id| Some((format!("the provider {id}"), self.owner(id)?.path.as_ref()));
        twin.map(|twin| (format!("the id {}", twin.id()), twin.path.as_ref()))
            .or_else(|| plugin.library.providers().find_map(owner))
    }

    pub(crate) fn plugins(&self) -> &[Plugin] {
        &self.plugins
    }

    #[inline]
    pub(crate) fn owner(&self, provider: &str) -> Option<&Plugin> {
        self.owners.get(provider).map(|&(plugin, _)| &self.plugins[plugin])
    }

    #[inline]
    pub(crate) fn endpoint(&self, provider: &str) -> Option<&Endpoint> {
        self.owners.get(provider).map(|&(plugin, place)| &self.plugins[plugin].description().endpoints[place])
    }

    /// The other provider ids of this provider's plugin.
    pub(crate) fn siblings<'a>(&'a self, provider: &'a str) -> impl Iterator<Item = &'a str> {
        self.owner(provider).into_iter().flat_map(|plugin| plugin.library.providers()).filter(move |id| *id != provider)
    }

    /// Refuses a provider whose plugin is there but broken, so that it never gets a generic menu in silence.
    pub(crate) fn check_not_broken(&self, provider: &str) -> Result<()> {
        if self.failures.is_empty() || self.owners.contains_key(provider) {
            return Ok(());
        }
        self.failures.get(&provider.replace('-', "_")).map_or(Ok(()), |failure| {
            Err(Error::Plugin { plugin: provider.into(), problem: format!("failed to load: {failure}") })
        })
    }

    pub(crate) fn request_fallback(&self, dialect: Dialect<'_>) -> Option<&Plugin> {
        self.request_fallbacks.get(dialect.as_str()).map(|&plugin| &self.plugins[plugin])
    }

    pub(crate) fn profile_fallback(&self, dialect: Dialect<'_>) -> Option<&Plugin> {
        self.profile_fallbacks.get(dialect.as_str()).map(|&plugin| &self.plugins[plugin])
    }

    /// The wire form behind a models.dev `npm` name.
    pub(crate) fn package(&self, npm: &str) -> Option<&Package> {
        self.plugins.iter().flat_map(|plugin| &plugin.description().packages).find(|package| package.npm == npm)
    }

    pub(crate) fn ultra_rule(&self, runtime: &str) -> Option<Ultra> {
        self.runtimes.get(runtime).copied()
    }
}

/// Gives `value` each of the names that nobody has yet.
fn claim<'a, T: Copy>(table: &mut HashMap<String, T>, names: impl IntoIterator<Item = &'a String>, value: T) {
    for name in names {
        table.entry(name.clone()).or_insert(value);
    }
}
