//! What a plugin says about itself when it is loaded.

use serde::{Deserialize, Serialize};

use crate::{Dialect, ToolDescription};

/// A plugin's identity, and what it answers for. Its version is its crate's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Description {
    /// The plugin's id: letters, digits, `-`, `_` and `.`.
    pub id: String,
    /// The providers that it owns.
    pub endpoints: Vec<Endpoint>,
    /// The dialects whose requests it shapes when a provider has no plugin, or its plugin declines.
    pub request_fallbacks: Vec<String>,
    /// The dialects whose rows it gives a profile in the same case.
    pub profile_fallbacks: Vec<String>,
    /// The runtimes that it owns.
    pub runtimes: Vec<Runtime>,
    /// The models.dev `npm` names that it serves.
    pub packages: Vec<Package>,
    /// Its tool, if it is a tool plugin.
    pub tool: Option<ToolDescription>,
}

impl Description {
    /// A plugin that answers for nothing yet.
    pub fn new(id: &str) -> Description {
        Description { id: id.into(), ..Description::default() }
    }

    /// Owns a provider.
    pub fn provider(mut self, endpoint: Endpoint) -> Self {
        self.endpoints.push(endpoint);
        self
    }

    /// Shapes the requests of this dialect that no other plugin does.
    pub fn request_fallback(mut self, dialect: Dialect<'_>) -> Self {
        self.request_fallbacks.push(dialect.as_str().into());
        self
    }

    /// Gives a profile to the rows of this dialect that no other plugin does.
    pub fn profile_fallback(mut self, dialect: Dialect<'_>) -> Self {
        self.profile_fallbacks.push(dialect.as_str().into());
        self
    }

    /// Owns a runtime, and says when it offers ultra.
    pub fn runtime(mut self, id: &str, ultra: Ultra) -> Self {
        self.runtimes.push(Runtime { id: id.to_lowercase(), ultra });
        self
    }

    /// Serves the models.dev entries with this `npm` name.
    pub fn package(mut self, package: Package) -> Self {
        self.packages.push(package);
        self
    }
}

/// A provider, and how to reach it unless the configuration says otherwise.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Endpoint {
    /// The provider's id, then its other ids.
    pub ids: Vec<String>,
    /// The API that it speaks.
    pub dialect: Option<String>,
    /// Its address.
    pub base_url: Option<String>,
    /// An environment variable that replaces the address.
    pub base_url_variable: Option<String>,
    /// The environment variables that may hold its key, in order. With none, it needs no key.
    pub key_variables: Vec<String>,
    /// Whether its reasoning only ever arrives in fields of its own, so that tags in an answer are text.
    pub native_reasoning: bool,
    /// The runtime that runs its models, if not the embedded one.
    pub runtime: Option<String>,
    /// Whether its list of models, `{"data": [{"id": …}]}`, can be imported as a catalog.
    pub has_model_list: bool,
}

impl Endpoint {
    /// The provider with this id.
    pub fn new(id: &str) -> Endpoint {
        Endpoint::default().alias(id)
    }

    /// Gives the provider another id.
    pub fn alias(mut self, id: &str) -> Self {
        self.ids.push(id.trim().to_lowercase());
        self
    }

    /// States the API that it speaks.
    pub fn dialect(self, dialect: Dialect<'_>) -> Self {
        Endpoint { dialect: Some(dialect.as_str().into()), ..self }
    }

    /// States its address.
    pub fn base_url(self, url: &str) -> Self {
        Endpoint { base_url: Some(url.into()), ..self }
    }

    /// Names an environment variable that replaces the address. It may leave out the scheme and the port.
    pub fn base_url_variable(self, name: &str) -> Self {
        Endpoint { base_url_variable: Some(name.into()), ..self }
    }

    /// Names an environment variable that may hold the key.
    pub fn key_variable(mut self, name: &str) -> Self {
        self.key_variables.push(name.into());
        self
    }

    /// States that, at its own address, reasoning never arrives as tags in the answer.
    pub fn native_reasoning(self) -> Self {
        Endpoint { native_reasoning: true, ..self }
    }

    /// States that its list of models can be imported: the plugin's `read_discovery` is given each entry.
    pub fn model_list(self) -> Self {
        Endpoint { has_model_list: true, ..self }
    }

    /// Names the runtime that runs its models.
    pub fn runtime(self, id: &str) -> Self {
        Endpoint { runtime: Some(id.to_lowercase()), ..self }
    }
}

/// A way of running models other than the host's own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Runtime {
    /// Its id, as `agentRuntime` names it.
    pub id: String,
    /// When it offers ultra.
    pub ultra: Ultra,
}

/// When a runtime adds ultra to a menu.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Ultra {
    /// For every model.
    Always,
    /// For a model that offers some level of thinking.
    WhenThinking,
    /// For no model.
    #[serde(other)]
    Never,
}

/// The wire form behind a models.dev `npm` name. An imported model is offered only what this can carry, which is an
/// effort and whatever else is stated.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Package {
    /// The name.
    pub npm: String,
    /// The API that its models speak.
    pub dialect: String,
    /// Their `compat.thinkingFormat`.
    pub thinking_format: Option<String>,
    /// Whether a request can turn thinking on and off without an effort.
    pub has_switch: bool,
    /// Whether a level reaches a model that only takes a budget of tokens.
    pub has_budget: bool,
    /// Whether the plugin knows these models by family, and so knows how each takes off though a catalog is silent.
    pub has_families: bool,
}

impl Package {
    /// The models with this `npm` name speak this API.
    pub fn new(npm: &str, dialect: Dialect<'_>) -> Package {
        Package { npm: npm.into(), dialect: dialect.as_str().into(), ..Package::default() }
    }

    /// States their `compat.thinkingFormat`.
    pub fn format(self, name: &str) -> Self {
        Package { thinking_format: Some(name.into()), ..self }
    }

    /// States that a request can turn thinking on and off without an effort.
    pub fn switch(self) -> Self {
        Package { has_switch: true, ..self }
    }

    /// States that a level reaches a model that only takes a budget of tokens.
    pub fn budget(self) -> Self {
        Package { has_budget: true, ..self }
    }

    /// States that the plugin knows these models by family, and writes a switch or a budget as each needs.
    pub fn families(self) -> Self {
        Package { has_families: true, ..self.switch().budget() }
    }
}
