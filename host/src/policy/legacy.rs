//! The one adapter for the specification's three legacy hooks.

use thinkdial_plugin_api::{Level, Model, Profile};

use crate::{Result, plugin::Plugin};

pub(super) struct LegacyAnswers {
    binary: Option<bool>,
    xhigh: Option<bool>,
    default: Option<Level>,
}

impl LegacyAnswers {
    /// `None` if all three decline. A "no" is an answer.
    pub(super) fn ask(plugin: &Plugin, model: &Model<'_>) -> Result<Option<LegacyAnswers>> {
        let binary = plugin.call(|hooks| hooks.is_binary_thinking(model))?;
        let xhigh = plugin.call(|hooks| hooks.supports_xhigh_thinking(model))?;
        let default = plugin.call(|hooks| hooks.resolve_default_thinking_level(model))?;
        let answered = binary.is_some() || xhigh.is_some() || default.is_some();
        Ok(answered.then_some(LegacyAnswers { binary, xhigh, default }))
    }

    pub(super) fn adapt(&self, generic: Profile) -> Profile {
        let menu = match (self.binary, self.xhigh) {
            (Some(true), _) => Profile::SWITCH,
            (_, Some(true)) => generic.with(&[Level::XHigh]),
            _ => generic,
        };
        self.default.map_or(menu, |level| menu.default(level))
    }
}
