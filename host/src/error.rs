//! Why the host could not answer.

use crate::{
    Level, ModelRef,
    config::{ConfigError, SecretError},
    limits::TooLarge,
    session::StoreError,
};

/// The host's result.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the host could not answer. Each reads as one line with the cause and the next step.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The configuration cannot be used.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// A key in the configuration has no value.
    #[error(transparent)]
    Secret(#[from] SecretError),
    /// The session store failed.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Some input is past its limit.
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    /// A file or folder cannot be used.
    #[error("{name}: {problem}")]
    File {
        /// Its path, or the name it was given.
        name: String,
        /// The cause and the next step.
        problem: String,
    },
    /// A plugin is at fault: it panicked, failed to load or asked for the impossible.
    #[error("plugin {plugin} {problem}")]
    Plugin {
        /// Its id.
        plugin: String,
        /// What it did.
        problem: String,
    },
    /// The request body is not what it has to be.
    #[error("the request body {0}")]
    Body(String),
    /// A plugin, a tool or a rule refuses what was asked, in these words.
    #[error("{0}")]
    Refused(String),
    /// Nothing says which model to use.
    #[error("no model is chosen; name one as provider/model, or set agents.defaults.model in the configuration")]
    NoModel,
    /// The configuration has no agent with this id.
    #[error("there is no agent {0:?}; use main, or add it to agents.entries in the configuration")]
    UnknownAgent(String),
    /// The operator's ceiling leaves a model with no level.
    #[error("{model} has no thinking level within the operator's limit (thinkingMax: {ceiling}); use another model")]
    NoLevelAllowed {
        /// The model.
        model: ModelRef,
        /// The ceiling.
        ceiling: Level,
    },
    /// Nothing says where this provider is.
    #[error("{}", unknown_provider(provider, suggestion.as_deref()))]
    UnknownProvider {
        /// Its id.
        provider: String,
        /// A known provider with a similar id.
        suggestion: Option<String>,
    },
    /// A provider needs a key and has none.
    #[error("{provider} needs a key; set {}, or models.providers.{provider}.apiKey", variables.join(" or "))]
    MissingKey {
        /// Its id.
        provider: String,
        /// The environment variables that may hold the key.
        variables: Vec<String>,
    },
}

impl Error {
    pub(crate) fn file(path: &std::path::Path, problem: impl ToString) -> Error {
        Error::File { name: path.display().to_string(), problem: problem.to_string() }
    }
}

fn unknown_provider(provider: &str, suggestion: Option<&str>) -> String {
    let guess = suggestion.map(|id| format!("did you mean {id}? Otherwise ")).unwrap_or_default();
    format!("the provider {provider:?} has no address; {guess}add it to models.providers, with its baseUrl and api")
}
