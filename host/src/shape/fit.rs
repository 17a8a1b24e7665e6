//! Fits the level that a caller asks for to what the model can be sent.

use crate::{Level, Result, Thinking, choice, subject::Subject};

#[derive(Default)]
pub(crate) struct Fit {
    /// The level that applies.
    pub(super) level: Option<Level>,
    /// The level that the plugin is given.
    pub(super) native: Option<Level>,
    pub(crate) note: Option<String>,
}

impl Subject<'_> {
    /// For a body that may have thinking fields of its own, which under a ceiling cannot be left as they are.
    pub(super) fn fit(&self, asked: Option<Level>) -> Result<Fit> {
        let (None, Some(ceiling)) = (asked, self.agent.limits().thinking_max) else { return self.fit_exactly(asked) };
        let level = Thinking::resolve(self, &self.policy()?, None).level;
        let note = format!("Thinking at {level} (no level was given, and the operator's limit is {ceiling}).");
        Ok(Fit { note: Some(note), ..self.fit_exactly(Some(level))? })
    }

    pub(crate) fn fit_exactly(&self, asked: Option<Level>) -> Result<Fit> {
        let policy = self.policy()?;
        let Some(asked) = asked else { return Ok(Fit::default()) };
        let level = policy.remap(asked);
        let native = policy.native(level);
        let note = match native {
            None if level != Level::Ultra => Some(format!("{} has no thinking control to set.", self.name())),
            _ => choice::remap_note(self, asked, level),
        };
        Ok(Fit { level: Some(level), native, note })
    }
}
