//! Runs tool plugins, and is the host that they call back into.

use parking_lot::Mutex;
use serde_json::Value;
use thinkdial_plugin_api::{self as api, Completion, LevelOption, PolicyQuery, ThinkingPolicy, ToolDescription};

use crate::{
    Call, Error, Host, Level, ModelQuery, ModelRef, ReasoningVisibility, Result, Settings, Source,
    choice::Choices,
    limits,
    plugin::{Plugin, one_line},
    subject::Subject,
};

/// Makes the model call that a tool asks for, and returns the filtered answer. It may be called from any thread.
///
/// The [`Call`] has the model, the validated level and no paid tier; the [`Completion`] has the words.
pub type Complete<'a> = dyn Fn(&Call, &Completion) -> api::Result<String> + Sync + 'a;

/// What came of a tool call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolOutput {
    /// The text for the model, or why there is none.
    pub result: Result<String>,
    /// The tool's trace lines, for [`Session::plugin_lines`](crate::session::Session::plugin_lines).
    pub trace: Vec<String>,
}

impl Host {
    /// The tools that the configuration has switched on.
    pub fn tools(&self) -> Vec<ToolDescription> {
        self.state().registry.plugins().iter().filter_map(|plugin| plugin.description().tool.clone()).collect()
    }
}

impl Call {
    /// Runs a tool that this call's model asked for. `arguments` is the JSON text that the model wrote.
    pub fn run_tool(&self, name: &str, arguments: &str, complete: &Complete<'_>) -> ToolOutput {
        let has_it = |plugin: &&Plugin| plugin.description().tool.as_ref().is_some_and(|tool| tool.name == name);
        let Some(plugin) = self.state.registry.plugins().iter().find(has_it) else {
            let problem =
                format!("there is no tool {name:?}; a tool is off until plugins.entries.<id>.enabled is true");
            return ToolOutput { result: Err(Error::Refused(problem)), trace: Vec::new() };
        };
        let host = ToolHost { caller: self, plugin, complete, trace: Mutex::default() };
        let result = check_arguments(arguments).and_then(|()| plugin.call(|hooks| hooks.call_tool(arguments, &host)));
        ToolOutput { result, trace: host.trace.into_inner() }
    }
}

/// Every tool's parameters are an object, so none has to check for that.
fn check_arguments(arguments: &str) -> Result<()> {
    limits::MESSAGE.check(arguments.len())?;
    let object = serde_json::from_str::<serde_json::Map<_, _>>(arguments);
    object.map(drop).map_err(|error| Error::Refused(format!("the arguments are not a JSON object: {error}")))
}

/// A tool in a loop must not fill the session with its lines.
const MOST_TRACE_LINES: usize = 100;

struct ToolHost<'a> {
    caller: &'a Call,
    plugin: &'a Plugin,
    complete: &'a Complete<'a>,
    trace: Mutex<Vec<String>>,
}

impl ToolHost<'_> {
    /// The model that a tool names, with what it leaves out taken from the calling run.
    fn model(&self, provider: Option<&str>, model: Option<&str>) -> api::Result<ModelRef> {
        let given = |name: Option<&str>| name.map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned);
        let (own, model) = (&self.caller.model, given(model));
        let name =
            ModelRef::new(given(provider).as_ref().unwrap_or(&own.provider), model.as_ref().unwrap_or(&own.model));
        if model.is_none() && name.provider != own.provider {
            return Err(format!("No model is named for the provider {}. Name one.", name.provider).into());
        }
        Ok(name)
    }

    fn subject<'a>(&'a self, query: ModelQuery<'a>) -> Result<Subject<'a>> {
        Subject::for_turn(&self.caller.state, query.agent(self.caller.agent_id.as_str()))
    }
}

impl api::Host for ToolHost<'_> {
    fn resolve_thinking_policy(&self, query: &PolicyQuery) -> api::Result<ThinkingPolicy> {
        let name = self.model(query.provider.as_deref(), query.model.as_deref())?;
        let query = ModelQuery::from(&name).runtime(query.agent_runtime.as_deref()).catalog(query.catalog.as_deref());
        let policy = self.subject(query)?.policy()?;
        let levels = policy.levels().map(|offer| LevelOption { id: offer.level, label: offer.label.into() }).collect();
        Ok(ThinkingPolicy { provider: name.provider, model: name.model, levels, default_level: policy.default_level() })
    }

    fn normalize_thinking_level(&self, word: &str) -> Option<Level> {
        Level::normalize(word)
    }

    fn complete(&self, completion: &Completion) -> api::Result<String> {
        let name = self.model(completion.provider.as_deref(), completion.model.as_deref())?;
        let subject = self.subject((&name).into())?;
        let policy = subject.policy()?;
        if let Some(level) = completion.thinking.filter(|&level| !policy.offers(level)) {
            return Err(api::unsupported_level(level, &name.provider, &name.model, policy.labels()).into());
        }
        let choices = Choices {
            thinking: completion.thinking.map(|level| (level, Source::Inline)),
            fast: Some((Default::default(), Source::Fallback)),
            reasoning: Some((ReasoningVisibility::Off, Source::Fallback)),
            ..Choices::default()
        };
        let settings = Settings::resolve(&subject, &policy, &choices);
        let mut call = Call::new(self.caller.state.clone(), &subject, &self.caller.agent_id, settings, None)?;
        call.is_for_tool = true;
        (self.complete)(&call, completion)
    }

    fn trace(&self, line: &str) {
        let mut lines = self.trace.lock();
        if lines.len() < MOST_TRACE_LINES {
            lines.push(format!("🔎 {}: {}", self.plugin.id(), one_line(&line[..line.floor_char_boundary(1000)])));
        }
    }

    fn config(&self) -> Value {
        self.plugin.config.as_deref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }
}
