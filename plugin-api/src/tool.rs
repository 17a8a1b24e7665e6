//! The trait that a tool plugin implements, and the host as a tool sees it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Level, Result, Row, unsupported_level};

/// A tool that models can call. It is off until `plugins.entries.<id>.enabled` is true.
pub trait Tool {
    /// Its name, which is also the plugin's id, and what a model needs to know to call it.
    fn describe() -> ToolDescription;

    /// Runs the tool. The text, or the error, goes back to the model.
    fn call(arguments: Value, host: &dyn Host) -> Result<String>;
}

/// A tool, as a model is told of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolDescription {
    /// The name that a model calls.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
}

impl ToolDescription {
    /// Describes a tool.
    pub fn new(name: &str, description: &str, parameters: Value) -> Self {
        ToolDescription { name: name.into(), description: description.into(), parameters }
    }
}

/// The host, for the length of a tool call. Any thread may use it.
pub trait Host: Sync {
    /// A model's levels: the same that `/think` lists, within the operator's limits.
    fn resolve_thinking_policy(&self, query: &PolicyQuery) -> Result<ThinkingPolicy>;

    /// The level that a word names, in any of the spellings that `/think` takes.
    fn normalize_thinking_level(&self, word: &str) -> Option<Level>;

    /// Asks a model, and returns its answer without the reasoning. A tool cannot turn on a paid tier.
    fn complete(&self, completion: &Completion) -> Result<String>;

    /// Adds a line to what `/trace on` shows.
    fn trace(&self, line: &str);

    /// This plugin's `plugins.entries.<id>.config`, or `null`.
    fn config(&self) -> Value;
}

/// The model whose levels a tool wants. What is left out is the calling run's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PolicyQuery {
    /// The provider's id.
    pub provider: Option<String>,
    /// The model's id.
    pub model: Option<String>,
    /// The runtime. By default, the one that a turn with this model would have.
    pub agent_runtime: Option<String>,
    /// Rows that replace the host's catalog for this call.
    pub catalog: Option<Vec<Row>>,
}

/// A model's levels, as a tool gets them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ThinkingPolicy {
    /// The provider that the query came to.
    pub provider: String,
    /// The model that the query came to.
    pub model: String,
    /// The levels, in menu order.
    pub levels: Vec<LevelOption>,
    /// The model's own default.
    pub default_level: Level,
}

/// One level of a [`ThinkingPolicy`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LevelOption {
    /// The level.
    pub id: Level,
    /// What people see.
    pub label: String,
}

impl ThinkingPolicy {
    /// Refuses a level that the model lacks, in the words of `/think`.
    pub fn require(&self, level: Level) -> Result<()> {
        if self.levels.iter().any(|option| option.id == level) {
            return Ok(());
        }
        let labels = self.levels.iter().map(|option| option.label.as_str());
        Err(unsupported_level(level, &self.provider, &self.model, labels).into())
    }
}

/// One question for a model, with no history and no tools. What is left out is the calling run's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Completion {
    /// The provider's id.
    pub provider: Option<String>,
    /// The model's id.
    pub model: Option<String>,
    /// The level, which the model must offer. By default, the one configured for the model.
    pub thinking: Option<Level>,
    /// The system prompt.
    pub system: Option<String>,
    /// The question.
    pub prompt: String,
}
