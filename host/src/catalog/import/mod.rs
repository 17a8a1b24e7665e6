//! Reads other people's catalogs. What is particular to a vendor comes from its plugin.

mod controls;
mod lenient;
mod models_dev;

use std::{borrow::Cow, fmt::Display};

pub(crate) use controls::UNSENT;
use serde::Deserialize;
use serde_json::{Value, error::Category, value::RawValue};
use thinkdial_plugin_api::{Endpoint, Model, Row};

use self::lenient::{Object, Text};
use crate::{Error, Result, config::syntax, limits, plugin::Registry};

/// One catalog, read.
#[derive(Default)]
pub(crate) struct Import {
    /// What its facts will name as their source.
    pub(crate) name: String,
    pub(crate) rows: Vec<Row>,
    /// How it says that its providers are reached.
    pub(crate) endpoints: Vec<Endpoint>,
    /// Each row that was left out, with the reason.
    pub(crate) skipped: Vec<String>,
    /// Whether it is a list of rows, whose faults the user can mend, and not a published catalog.
    pub(crate) is_users_own: bool,
}

/// Reads a catalog in any of the known shapes, and refuses one that has no usable model.
pub(crate) fn read(name: &str, text: &str, registry: &Registry) -> Result<Import> {
    // Text may be longer than the file that it was decoded from, and it is the text that is kept.
    limits::FILE.check(text.len()).map_err(|error| Error::File { name: name.into(), problem: error.to_string() })?;
    let mut import = Import { name: name.into(), ..Import::default() };
    let read = match text.trim_start().as_bytes().first() {
        None => Err(format!("it is empty; {KINDS}")),
        Some(b'{') => import.read_published(text, registry).map_err(|error| match error.classify() {
            Category::Eof => format!("it is cut short: {error}; fetch or save it again"),
            Category::Data => format!("it is not a catalog: {error}; {KINDS}"),
            _ => format!("it is not valid JSON: {error}; {KINDS}"),
        }),
        Some(_) => import.read_rows(text),
    };
    let problem = match read {
        Ok(()) if !import.rows.is_empty() => return Ok(import),
        Ok(()) => {
            let first = import.skipped.first().map(|row| format!(" ({row})")).unwrap_or_default();
            format!("it has no usable model{first}; {KINDS}")
        }
        Err(problem) => problem,
    };
    Err(Error::File { name: name.into(), problem })
}

/// The copy to keep, which is read at every start. Of models.dev, that is the third or so that [`read`] looks at.
pub(crate) fn to_keep(text: &str) -> Cow<'_, str> {
    let providers = serde_json::from_str(text).ok().filter(|providers| !is_model_list(providers));
    let part = providers.and_then(|providers| serde_json::to_string(&providers).ok());
    // One that has grown might be past the limit, and so unreadable.
    part.filter(|part| part.len() < text.len()).map_or(text.into(), Cow::Owned)
}

fn is_model_list(members: &models_dev::Providers<'_>) -> bool {
    matches!(members.get(&Text("data".into())), Some(Object(None)))
}

const KINDS: &str = "a catalog is one JSON value: models.dev's api.json, a provider's model list, or a list of rows";

/// What a provider's `/models` returns.
#[derive(Deserialize)]
struct ModelList<'a> {
    #[serde(borrow)]
    data: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct Listed {
    id: String,
}

impl Import {
    /// People write these, and copy them from their configuration, so they are JSON5 too.
    fn read_rows(&mut self, text: &str) -> Result<(), String> {
        let (document, _) = syntax::parse(text).map_err(|error| format!("it is not valid JSON: {error}"))?;
        let Value::Array(rows) = document else { return Err(format!("it is not a catalog; {KINDS}")) };
        for (index, row) in rows.into_iter().enumerate() {
            self.add(format_args!("row {}", index + 1), serde_json::from_value::<Row>(row));
        }
        self.is_users_own = true;
        Ok(())
    }

    fn read_published(&mut self, text: &str, registry: &Registry) -> serde_json::Result<()> {
        let providers: models_dev::Providers<'_> = serde_json::from_str(text)?;
        match is_model_list(&providers) {
            true => self.read_model_list(serde_json::from_str(text)?, registry),
            false => models_dev::read(providers, registry, self),
        }
        Ok(())
    }

    fn read_model_list(&mut self, list: ModelList<'_>, registry: &Registry) {
        for (index, entry) in list.data.into_iter().enumerate() {
            match serde_json::from_str(entry.get()) {
                Ok(Listed { id }) => self.add(&id, read_listed(&id, entry.get(), registry)),
                Err(_) => self.skip(format_args!("row {}", index + 1), "it needs the string \"id\""),
            }
        }
    }

    fn add(&mut self, place: impl Display, row: Result<Row, impl Display>) {
        let is_bad = |id: &str| id.is_empty() || id.len() > limits::NAME.bytes || id.contains(char::is_control);
        match row {
            Ok(row) if is_bad(row.provider()) || is_bad(row.id()) => {
                self.skip(place, "a provider or id must be 1 byte to 1 KiB long, with no control character");
            }
            Ok(row) => self.rows.push(row),
            Err(problem) => self.skip(place, problem),
        }
    }

    /// The words are a stranger's and end up in a terminal, so they are kept short and plain.
    fn skip(&mut self, place: impl Display, problem: impl Display) {
        let plain = |text: String| -> String {
            text.chars().take(200).map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c }).collect()
        };
        self.skipped.push(format!("{}: {}", plain(place.to_string()), plain(problem.to_string())));
    }
}

/// Asks each plugin that reads its provider's model list, until one knows the entry.
fn read_listed(id: &str, entry: &str, registry: &Registry) -> Result<Row> {
    for plugin in registry.plugins() {
        let listing = plugin.description().endpoints.iter().filter(|endpoint| endpoint.has_model_list);
        for provider in listing.filter_map(|endpoint| endpoint.ids.first()) {
            if let Some(found) = plugin.call(|hooks| hooks.read_discovery(&Model::new(provider, id), entry))? {
                let mut row = Row::new(provider, id);
                row.merge(&found, |_| true);
                return Ok(row);
            }
        }
    }
    Err(Error::Refused("a field is missing or of the wrong type, or no plugin reads this provider's list".into()))
}
