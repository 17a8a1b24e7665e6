//! What is known about each model, merged fact by fact from every source.

mod entry;
pub(crate) mod import;
mod table;

use std::sync::Arc;

pub(crate) use entry::Entry;
pub use entry::FactSource;
use foldhash::HashMap;
use table::Table;
pub(crate) use table::find_in;
use thinkdial_plugin_api::{Endpoint, Row};

use self::import::Import;
use crate::{config::Config, plugin::Registry};

/// The merged catalog. Its large lower half is shared when only the configuration or a discovery changes.
pub(crate) struct Catalog {
    base: Arc<Base>,
    /// The entries that discovery or the configuration adds or changes.
    overlay: Table,
}

/// Imported and built-in rows.
#[derive(Default)]
struct Base {
    table: Table,
    /// The imported providers that no plugin owns.
    endpoints: HashMap<String, Endpoint>,
}

impl Catalog {
    /// The imports, weakest first, under the plugins' own rows.
    pub(crate) fn new(registry: &Registry, imports: Vec<Import>) -> Catalog {
        let mut base = Base::default();
        for plugin in registry.plugins() {
            let may_speak_for = |provider| registry.owner(provider).is_none_or(|owner| owner.id() == plugin.id());
            for row in plugin.library.rows.iter().filter(|row| may_speak_for(row.provider())) {
                base.table.absorb(row, &FactSource::BuiltIn(plugin.id()), |_| true);
            }
        }
        imports.into_iter().for_each(|import| base.import(import, registry));
        Catalog { base: Arc::new(base), overlay: Table::default() }
    }

    /// The same lower half under what servers said, under the configuration.
    pub(crate) fn with_overlay(&self, registry: &Registry, discovered: &[Row], config: &Config) -> Catalog {
        let mut catalog = Catalog { base: self.base.clone(), overlay: Table::default() };
        discovered.iter().for_each(|row| catalog.lay_over(row, &FactSource::Discovery, registry));
        let mut known: HashMap<_, Vec<_>> = config.providers().map(|provider| (&*provider.id, Vec::new())).collect();
        if !known.is_empty() {
            for row in self.base.table.entries().map(Entry::row).chain(discovered) {
                known.get_mut(row.provider()).into_iter().for_each(|rows| rows.push(row));
            }
        }
        for provider in config.providers() {
            let inherited = [("api", &provider.api), ("baseUrl", &provider.base_url)];
            let inherited = || inherited.iter().filter_map(|(name, value)| Some((*name, value.as_ref()?)));
            if inherited().next().is_some() {
                for row in known[&*provider.id].iter().copied().chain(&provider.rows) {
                    let row =
                        inherited().fold(Row::new(&provider.id, row.id()), |row, (name, value)| row.with(name, value));
                    catalog.lay_over(&row, &FactSource::Configuration, registry);
                }
            }
            // Of two rows for one model, the first has the last word.
            provider.rows.iter().rev().for_each(|row| catalog.lay_over(row, &FactSource::Configuration, registry));
        }
        catalog
    }

    fn lay_over(&mut self, row: &Row, source: &FactSource, registry: &Registry) {
        if self.overlay.get(row.provider(), row.id()).is_none() {
            let below = self.base.table.find(row.provider(), row.id()).or_else(|| self.base.built_in(row, registry));
            if let Some(entry) = below {
                self.overlay.insert(entry.copy_for(row));
            }
        }
        self.overlay.absorb(row, source, |_| true);
    }

    /// A model's entry, under its own provider or else another of the same plugin.
    #[inline]
    pub(crate) fn find(&self, provider: &str, id: &str, registry: &Registry) -> Option<&Entry> {
        let under = |provider| self.overlay.find(provider, id).or_else(|| self.base.table.find(provider, id));
        under(provider).or_else(|| registry.siblings(provider).find_map(under))
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        let is_uncovered = |entry: &&Entry| self.overlay.get(entry.row().provider(), entry.row().id()).is_none();
        self.base.table.entries().filter(is_uncovered).chain(self.overlay.entries())
    }

    /// How an import says that a provider without a plugin is reached.
    pub(crate) fn imported_endpoint(&self, provider: &str) -> Option<&Endpoint> {
        self.base.endpoints.get(provider)
    }
}

impl Base {
    fn import(&mut self, import: Import, registry: &Registry) {
        let source = FactSource::Import(import.name.into());
        self.table.reserve(import.rows.len());
        // Of two rows for one model, the first has the last word.
        for row in import.rows.into_iter().rev() {
            if let Some(built_in) = self.built_in(&row, registry) {
                if self.table.get(row.provider(), row.id()).is_none() {
                    self.table.insert(built_in.copy_for(&row));
                }
                self.table.absorb(&row, &source, leaves_menu_alone);
            } else if registry.owner(row.provider()).is_some() {
                // An import never decides where a plugin's key goes.
                self.table.absorb(&row, &source, |name| !matches!(name, "api" | "baseUrl"));
            } else {
                self.table.absorb_whole(row, &source);
            }
        }
        let plugins_keys: Vec<_> = (registry.plugins().iter().flat_map(|plugin| &plugin.description().endpoints))
            .flat_map(|endpoint| &endpoint.key_variables)
            .collect();
        for mut endpoint in import.endpoints {
            endpoint.key_variables.retain(|variable| !plugins_keys.contains(&variable));
            let unowned = endpoint.ids.iter().filter(|id| registry.owner(id).is_none());
            self.endpoints.extend(unowned.map(|id| (id.clone(), endpoint.clone())));
        }
    }

    /// The row that a plugin ships for this model, under any of its provider ids.
    fn built_in(&self, row: &Row, registry: &Registry) -> Option<&Entry> {
        let providers = std::iter::once(row.provider()).chain(registry.siblings(row.provider()));
        providers.filter_map(|provider| self.table.find(provider, row.id())).find(|entry| entry.is_built_in())
    }
}

/// A plugin knows its models better than a general catalog does, and any other fact may change what it offers.
fn leaves_menu_alone(fact: &str) -> bool {
    fact == "maxTokens"
}
