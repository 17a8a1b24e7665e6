//! models.dev's `api.json`: providers by id, each with its models by id.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use thinkdial_plugin_api::{Dialect, Endpoint, Package, Row};

use super::{
    Import,
    controls::{self, ReasoningOption},
    lenient::{Field, Object, Text},
};
use crate::plugin::Registry;

pub(super) type Providers<'a> = BTreeMap<Text<'a>, Object<Provider<'a>>>;

#[derive(Default, Deserialize, Serialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Provider<'a> {
    npm: Field<'a>,
    api: Field<'a>,
    env: Field<'a>,
    models: Object<BTreeMap<Text<'a>, Object<Model<'a>>>>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Model<'a> {
    reasoning: Field<'a>,
    #[serde(skip_serializing_if = "Field::is_missing")]
    reasoning_options: Field<'a>,
    #[serde(skip_serializing_if = "Field::is_missing")]
    temperature: Field<'a>,
    limit: Field<'a>,
    #[serde(skip_serializing_if = "Field::is_missing")]
    provider: Field<'a>,
}

#[derive(Deserialize)]
struct Limit {
    output: Option<u64>,
}

/// How a provider is reached, or one model of it that differs.
#[derive(Default, Deserialize)]
struct Access {
    npm: Option<String>,
    api: Option<String>,
}

/// What the models of one provider share.
struct Shared<'a> {
    id: &'a str,
    package: Option<&'a Package>,
    /// Set if a plugin owns the provider.
    own_endpoint: Option<&'a Endpoint>,
    registry: &'a Registry,
}

pub(super) fn read(providers: Providers<'_>, registry: &Registry, import: &mut Import) {
    let lists = providers.values().filter_map(|provider| provider.0.as_ref()?.models.0.as_ref());
    import.rows.reserve(lists.map(BTreeMap::len).sum());
    for (Text(id), Object(provider)) in providers {
        let id = id.trim().to_lowercase();
        let read = provider.ok_or("it must be an object").and_then(|it| read_provider(&id, it, registry, import));
        if let Err(problem) = read {
            import.skip(format_args!("provider {id}"), problem);
        }
    }
}

fn read_provider(id: &str, provider: Provider, registry: &Registry, import: &mut Import) -> Result<(), &'static str> {
    let models = provider.models.0.ok_or("models must be an object")?;
    let package = provider.npm.read::<String>("npm must be a string")?.and_then(|npm| registry.package(&npm));
    let mut endpoint = Endpoint::new(id);
    endpoint.dialect = package.map(|package| package.dialect.clone());
    endpoint.base_url = provider.api.read("api must be a string")?.and_then(fixed_address);
    endpoint.key_variables = provider.env.read("env must be a list of strings")?.unwrap_or_default();
    if endpoint.key_variables.len() > 1 {
        // The others name an account, a region or a host, which must not be sent as a key.
        endpoint.key_variables.retain(|name| ["_KEY", "_TOKEN", "_PAT"].iter().any(|ending| name.ends_with(ending)));
    }
    import.endpoints.push(endpoint);

    let shared = Shared { id, package, own_endpoint: registry.endpoint(id), registry };
    for (Text(name), Object(model)) in models {
        let row = model.ok_or("it must be an object").and_then(|model| shared.row(&name, model));
        import.add(format_args!("{id}/{name}"), row);
    }
    Ok(())
}

impl Shared<'_> {
    fn row(&self, id: &str, model: Model<'_>) -> Result<Row, &'static str> {
        let reasoning = model.reasoning.read("reasoning must be true or false")?;
        let options: Option<Vec<ReasoningOption>> = model.reasoning_options.read(ReasoningOption::COMPLAINT)?;
        let temperature = model.temperature.read("temperature must be true or false")?;
        let limit = model.limit.read::<Limit>("limit must be an object whose output is a whole number")?;
        let access: Access = model.provider.read("provider must be an object of strings")?.unwrap_or_default();

        let mut row = Row::new(self.id, id);
        let package = self.package_of(&access);
        if let (Some(package), None) = (package, self.own_endpoint) {
            row = row.dialect(Dialect::new(&package.dialect));
            if let (Some(format), false) = (&package.thinking_format, reasoning == Some(false)) {
                row = row.with("compat.thinkingFormat", format);
            }
        }
        if let Some(address) = access.api.and_then(fixed_address) {
            row = row.with("baseUrl", address);
        }
        if let Some(reasoning) = reasoning {
            row = row.reasoning(reasoning);
        }
        if let Some(tokens @ 1..) = limit.and_then(|limit| limit.output) {
            row = row.max_tokens(tokens);
        }
        if temperature == Some(false) {
            row = row.with("compat.supportsTemperature", false);
        }
        let plugin_knows = package.is_some_and(|package| package.has_families || self.own_endpoint.is_some());
        Ok(match options {
            _ if reasoning == Some(false) => row,
            None if plugin_knows => row,
            options => controls::describe(row, &options.unwrap_or_default(), package, self.own_endpoint.is_some()),
        })
    }

    /// The wire form of a model, if it is known and requests will be written in it.
    fn package_of(&self, access: &Access) -> Option<&Package> {
        let Some(npm) = &access.npm else { return self.package };
        // An import never changes the dialect of a provider that a plugin owns.
        let is_spoken = |package: &&Package| {
            self.own_endpoint.is_none_or(|endpoint| endpoint.dialect.as_ref() == Some(&package.dialect))
        };
        self.registry.package(npm).filter(is_spoken)
    }
}

/// An address with a variable in it is never expanded, and is no address as it stands.
fn fixed_address(address: String) -> Option<String> {
    (!address.contains("${")).then_some(address)
}
