//! The model that a question is about, and everything that the host has on it.

use std::borrow::Cow;

use thinkdial_plugin_api::{Dialect, EMBEDDED_RUNTIME, Endpoint, Facts, Model, Row};

use crate::{
    Error, ModelRef, Policy, Result,
    catalog::{self, Entry},
    config::{AgentView, ModelView},
    host::State,
    limits,
    plugin::Plugin,
};

/// Names a model, and the circumstances in which it is asked about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ModelQuery<'a> {
    /// The provider's id, in any case.
    pub provider: &'a str,
    /// The model's id.
    pub model: &'a str,
    /// The runtime that will run it, which decides whether ultra is offered.
    pub agent_runtime: Option<&'a str>,
    /// The agent whose settings and limits apply beside the shared ones.
    pub agent_id: Option<&'a str>,
    /// Rows that replace the host's catalog for this question.
    pub catalog: Option<&'a [Row]>,
}

impl<'a> ModelQuery<'a> {
    /// This model, on no runtime in particular.
    pub fn new(provider: &'a str, model: &'a str) -> Self {
        ModelQuery { provider, model, agent_runtime: None, agent_id: None, catalog: None }
    }

    /// On this runtime.
    pub fn runtime(self, id: impl Into<Option<&'a str>>) -> Self {
        ModelQuery { agent_runtime: id.into(), ..self }
    }

    /// For this agent.
    pub fn agent(self, id: impl Into<Option<&'a str>>) -> Self {
        ModelQuery { agent_id: id.into(), ..self }
    }

    /// With these rows in place of the host's.
    pub fn catalog(self, rows: impl Into<Option<&'a [Row]>>) -> Self {
        ModelQuery { catalog: rows.into(), ..self }
    }
}

impl<'a> From<&'a ModelRef> for ModelQuery<'a> {
    fn from(name: &'a ModelRef) -> Self {
        ModelQuery::new(&name.provider, &name.model)
    }
}

/// A query with its names normalised and its row found.
pub(crate) struct Subject<'a> {
    pub(crate) state: &'a State,
    pub(crate) provider: Cow<'a, str>,
    pub(crate) id: &'a str,
    pub(crate) runtime: Option<Cow<'a, str>>,
    pub(crate) agent: AgentView<'a>,
    pub(crate) row: Option<&'a Row>,
    /// Where the row is from, unless it came with the query.
    pub(crate) entry: Option<&'a Entry>,
}

impl<'a> Subject<'a> {
    #[inline]
    pub(crate) fn new(state: &'a State, query: ModelQuery<'a>) -> Result<Subject<'a>> {
        limits::NAME.check(query.provider.len().max(query.model.len()).max(query.agent_runtime.map_or(0, str::len)))?;
        let (provider, id) = (lower_case(query.provider), query.model.trim());
        let entry = query.catalog.is_none().then(|| state.catalog.find(&provider, id, &state.registry)).flatten();
        let row = query.catalog.map_or(entry.map(Entry::row), |rows| catalog::find_in(rows, &provider, id));
        let (runtime, agent) = (query.agent_runtime.and_then(runtime_id), state.config.agent(query.agent_id));
        Ok(Subject { state, provider, id, runtime, agent, row, entry })
    }

    /// The same, on the runtime that a turn would have: the given one, the configured one, the provider's, or ours.
    pub(crate) fn for_turn(state: &'a State, query: ModelQuery<'a>) -> Result<Subject<'a>> {
        let mut subject = Subject::new(state, query)?;
        if subject.runtime.is_none() {
            let chosen = subject.settings().runtime().or_else(|| subject.endpoint()?.runtime.as_deref());
            subject.runtime = chosen.and_then(runtime_id).or(Some(EMBEDDED_RUNTIME.into()));
        }
        Ok(subject)
    }

    /// Its policy, within the operator's ceiling.
    #[inline]
    pub(crate) fn policy(&self) -> Result<Policy> {
        let policy = self.entry.map_or_else(|| Policy::build(self), |entry| entry.policies.policy(self));
        match self.agent.limits().thinking_max {
            None => policy,
            Some(ceiling) => {
                policy?.up_to(ceiling).ok_or_else(|| Error::NoLevelAllowed { model: self.name(), ceiling })
            }
        }
    }

    pub(crate) fn name(&self) -> ModelRef {
        ModelRef { provider: self.provider.to_string(), model: self.id.into() }
    }

    pub(crate) fn facts(&self) -> Facts<'a> {
        self.row.map(Row::facts).unwrap_or_default()
    }

    /// What the configuration says about it.
    pub(crate) fn settings(&self) -> ModelView<'a> {
        self.agent.for_model(&self.provider, self.id)
    }

    pub(crate) fn owner(&self) -> Option<&'a Plugin> {
        self.state.registry.owner(&self.provider)
    }

    /// How its provider's plugin, or else an import, says that it is reached.
    pub(crate) fn endpoint(&self) -> Option<&'a Endpoint> {
        let State { registry, catalog, .. } = self.state;
        registry.endpoint(&self.provider).or_else(|| catalog.imported_endpoint(&self.provider))
    }

    /// The facts that decide where a request goes, which a row of another provider id has no say in.
    pub(crate) fn own_facts(&self) -> Facts<'a> {
        self.row.filter(|row| row.provider() == self.provider).map(Row::facts).unwrap_or_default()
    }

    pub(crate) fn dialect(&self) -> Option<Dialect<'a>> {
        let configured = || self.state.config.provider(&self.provider)?.api.as_deref();
        // An import's dialect is in its rows, and one that has none there has no known wire form.
        let usual = || self.endpoint().filter(|_| self.row.is_none() || self.owner().is_some())?.dialect.as_deref();
        let named = || configured().or_else(usual).map(Dialect::new);
        self.own_facts().dialect().or_else(named).or_else(|| self.facts().dialect())
    }

    /// What `plugin`'s hooks are told.
    pub(crate) fn context<'b>(&'b self, plugin: &'b Plugin) -> Model<'b> {
        let mut model = Model::new(&self.provider, self.id);
        (model.runtime, model.facts, model.config) = (self.runtime.as_deref(), self.facts(), plugin.config.as_deref());
        model.ceiling = self.agent.limits().thinking_max;
        model
    }
}

#[inline]
fn lower_case(id: &str) -> Cow<'_, str> {
    let is_normal = id.bytes().fold(true, |all, byte| all & byte.is_ascii_graphic() & !byte.is_ascii_uppercase());
    if is_normal { id.into() } else { id.trim().to_lowercase().into() }
}

#[inline]
fn runtime_id(id: &str) -> Option<Cow<'_, str>> {
    match lower_case(id) {
        id if id.is_empty() => None,
        id if id == "openclaw" || id == "auto" => Some(EMBEDDED_RUNTIME.into()),
        id => Some(id),
    }
}
