//! The configured layers as one turn sees them. Looking them up allocates nothing.

use super::{Config, Heartbeat, OperatorLimits, agents::Layer, heartbeat::HeartbeatLayer, models::ModelLayer};
use crate::{FastMode, Level, ModelRef, ReasoningVisibility, Source, ToolDetail, Verbosity};

/// How long into a run fast mode's `auto` stays on, unless a model's parameters say otherwise.
const FAST_AUTO_ON_SECONDS: u64 = 60;

/// One agent's settings over `agents.defaults`.
#[derive(Clone, Copy, Debug)]
pub struct AgentView<'a> {
    pub(super) config: &'a Config,
    pub(super) own: Option<&'a Layer>,
}

impl<'a> AgentView<'a> {
    /// The stricter of the agent's limits and the shared ones.
    #[inline]
    pub fn limits(self) -> OperatorLimits {
        self.own.unwrap_or(self.defaults()).limits
    }

    /// The model to use when the session has none.
    #[inline]
    pub fn model(self) -> Option<&'a ModelRef> {
        self.first(|layer| layer.model.as_ref()).map(value)
    }

    /// The models to try, in order, when that one fails.
    pub fn fallbacks(self) -> &'a [ModelRef] {
        self.first(|layer| layer.fallbacks.as_deref()).map_or(&[], value)
    }

    /// `reasoningDefault`, and where it is set.
    #[inline]
    pub fn reasoning(self) -> Option<(ReasoningVisibility, Source)> {
        self.first(|layer| layer.reasoning)
    }

    /// `verboseDefault`, and where it is set.
    #[inline]
    pub fn verbose(self) -> Option<(Verbosity, Source)> {
        self.first(|layer| layer.verbose)
    }

    /// `toolProgressDetail`.
    #[inline]
    pub fn tool_detail(self) -> ToolDetail {
        self.first(|layer| layer.tool_detail).map(value).unwrap_or_default()
    }

    /// The agent's heartbeat, if it has one. Once any agent has a block of its own, only such agents do.
    pub fn heartbeat(self) -> Option<Heartbeat> {
        let own = self.own.and_then(|layer| layer.heartbeat.as_ref());
        if self.config.agents.heartbeats_are_opt_in && own.is_none() {
            return None;
        }
        HeartbeatLayer::merge([own, self.defaults().heartbeat.as_ref()])
    }

    /// Adds the layers of one model. The provider's id must be in lower case.
    #[inline]
    pub fn for_model(self, provider: &str, model: &str) -> ModelView<'a> {
        ModelView {
            agent: self,
            own: self.own.and_then(|layer| layer.models.get(provider, model)),
            shared: self.defaults().models.get(provider, model),
            provider_runtime: self.config.providers.get(provider).and_then(|provider| provider.runtime(model)),
        }
    }

    #[inline]
    fn defaults(self) -> &'a Layer {
        &self.config.agents.defaults
    }

    #[inline]
    fn first<T>(self, field: impl Fn(&'a Layer) -> Option<T>) -> Option<(T, Source)> {
        from(Source::Agent, self.own.and_then(&field)).or_else(|| from(Source::Global, field(self.defaults())))
    }
}

/// One agent's settings for one model.
#[derive(Clone, Copy, Debug)]
pub struct ModelView<'a> {
    agent: AgentView<'a>,
    own: Option<&'a ModelLayer>,
    shared: Option<&'a ModelLayer>,
    provider_runtime: Option<&'a str>,
}

impl<'a> ModelView<'a> {
    /// The configured level, not yet fitted to the model: the agent's, the model's, then the global one.
    #[inline]
    pub fn thinking(self) -> Option<(Level, Source)> {
        from(Source::Agent, self.agent.own.and_then(|layer| layer.thinking))
            .or_else(|| self.first(|layer| layer.thinking))
            .or_else(|| from(Source::Global, self.agent.defaults().thinking))
    }

    /// The configured fast mode: the agent's, the global one, then the model's.
    #[inline]
    pub fn fast(self) -> Option<(FastMode, Source)> {
        self.agent.first(|layer| layer.fast).or_else(|| self.first(|layer| layer.fast))
    }

    /// How long into a run fast mode's `auto` stays on.
    #[inline]
    pub fn fast_auto_on_seconds(self) -> u64 {
        self.first(|layer| layer.fast_auto_on_seconds).map_or(FAST_AUTO_ON_SECONDS, value)
    }

    /// The runtime's id in lower case: from the agent's entry, the shared entry, the model's row, then its provider.
    #[inline]
    pub fn runtime(self) -> Option<&'a str> {
        self.first(|layer| layer.runtime.as_deref()).map(value).or(self.provider_runtime)
    }

    /// The model's `params` as JSON text, the agent's over the shared ones.
    #[inline]
    pub fn params(self) -> Option<&'a str> {
        self.first(|layer| layer.params.as_deref()).map(value)
    }

    #[inline]
    fn first<T>(self, field: impl Fn(&'a ModelLayer) -> Option<T>) -> Option<(T, Source)> {
        from(Source::AgentModel, self.own.and_then(&field)).or_else(|| from(Source::Model, self.shared.and_then(field)))
    }
}

fn from<T>(source: Source, setting: Option<T>) -> Option<(T, Source)> {
    setting.map(|setting| (setting, source))
}

fn value<T>((setting, _): (T, Source)) -> T {
    setting
}
