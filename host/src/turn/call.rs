//! One request to one model: what goes into it, and how to read what comes back.

use std::{fmt, sync::Arc};

use thinkdial_plugin_api::{Fast, Launch};

use crate::{
    Level, ModelQuery, ModelRef, Result, Settings, ShapeOptions, Shaped, Source,
    host::State,
    reply::{FilterOptions, Tags},
    shape::Fit,
    subject::Subject,
};

/// The tool that starts sub-agents. Ultra only speaks of delegating where the run already has it.
const SPAWN_TOOL: &str = "sessions_spawn";

const PLAN_AND_VERIFY: &str = "Ultra mode is on for this run. Make a plan before you act, keep to it or revise it as \
    you learn, and verify the result against the request before you answer. This grants no tool and overrides no tool \
    policy.";

const DELEGATE: &str = "Hand independent research, building and checking to parallel sub-agents with sessions_spawn, \
    each with a bounded goal. Keep small or entangled work to yourself, and merge the results before you answer.";

/// One request to one model, with every setting settled. A reload does not change it.
#[derive(Clone)]
pub struct Call {
    /// The model.
    pub model: ModelRef,
    /// The runtime that is to run it.
    pub runtime: String,
    /// The settings for this model.
    pub settings: Settings,
    /// Whether this call is fast. `None` if no layer set fast mode.
    pub fast: Option<bool>,
    /// The options for the filter that the reply has to go through.
    pub filter: FilterOptions,
    /// A sentence for each setting that is not as it was chosen.
    pub notes: Vec<String>,
    /// A message for the user, on the first call for which fast mode's `auto` has run out.
    pub notice: Option<String>,
    /// A model, not a person, chose what this call is, so it may use no paid tier.
    pub(crate) is_for_tool: bool,
    pub(crate) agent_id: String,
    pub(crate) state: Arc<State>,
}

impl Call {
    pub(crate) fn new(
        state: Arc<State>,
        subject: &Subject<'_>,
        agent_id: &str,
        settings: Settings,
        fast: Option<bool>,
    ) -> Result<Call> {
        let level = (!settings.thinking.unset).then_some(settings.thinking.level);
        Ok(Call {
            model: subject.name(),
            runtime: subject.runtime.as_deref().unwrap_or_default().into(),
            settings,
            fast,
            filter: filter_options(subject, level)?,
            notes: settings.notes(subject),
            notice: None,
            is_for_tool: false,
            agent_id: agent_id.into(),
            state,
        })
    }

    /// What to add to the system prompt of this call alone, given the names of the tools that it offers.
    pub fn guidance<'a>(&self, tools: impl IntoIterator<Item = &'a str>) -> Option<String> {
        (self.settings.thinking.level == Level::Ultra).then(|| match tools.into_iter().any(|tool| tool == SPAWN_TOOL) {
            true => format!("{PLAN_AND_VERIFY}\n{DELEGATE}"),
            false => PLAN_AND_VERIFY.into(),
        })
    }

    /// The most that the model can write, if the catalog says.
    pub fn max_tokens(&self) -> Option<u64> {
        self.subject().ok()?.facts().max_tokens()
    }

    /// Shapes a body that has no thinking fields of its own. Its notes are those that [`notes`](Self::notes) lacks.
    pub fn shape(&self, body: impl AsRef<[u8]>, headers: &[(String, String)]) -> Result<Shaped> {
        let (subject, reasoning) = (self.subject()?, self.settings.reasoning);
        let options = ShapeOptions { level: self.level(), fast: self.fast, reasoning, headers, ..Default::default() };
        let fast = if self.is_for_tool { Fast::Forbidden } else { subject.fast(self.fast) };
        let mut shaped = subject.shape_with(&options, self.fit(&subject)?, fast, body.as_ref())?;
        shaped.notes.retain(|note| !self.notes.contains(note));
        Ok(shaped)
    }

    /// The same for a command-line backend, given its configured arguments.
    pub fn shape_launch(&self, args: Vec<String>) -> Result<Launch> {
        let subject = self.subject()?;
        let mut launch = subject.shape_launch(self.fit(&subject)?, args)?;
        launch.notes.retain(|note| !self.notes.contains(note));
        Ok(launch)
    }

    /// A default that nobody chose needs no word on how it was fitted.
    fn fit(&self, subject: &Subject<'_>) -> Result<Fit> {
        let mut fit = subject.fit_exactly(self.level())?;
        fit.note.take_if(|_| self.settings.thinking.source == Source::Fallback);
        Ok(fit)
    }

    /// As it was asked for, not as it was fitted: a plugin may have a nearer word for it than the menu has.
    fn level(&self) -> Option<Level> {
        (!self.settings.thinking.unset).then_some(self.settings.thinking.requested)
    }

    pub(crate) fn subject(&self) -> Result<Subject<'_>> {
        let query = ModelQuery::from(&self.model).agent(self.agent_id.as_str()).runtime(self.runtime.as_str());
        Subject::new(&self.state, query)
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("model", &self.model).field("settings", &self.settings).finish_non_exhaustive()
    }
}

fn filter_options(subject: &Subject<'_>, level: Option<Level>) -> Result<FilterOptions> {
    let facts = subject.facts();
    // Off leaves the template's block open unless the request really says so, and the model really obeys.
    let is_stopped = || {
        let off = (level == Some(Level::Off)).then(|| subject.preview(&ShapeOptions::level(Level::Off))).transpose();
        off.map(|off| off.is_some_and(|off| off.still_thinks().is_none() && off.fields() != "{}"))
    };
    let is_native =
        || subject.endpoint().is_some_and(|endpoint| endpoint.native_reasoning) && subject.is_at_own_address();
    let tags = if facts.get("compat.startsInReasoning") == Some(true) && !is_stopped()? {
        Tags::OpenedByTemplate
    } else if facts.get("compat.reasoningTags").unwrap_or_else(|| !is_native()) {
        Tags::Parsed
    } else {
        Tags::Ignored
    };
    let native = level.map(|level| subject.policy().map(|policy| policy.native(level))).transpose()?.flatten();
    Ok(FilterOptions {
        tags,
        asked_to_think: native.is_some_and(|level| level != Level::Off),
        ..FilterOptions::default()
    })
}
