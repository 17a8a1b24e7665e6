//! The configuration: JSON5 in the shape of `openclaw.json`.
//!
//! Sections that are not ours are ignored. A bad value or a near miss of a key is a warning, and counts as unset.
//! An operator limit that would not take effect is an error.
//!
//! ```
//! use thinkdial::{Level, Source, config::Config};
//!
//! let config = Config::parse("{ agents: { defaults: { thinkingDefault: 'low', thinkingMax: 'high' } } }")?;
//! let agent = config.agent(Some("main"));
//! assert_eq!(agent.limits().thinking_max, Some(Level::High));
//! assert_eq!(agent.for_model("acme", "large").thinking(), Some((Level::Low, Source::Global)));
//! # Ok::<(), thinkdial::config::ConfigError>(())
//! ```

mod agents;
mod gateway;
mod heartbeat;
mod models;
mod node;
mod operator;
mod plugins;
mod providers;
mod secret;
mod spelling;
pub(crate) mod syntax;
mod view;

use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
};

pub use gateway::{GatewayAuth, GatewayConfig, Scope, ScopedToken, UnknownScope};
pub use heartbeat::Heartbeat;
pub use operator::OperatorLimits;
pub use plugins::PluginEntry;
pub use providers::{CliBackend, ProviderConfig};
pub use secret::{Secret, SecretError};
use serde_json::Value;
pub use view::{AgentView, ModelView};

use self::{
    agents::Agents,
    node::{Node, Reader},
    secret::Variables,
};
use crate::{file, limits};

/// The agent that exists in every configuration.
pub const MAIN_AGENT: &str = "main";

/// The top-level keys that we read.
const SECTIONS: &[&str] = &["agents", "models", "plugins", "gateway", "session"];

/// A configuration, checked and ready to be asked on every turn. The default is an empty one.
#[derive(Clone, Debug, Default)]
pub struct Config {
    agents: Agents,
    providers: BTreeMap<String, ProviderConfig>,
    cli_backends: BTreeMap<String, CliBackend>,
    plugin_paths: Vec<PathBuf>,
    plugins: BTreeMap<String, PluginEntry>,
    gateway: GatewayConfig,
    session_store: Option<Secret>,
    variables: Variables,
    warnings: Vec<String>,
}

impl Config {
    /// Reads a file. Relative paths in it start at its folder.
    pub fn load(path: &Path) -> Result<Config, ConfigError> {
        let load = || {
            let unreadable = |error| ConfigError::new(format!("cannot read the configuration: {error}"));
            let text = file::read_text(path).map_err(unreadable)?;
            Config::from_text(&text, std::path::absolute(path).map_err(unreadable)?.parent())
        };
        load().map_err(|error| ConfigError { file: Some(path.to_owned()), ..error })
    }

    /// Reads JSON5 text.
    pub fn parse(text: &str) -> Result<Config, ConfigError> {
        limits::FILE.check(text.len()).map_err(ConfigError::new)?;
        Config::from_text(text, None)
    }

    /// Reads a document that is already parsed.
    pub fn from_value(document: &Value) -> Result<Config, ConfigError> {
        Config::read(document, None, Vec::new())
    }

    fn from_text(text: &str, folder: Option<&Path>) -> Result<Config, ConfigError> {
        let (document, warnings) = syntax::parse(text)?;
        Config::read(&document, folder, warnings)
    }

    fn read(document: &Value, folder: Option<&Path>, warnings: Vec<String>) -> Result<Config, ConfigError> {
        if !document.is_object() {
            return Err(ConfigError::new("a configuration is one object; put its sections between { and }"));
        }
        let reader = Reader::new(Variables::read(&document["env"]), warnings);
        let root = reader.root(document).object(SECTIONS);
        let providers = providers::read(&root.get("models").object(&["providers"]).get("providers"));
        let agents = root.get("agents");
        let plugins = root.get("plugins").object(&["load", "entries"]);
        let config = Config {
            agents: Agents::read(&agents, &providers),
            providers,
            cli_backends: providers::read_cli_backends(&agents.get("defaults").get("cliBackends")),
            plugin_paths: plugins::read_paths(&plugins.get("load").object(&["paths"]).get("paths"), folder),
            plugins: plugins::read_entries(&plugins.get("entries")),
            gateway: GatewayConfig::read(&root.get("gateway")),
            session_store: read_session_store(&root.get("session").object(&["store"]).get("store")),
            variables: reader.variables.clone(),
            warnings: Vec::new(),
        };
        operator::audit(document, &reader);
        Ok(Config { warnings: reader.finish()?, ..config })
    }

    /// What was ignored and why, each as `path: problem; suggestion`.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether turns may run as this agent.
    pub fn has_agent(&self, id: &str) -> bool {
        id.trim().eq_ignore_ascii_case(MAIN_AGENT) || by_id(&self.agents.entries, id).is_some()
    }

    /// Every agent's id, `main` first.
    pub fn agent_ids(&self) -> impl Iterator<Item = &str> {
        let others = self.agents.entries.keys().map(String::as_str).filter(|id| *id != MAIN_AGENT);
        std::iter::once(MAIN_AGENT).chain(others)
    }

    /// The settings of an agent over `agents.defaults`; for an unknown or absent one, the defaults alone.
    #[inline]
    pub fn agent(&self, id: Option<&str>) -> AgentView<'_> {
        AgentView { config: self, own: id.and_then(|id| by_id(&self.agents.entries, id)) }
    }

    /// The entries of `models.providers`, by id.
    pub fn providers(&self) -> impl Iterator<Item = &ProviderConfig> {
        self.providers.values()
    }

    /// One entry of `models.providers`.
    pub fn provider(&self, id: &str) -> Option<&ProviderConfig> {
        by_id(&self.providers, id)
    }

    /// How to start the command-line backend with this runtime id.
    pub fn cli_backend(&self, runtime: &str) -> Option<&CliBackend> {
        by_id(&self.cli_backends, runtime)
    }

    /// The files and folders of `plugins.load.paths`, all absolute.
    pub fn plugin_paths(&self) -> &[PathBuf] {
        &self.plugin_paths
    }

    /// One entry of `plugins.entries`.
    pub fn plugin(&self, id: &str) -> Option<&PluginEntry> {
        by_id(&self.plugins, id)
    }

    /// The `gateway` section.
    pub fn gateway(&self) -> &GatewayConfig {
        &self.gateway
    }

    /// The database URL in `session.store`. Never a file's path.
    pub fn session_store(&self) -> Option<&Secret> {
        self.session_store.as_ref()
    }

    /// A variable that is not blank, from the environment or else from the `env` section.
    pub fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name)
    }
}

fn read_session_store(node: &Node) -> Option<Secret> {
    if let Some(text) = node.value.as_str().filter(|text| !text.contains("://")) {
        // OpenClaw's own session files are its alone.
        if text.contains("{agentId}") || text.ends_with(".json") || text.ends_with(".sqlite") {
            return None;
        }
        if !text.contains('$') {
            return node.expected("a postgres:// URL");
        }
    }
    node.secret()
}

/// Looks up an id, ignoring its case and the space around it. The usual spelling allocates nothing.
#[inline]
fn by_id<'a, T>(entries: &'a BTreeMap<String, T>, id: &str) -> Option<&'a T> {
    if entries.is_empty() {
        return None;
    }
    entries.get(id).or_else(|| {
        let is_normal = id.bytes().all(|byte| byte.is_ascii_graphic() && !byte.is_ascii_uppercase());
        if is_normal { None } else { entries.get(&id.trim().to_lowercase()) }
    })
}

/// Why a configuration cannot be used: one line with the file, the place, the cause and the next step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigError {
    file: Option<PathBuf>,
    problem: String,
}

impl ConfigError {
    fn new(problem: impl ToString) -> ConfigError {
        ConfigError { file: None, problem: problem.to_string() }
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{}: {}", file.display(), self.problem),
            None => f.write_str(&self.problem),
        }
    }
}

impl std::error::Error for ConfigError {}
