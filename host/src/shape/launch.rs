//! Puts a level into the start of a command-line backend.

use thinkdial_plugin_api::Launch;

use super::fit::Fit;
use crate::{Host, Level, ModelQuery, Result, subject::Subject};

impl Host {
    /// The arguments of a command-line backend at this level, and the changes to its environment.
    pub fn shape_launch<'a>(
        &self,
        model: impl Into<ModelQuery<'a>>,
        level: Option<Level>,
        args: Vec<String>,
    ) -> Result<Launch> {
        let state = self.state();
        let subject = Subject::for_turn(&state, state.with_agent(model.into())?)?;
        subject.shape_launch(subject.fit(level)?, args)
    }
}

impl Subject<'_> {
    pub(crate) fn shape_launch(&self, fit: Fit, args: Vec<String>) -> Result<Launch> {
        let (level, mut notes) = (fit.native, Vec::from_iter(fit.note));
        // The runtime's own plugin starts it, whoever's model it runs.
        let runs_it = |plugin: &&crate::plugin::Plugin| {
            plugin.description().runtimes.iter().any(|runtime| Some(runtime.id.as_str()) == self.runtime.as_deref())
        };
        let plugin = self.state.registry.plugins().iter().find(runs_it).or_else(|| self.owner());
        let shaped = level
            .zip(plugin)
            .map(|(level, plugin)| plugin.call(|hooks| hooks.shape_launch(&self.context(plugin), level, &args)));
        let mut launch = match shaped.transpose()? {
            Some(Some(launch)) => launch,
            _ => {
                let unchanged =
                    || format!("No plugin knows how to start {} at a level; nothing is changed.", self.name());
                notes.extend(level.map(|_| unchanged()));
                Launch::new(args)
            }
        };
        launch.notes.splice(..0, notes);
        Ok(launch)
    }
}
