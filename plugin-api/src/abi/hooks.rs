//! The host's side of each hook, in plain Rust types.

use abi_stable::std_types::{ROption, RString};
use serde::de::DeserializeOwned;

use super::{
    context::{lend_model, lend_request},
    decode_level,
    layout::{Callback, Failure, Outcome, TableRef},
    logging, to_json, tool,
};
use crate::{Description, Edits, Host, Launch, Level, Model, Probe, Profile, Request, Row};

/// A plugin's hooks. Each is the method of [`Provider`](crate::Provider) or [`Tool`](crate::Tool) of the same name.
#[derive(Clone, Copy)]
pub struct Hooks(pub(super) TableRef);

type Answer<T> = Result<Option<T>, Failure>;

impl Hooks {
    /// Only for a loaded library. A linked plugin shares the host's `log`, and would forward to itself for ever.
    pub fn forward_logs(self) {
        self.0.attach()(logging::HOST);
    }

    pub fn describe(self) -> Result<Description, Failure> {
        from_json(self.0.describe()())
    }

    pub fn models(self) -> Result<Vec<Row>, Failure> {
        Ok(self.0.models()().into_result()?.into_iter().map(Row).collect())
    }

    #[inline]
    pub fn resolve_thinking_profile(self, model: &Model<'_>) -> Answer<Profile> {
        let mut profile = super::Profile::EMPTY;
        let answered = lend_model(model, |model| self.0.resolve_thinking_profile()(model, &mut profile));
        Ok(answered.into_result()?.then_some(profile).map(Profile))
    }

    pub fn supports_xhigh_thinking(self, model: &Model<'_>) -> Answer<bool> {
        answer(lend_model(model, |model| self.0.supports_xhigh_thinking()(model)))
    }

    pub fn is_binary_thinking(self, model: &Model<'_>) -> Answer<bool> {
        answer(lend_model(model, |model| self.0.is_binary_thinking()(model)))
    }

    pub fn resolve_default_thinking_level(self, model: &Model<'_>) -> Answer<Level> {
        lend_model(model, |model| self.0.resolve_default_thinking_level()(model)).into_result().map(decode_level)
    }

    pub fn shape_request(self, request: &Request<'_>) -> Answer<Edits> {
        let edits = answer(lend_request(request, |request| self.0.shape_request()(request)))?;
        Ok(edits.map(|edits| Edits(edits.into())))
    }

    pub fn fast_mode_applies(self, request: &Request<'_>) -> Answer<bool> {
        answer(lend_request(request, |request| self.0.fast_mode_applies()(request)))
    }

    pub fn discovery(self, model: &Model<'_>, base_url: &str) -> Answer<Probe> {
        from_json(lend_model(model, |model| self.0.discovery()(model, base_url.into())))
    }

    pub fn read_discovery(self, model: &Model<'_>, reply: &str) -> Answer<Row> {
        Ok(answer(lend_model(model, |model| self.0.read_discovery()(model, reply.into())))?.map(Row))
    }

    pub fn shape_launch(self, model: &Model<'_>, level: Level, args: &[String]) -> Answer<Launch> {
        let launch = to_json(&(level, args));
        from_json(lend_model(model, |model| self.0.shape_launch()(model, launch.as_str().into())))
    }

    /// `arguments` is JSON text.
    pub fn call_tool(self, arguments: &str, host: &dyn Host) -> Result<String, Failure> {
        let reply = |question: &str| tool::reply(host, question).map(RString::from);
        self.0.call_tool()(arguments.into(), Callback::new(&reply)).into_result().map(RString::into_string)
    }
}

#[inline]
fn answer<T>(outcome: Outcome<ROption<T>>) -> Answer<T> {
    outcome.into_result().map(ROption::into_option)
}

fn from_json<T: DeserializeOwned>(outcome: Outcome<RString>) -> Result<T, Failure> {
    serde_json::from_str(&outcome.into_result()?).map_err(|error| crate::Error::from(error).into())
}
