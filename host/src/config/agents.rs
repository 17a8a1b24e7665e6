//! The `agents` section: the shared defaults, and each agent's layer over them.

use std::collections::BTreeMap;

use super::{
    MAIN_AGENT, OperatorLimits, ProviderConfig,
    heartbeat::{self, HeartbeatLayer},
    models::{FAST_MODES, LEVELS, ModelNames, ModelTable},
    node::{Node, read_by_id},
};
use crate::{FastMode, Level, ModelRef, ReasoningVisibility, ToolDetail, Verbosity};

const KEYS: &[&str] = &[
    "thinkingDefault",
    "fastModeDefault",
    "verboseDefault",
    "reasoningDefault",
    "toolProgressDetail",
    "model",
    "models",
    "heartbeat",
    "cliBackends",
];

#[derive(Clone, Debug, Default)]
pub(super) struct Agents {
    pub(super) defaults: Layer,
    pub(super) entries: BTreeMap<String, Layer>,
    /// Whether only the agents with a heartbeat block of their own have a heartbeat.
    pub(super) heartbeats_are_opt_in: bool,
}

/// What `agents.defaults` or one agent sets.
#[derive(Clone, Debug, Default)]
pub(super) struct Layer {
    /// Already the stricter of this layer's and the defaults'.
    pub(super) limits: OperatorLimits,
    pub(super) thinking: Option<Level>,
    pub(super) fast: Option<FastMode>,
    pub(super) verbose: Option<Verbosity>,
    pub(super) reasoning: Option<ReasoningVisibility>,
    pub(super) tool_detail: Option<ToolDetail>,
    pub(super) model: Option<ModelRef>,
    pub(super) fallbacks: Option<Vec<ModelRef>>,
    pub(super) models: ModelTable,
    pub(super) heartbeat: Option<HeartbeatLayer>,
}

impl Agents {
    pub(super) fn read(section: &Node, providers: &BTreeMap<String, ProviderConfig>) -> Agents {
        let section = section.object(&["defaults", "entries", "list"]);
        let (shared, entries, list) = (section.get("defaults"), section.get("entries"), section.get("list"));
        let names = ModelNames::new(&shared.value["models"], providers);
        let defaults = Layer::read(&shared, &Layer::default(), &names);
        let read_agent = |_: &str, agent: &Node| Layer::read(agent, &defaults, &names);
        let mut entries = if entries.is_set() {
            if list.is_set() {
                list.warn("this list is ignored, because agents.entries is present; move its agents there");
            }
            read_by_id(entries.fields(), read_agent)
        } else {
            read_by_id(list.items().filter_map(|agent| Some((agent.id()?, agent))), read_agent)
        };
        // Naming an owner in the shared block is the same as giving that agent an empty block.
        let owner = heartbeat::owner(&shared.get("heartbeat"));
        let has_own_heartbeat = entries.values().any(|agent| agent.heartbeat.is_some());
        if let Some(owner) = owner.as_deref().filter(|_| !has_own_heartbeat) {
            if owner == MAIN_AGENT {
                entries.entry(owner.to_owned()).or_insert(Layer { limits: defaults.limits, ..Layer::default() });
            }
            if let Some(agent) = entries.get_mut(owner) {
                agent.heartbeat = Some(HeartbeatLayer::default());
            }
        }
        Agents { defaults, entries, heartbeats_are_opt_in: has_own_heartbeat || owner.is_some() }
    }
}

impl Layer {
    fn read(node: &Node, defaults: &Layer, names: &ModelNames) -> Layer {
        let node = node.object(KEYS);
        let own_names = ModelNames::new(&node.value["models"], &BTreeMap::new());
        let name = |node: &Node| own_names.resolve(node, names);
        let choice = node.get("model");
        let (model, fallbacks) = if choice.value.is_object() {
            let choice = choice.object(&["primary", "fallbacks"]);
            let list = choice.get("fallbacks");
            (name(&choice.get("primary")), list.is_set().then(|| list.items().filter_map(|item| name(&item)).collect()))
        } else {
            (name(&choice), None)
        };
        Layer {
            limits: defaults.limits.tightened_by(&node),
            thinking: node.get("thinkingDefault").setting(LEVELS),
            fast: node.get("fastModeDefault").setting(FAST_MODES),
            verbose: node.get("verboseDefault").setting("off, on or full"),
            reasoning: node.get("reasoningDefault").setting("off, on or stream"),
            tool_detail: node.get("toolProgressDetail").setting("explain or raw"),
            // An agent that picks its model does not fall back to models that it never named.
            fallbacks: fallbacks.or_else(|| model.is_some().then(Vec::new)),
            model,
            models: ModelTable::read(&node.get("models"), &defaults.models),
            heartbeat: HeartbeatLayer::read(&node.get("heartbeat")),
        }
    }
}
