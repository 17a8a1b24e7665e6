//! Describes models to people: their menus, what each level sends, and where each fact is from.

use serde::Serialize;
use serde_json::value::RawValue;

use crate::{
    FactSource, Host, Level, MenuSource, ModelQuery, ModelRef, Result, ShapeOptions, catalog::Entry, host::State,
    subject::Subject,
};

/// One model, on the runtime that a turn would have.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Overview {
    /// The provider's id.
    pub provider: String,
    /// The model's id.
    pub model: String,
    /// The runtime.
    pub agent_runtime: String,
    /// The API that it speaks, if anything says.
    pub api: Option<String>,
    /// Who put it in the catalog, if it is there.
    pub listed_by: Option<FactSource>,
    /// Its menu.
    pub levels: Vec<LevelPreview>,
    /// Its own default.
    pub default_level: Level,
    /// What gave the menu.
    pub menu_source: MenuSource,
    /// Whether fast mode is allowed, and would change anything.
    pub fast_mode_applies: bool,
    /// What the catalog knows about it.
    pub facts: Vec<Fact>,
}

/// One level of a menu, and what it does to a request.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LevelPreview {
    /// The level.
    pub id: Level,
    /// What people see.
    pub label: &'static str,
    /// The fields that it sets in an empty request, as a JSON object.
    pub fields: Box<RawValue>,
    /// What the plugin has to say about it.
    pub notes: Vec<String>,
}

/// One fact of a row.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fact {
    /// Its name, such as `compat.thinkingFormat`.
    pub name: String,
    /// Its value.
    pub value: Box<RawValue>,
    /// Who stated it.
    pub source: FactSource,
}

impl Host {
    /// Every model in the catalog, in order.
    pub fn models(&self) -> Vec<ModelRef> {
        let mut models: Vec<_> = self.state().catalog.entries().map(name_of).collect();
        models.sort_unstable();
        models
    }

    /// Describes a model. It need not be in the catalog.
    pub fn overview<'a>(&self, model: impl Into<ModelQuery<'a>>) -> Result<Overview> {
        let state = self.state();
        let subject = Subject::for_turn(&state, model.into())?;
        let policy = subject.policy()?;
        let levels = policy.levels().map(|offer| {
            let shaped = subject.preview(&ShapeOptions::level(offer.level))?;
            Ok(LevelPreview { id: offer.level, label: offer.label, fields: raw(shaped.fields()), notes: shaped.notes })
        });
        let source_of = |fact| subject.entry.map_or(FactSource::Call, |entry| entry.source_of(fact).clone());
        // An address and parameters may hold keys.
        let is_public =
            |name: &str| name != "baseUrl" && (!name.starts_with("params.") || name == "params.canonicalModelId");
        let facts = subject.facts().iter().filter(|(name, _)| is_public(name));
        Ok(Overview {
            provider: subject.provider.to_string(),
            model: subject.id.into(),
            agent_runtime: subject.runtime.as_deref().unwrap_or_default().into(),
            api: subject.dialect().map(|dialect| dialect.as_str().into()),
            listed_by: subject.row.map(|_| subject.entry.map_or(FactSource::Call, |entry| entry.listed_by().clone())),
            levels: levels.collect::<Result<_>>()?,
            default_level: policy.default_level(),
            menu_source: policy.source(),
            fast_mode_applies: subject.fast_applies(&ShapeOptions::default())?,
            facts: facts
                .map(|(name, json)| Fact { name: name.into(), value: raw(json.into()), source: source_of(name) })
                .collect(),
        })
    }

    /// The catalogued model that was probably meant, if `model` is not in the catalog and one is close.
    pub fn suggest(&self, model: &ModelRef) -> Option<ModelRef> {
        let state = self.state();
        let is_listed = |provider: &str| state.catalog.find(provider, &model.model, &state.registry).is_some();
        if is_listed(&model.provider) {
            return None;
        }
        let provider = state.similar_provider(&model.provider)?;
        let providers: Vec<_> = std::iter::once(provider.as_str()).chain(state.registry.siblings(&provider)).collect();
        let rows = state.catalog.entries().map(Entry::row).filter(|row| providers.contains(&row.provider()));
        let id = closest(&model.model, rows.map(|row| row.id())).unwrap_or(&model.model);
        Some(ModelRef::new(&provider, id)).filter(|guess| guess != model)
    }
}

impl State {
    /// This provider if it is known, or else a known one with a similar id.
    pub(crate) fn similar_provider(&self, provider: &str) -> Option<String> {
        let owned = self.registry.plugins().iter().flat_map(|plugin| plugin.library.providers());
        let configured = self.config.providers().map(|provider| provider.id.as_str());
        let listed = self.catalog.entries().map(|entry| entry.row().provider());
        let known: std::collections::BTreeSet<_> = owned.chain(configured).chain(listed).collect();
        closest(provider, known.into_iter()).map(Into::into)
    }
}

/// The name that takes the fewest slips of the finger to reach, if that is few for its length.
fn closest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (typed, most) = (typed.to_lowercase(), (typed.len() / 4).clamp(1, 4));
    let near = names.filter(|name| name.len().abs_diff(typed.len()) <= most);
    let distances = near.map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name));
    distances.min().filter(|&(distance, _)| distance <= most).map(|(_, name)| name)
}

fn name_of(entry: &Entry) -> ModelRef {
    ModelRef { provider: entry.row().provider().into(), model: entry.row().id().into() }
}

fn raw(json: String) -> Box<RawValue> {
    RawValue::from_string(json).unwrap_or_default()
}
