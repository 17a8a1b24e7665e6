//! Where models are reached: `models.providers`, and the command-line backends.

use std::{collections::BTreeMap, time::Duration};

use foldhash::HashMap;
use serde_json::Value;
use thinkdial_plugin_api::{Auth, Row};

use super::{
    Secret,
    models::read_runtime,
    node::{Node, read_by_id},
};
use crate::{ModelRef, limits, model_ref::without_provider};

/// One entry of `models.providers`.
#[derive(Clone, Debug, Default)]
pub struct ProviderConfig {
    /// Its id, in lower case.
    pub id: String,
    /// The dialect that its models speak, unless their rows say otherwise.
    pub api: Option<String>,
    /// Its address.
    pub base_url: Option<String>,
    /// Its key.
    pub api_key: Option<Secret>,
    /// The kind of credential that the key is.
    pub auth: Option<Auth>,
    /// `authHeader`: the key goes in `Authorization`, whatever the dialect's habit.
    pub auth_header: bool,
    /// Headers for every request.
    pub headers: Vec<(String, Secret)>,
    /// `timeoutSeconds`: how long its server may stay silent.
    pub timeout: Option<Duration>,
    /// Its `models`, each with only the facts that it states itself.
    pub rows: Vec<Row>,
    runtime: Option<String>,
    /// The rows' runtimes, by their ids without a leading `<provider>/`.
    row_runtimes: HashMap<String, String>,
}

/// How to start a command-line backend: one entry of `agents.defaults.cliBackends`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CliBackend {
    /// The program, where it is not the usual one.
    pub command: Option<String>,
    /// Its arguments, where they are configured.
    pub args: Option<Vec<String>>,
    /// Variables to add to its environment.
    pub env: Vec<(String, Secret)>,
}

pub(super) fn read(section: &Node) -> BTreeMap<String, ProviderConfig> {
    read_by_id(section.fields(), ProviderConfig::read)
}

impl ProviderConfig {
    fn read(id: &str, node: &Node) -> ProviderConfig {
        let keys =
            ["api", "baseUrl", "apiKey", "auth", "authHeader", "headers", "timeoutSeconds", "models", "agentRuntime"];
        let node = node.object(&keys);
        let mut provider = ProviderConfig {
            id: id.to_owned(),
            api: node.get("api").text().map(str::to_owned),
            base_url: node.get("baseUrl").expanded(),
            api_key: node.get("apiKey").secret(),
            auth: read_auth(&node.get("auth")),
            auth_header: node.get("authHeader").flag().unwrap_or(false),
            headers: node.get("headers").secrets(),
            timeout: read_timeout(&node.get("timeoutSeconds")),
            runtime: read_runtime(&node),
            ..ProviderConfig::default()
        };
        let compat_keys: Vec<_> = Row::KEYS.into_iter().filter_map(|name| name.strip_prefix("compat.")).collect();
        let row_keys: Vec<_> =
            Row::KEYS.into_iter().filter(|name| !name.contains('.')).chain(["agentRuntime"]).collect();
        for row in node.get("models").items().filter(|row| row.id().is_some()) {
            let compat = row.object(&row_keys).get("compat");
            if compat.value.is_object() {
                compat.object(&compat_keys);
            }
            provider.add_row(&row);
        }
        provider
    }

    fn add_row(&mut self, node: &Node) {
        let (Some(id), Some(facts)) = (node.id(), node.value.as_object()) else { return };
        if let Err(error) = limits::NAME.check(id.len().max(self.id.len())) {
            return node.warn(error);
        }
        let (mut row, bad_facts) = Row::read(&self.id, id, facts);
        for fact in bad_facts {
            let place = fact.name.split('.').fold(node.clone(), |node, key| node.get(key));
            place.warn(format_args!("this value is ignored; it must be {}", fact.expected));
        }
        if let Some(address) = facts.get("baseUrl").and_then(Value::as_str).and_then(|_| node.get("baseUrl").expanded())
        {
            row = row.with("baseUrl", address);
        }
        self.rows.push(row);
        if let Some(runtime) = read_runtime(node) {
            self.row_runtimes.entry(without_provider(&self.id, id).unwrap_or(id).to_owned()).or_insert(runtime);
        }
    }

    /// The runtime of a model's row, or else the provider's.
    pub(super) fn runtime(&self, model: &str) -> Option<&str> {
        let of_row = self.row_runtimes.get(without_provider(&self.id, model).unwrap_or(model));
        of_row.or(self.runtime.as_ref()).map(String::as_str)
    }

    pub(super) fn models(&self) -> impl Iterator<Item = ModelRef> {
        self.rows.iter().map(|row| ModelRef::new(&self.id, row.id()))
    }
}

fn read_auth(node: &Node) -> Option<Auth> {
    match node.text()? {
        "api-key" => Some(Auth::ApiKey),
        "oauth" | "token" => Some(Auth::OAuth),
        // Valid for OpenClaw, which signs such requests. Shaping does not depend on it.
        "aws-sdk" => None,
        _ => node.expected("api-key, oauth or token"),
    }
}

fn read_timeout(node: &Node) -> Option<Duration> {
    let seconds = node.value.as_f64().filter(|seconds| *seconds > 0.0);
    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(|| node.expected("a positive number"))
}

pub(super) fn read_cli_backends(section: &Node) -> BTreeMap<String, CliBackend> {
    read_by_id(section.fields(), |_, backend| {
        let backend = backend.object(&["command", "args", "env"]);
        let args = backend.get("args");
        let words = args.items().filter_map(|arg| arg.verbatim().map(str::to_owned)).collect();
        CliBackend {
            command: backend.get("command").expanded(),
            args: args.value.is_array().then_some(words),
            env: backend.get("env").secrets(),
        }
    })
}
