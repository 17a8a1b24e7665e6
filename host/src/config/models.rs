//! An agent's `models`: settings for single models, and the short names that stand for them.

use std::collections::{BTreeMap, HashSet};

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::{ProviderConfig, node::Node, spelling};
use crate::{FastMode, Level, ModelRef, model_ref::without_provider};

pub(super) const LEVELS: &str = "off, minimal, low, medium, adaptive, high, xhigh, max or ultra";
pub(super) const FAST_MODES: &str = "true, false or \"auto\"";

/// Spellings of one parameter; the first that is valid counts.
const FAST_MODE_KEYS: [&str; 2] = ["fastMode", "fast_mode"];
const CUTOFF_KEYS: [&str; 4] = ["fastAutoOnSeconds", "fast_auto_on_seconds", "fastSeconds", "fast_seconds"];

/// Settings by provider and then by model, so that a lookup builds no key.
#[derive(Clone, Debug, Default)]
pub(super) struct ModelTable(BTreeMap<String, HashMap<String, ModelLayer>>);

#[derive(Clone, Debug)]
pub(super) struct ModelLayer {
    pub(super) thinking: Option<Level>,
    pub(super) fast: Option<FastMode>,
    pub(super) fast_auto_on_seconds: Option<u64>,
    pub(super) runtime: Option<String>,
    /// JSON text; an agent's is already laid over the shared one.
    pub(super) params: Option<String>,
}

impl ModelTable {
    pub(super) fn read(section: &Node, shared: &ModelTable) -> ModelTable {
        let mut table = ModelTable::default();
        for (key, node) in section.fields() {
            let node = node.object(&["params", "agentRuntime", "alias"]);
            match key.split_once('/').filter(|(provider, _)| *provider == provider.trim().to_lowercase()) {
                Some((provider, model)) => {
                    let either_form = if without_provider(provider, model).is_some() { model } else { key };
                    let layer = ModelLayer::read(&node, shared.get(provider, either_form));
                    table.0.entry(provider.to_owned()).or_default().insert(model.to_owned(), layer);
                }
                None if node.get("params").is_set() || node.get("agentRuntime").is_set() => {
                    node.warn("this key matches no model; write it as provider/model, the provider in lower case");
                }
                None => {}
            }
        }
        table
    }

    /// An id that starts with its provider is first tried as the whole key.
    #[inline]
    pub(super) fn get(&self, provider: &str, model: &str) -> Option<&ModelLayer> {
        let models = self.0.get(provider)?;
        without_provider(provider, model).and_then(|rest| models.get(rest)).or_else(|| models.get(model))
    }
}

impl ModelLayer {
    fn read(node: &Node, shared: Option<&ModelLayer>) -> ModelLayer {
        let params = node.get("params").object(&[&["thinking"][..], &FAST_MODE_KEYS, &CUTOFF_KEYS].concat());
        let thinking = params.get("thinking");
        ModelLayer {
            thinking: match thinking.value {
                Value::Bool(false) => Some(Level::Off),
                Value::String(word) if word.trim().eq_ignore_ascii_case("disabled") => Some(Level::Off),
                // These are some providers' own forms of the field, and name no level.
                Value::Bool(true) | Value::Object(_) => None,
                _ => thinking.setting(LEVELS),
            },
            fast: FAST_MODE_KEYS.iter().find_map(|key| params.get(key).setting(FAST_MODES)),
            fast_auto_on_seconds: CUTOFF_KEYS.iter().find_map(|key| params.get(key).positive_integer()),
            runtime: read_runtime(node),
            params: params.value.as_object().map(|own| lay_over(own, shared.and_then(|layer| layer.params.as_deref()))),
        }
    }
}

/// An agent's parameter replaces the shared one in either spelling, `serviceTier` or `service_tier`.
fn lay_over(own: &Map<String, Value>, shared: Option<&str>) -> String {
    let mut params: Map<_, _> = shared.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    let replaced: HashSet<_> = own.keys().map(|key| spelling::fold(key)).collect();
    params.retain(|key, _| !replaced.contains(&spelling::fold(key)));
    params.extend(own.clone());
    Value::from(params).to_string()
}

/// The `agentRuntime.id` of a model, a row or a provider.
pub(super) fn read_runtime(owner: &Node) -> Option<String> {
    owner.get("agentRuntime").object(&["id"]).get("id").text().map(str::to_lowercase)
}

/// Aliases and bare model ids, in lower case. An id that two providers share names nothing.
pub(super) struct ModelNames(HashMap<String, Option<ModelRef>>);

impl ModelNames {
    pub(super) fn new(models: &Value, providers: &BTreeMap<String, ProviderConfig>) -> ModelNames {
        let entries = || {
            let fields = models.as_object().into_iter().flatten();
            fields.filter_map(|(key, entry)| Some((key.parse::<ModelRef>().ok()?, entry["alias"].as_str())))
        };
        let rows = providers.values().flat_map(ProviderConfig::models);
        let mut names = HashMap::default();
        for name in entries().map(|(name, _)| name).chain(rows) {
            let known = names.entry(name.model.to_lowercase()).or_insert_with(|| Some(name.clone()));
            known.take_if(|known| *known != name);
        }
        names.extend(entries().filter_map(|(name, alias)| Some((alias?.trim().to_lowercase(), Some(name)))));
        ModelNames(names)
    }

    /// Reads `provider/model`, or a short name from these or else the `shared` ones.
    pub(super) fn resolve(&self, node: &Node, shared: &ModelNames) -> Option<ModelRef> {
        let text = node.expanded()?;
        let short = text.to_lowercase();
        let named = || [self, shared].iter().find_map(|names| names.0.get(&short)).cloned().flatten();
        text.parse().or_else(|error| named().ok_or(error)).inspect_err(|error| node.warn(error)).ok()
    }
}
