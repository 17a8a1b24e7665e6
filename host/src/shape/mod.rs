//! Puts a level and fast mode into a provider's request. Plugins say what to change; the host splices it in.

mod body;
mod draft;
mod fit;
mod launch;
mod scan;
mod splice;

use serde_json::Value;
use thinkdial_plugin_api::{
    Auth, Edits, Fast, Request,
    abi::{Failure, Hooks, Operation},
};

pub(crate) use self::fit::Fit;
use self::{body::Body, splice::Misfit};
use crate::{Error, Host, Level, ModelQuery, ReasoningVisibility, Result, choice, plugin::Plugin, subject::Subject};

/// What to put into a request, and the circumstances in which it is sent.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShapeOptions<'a> {
    /// The level, which is remapped if the model lacks it. With none, the body's thinking fields stay as they are.
    pub level: Option<Level>,
    /// Whether to ask for the fast tier. With `None`, the request says nothing of it.
    pub fast: Option<bool>,
    /// Unless it is off, the provider is asked for readable reasoning.
    pub reasoning: ReasoningVisibility,
    /// The request's headers.
    pub headers: &'a [(String, String)],
    /// How the request is authorised, if not as configured.
    pub auth: Option<Auth>,
    /// Where it goes, if not where configured.
    pub base_url: Option<&'a str>,
    /// The model's parameters as the text of a JSON object, if not the configured ones.
    pub model_params: Option<&'a str>,
}

impl ShapeOptions<'_> {
    /// This level and nothing else.
    pub fn level(level: Level) -> Self {
        ShapeOptions { level: Some(level), ..ShapeOptions::default() }
    }
}

/// A request that is ready to send.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shaped<Body = String> {
    /// The body. Whatever was not edited keeps its bytes and its order.
    pub body: Body,
    /// The given headers, with the plugin's.
    pub headers: Vec<(String, String)>,
    /// The level that applies.
    pub level: Option<Level>,
    /// Each difference from what was asked, in a sentence.
    pub notes: Vec<String>,
    edits: Edits,
}

impl<Body> Shaped<Body> {
    /// The fields that were set, as the text of a JSON object: the request without the conversation.
    pub fn fields(&self) -> String {
        splice::fields(&self.edits)
    }

    /// The plugin's word that off does not stop this model.
    pub(crate) fn still_thinks(&self) -> Option<&str> {
        self.edits.iter().find(|edit| edit.operation == Some(Operation::StillThinks)).map(|edit| edit.value)
    }
}

impl Host {
    /// Shapes a JSON request body. Shaping the result again changes nothing.
    ///
    /// Shape a retry or a fallback from the original body: a tier in a shaped one would count as the caller's.
    pub fn shape_request<'a>(
        &self,
        model: impl Into<ModelQuery<'a>>,
        options: &ShapeOptions<'_>,
        body: impl AsRef<[u8]>,
    ) -> Result<Shaped> {
        let state = self.state();
        Subject::new(&state, state.with_agent(model.into())?)?.shape(options, body.as_ref())
    }

    /// The same for a parsed body. Only the top-level fields that change are parsed again.
    pub fn shape_value<'a>(
        &self,
        model: impl Into<ModelQuery<'a>>,
        options: &ShapeOptions<'_>,
        mut body: Value,
    ) -> Result<Shaped<Value>> {
        let invalid = |error| Error::Body(format!("is not valid JSON: {error}"));
        let text = serde_json::to_string(&body).map_err(invalid)?;
        let Shaped { body: shaped, headers, level, notes, edits } = self.shape_request(model, options, &text)?;
        let (before, after) = (Body::new(&text)?.members, Body::new(&shaped)?.members);
        let kept: foldhash::HashMap<_, _> = before.iter().map(|member| (member.key, member.value)).collect();
        let mut fields = body.as_object_mut().map(std::mem::take).unwrap_or_default();
        let field = |member: &scan::Child<'_>| {
            let key = scan::unescape(member.key).into_owned();
            let old = fields.remove(&key).filter(|_| kept.get(member.key) == Some(&member.value));
            Ok((key, old.map_or_else(|| serde_json::from_str(member.value).map_err(invalid), Ok)?))
        };
        Ok(Shaped { body: after.iter().map(field).collect::<Result<_>>()?, headers, level, notes, edits })
    }

    /// Whether fast mode would change a request for this model. It is false where the operator bans fast mode.
    pub fn fast_mode_applies<'a>(&self, model: impl Into<ModelQuery<'a>>, options: &ShapeOptions<'_>) -> Result<bool> {
        let state = self.state();
        Subject::new(&state, state.with_agent(model.into())?)?.fast_applies(options)
    }
}

impl<'a> Subject<'a> {
    pub(crate) fn shape(&self, options: &ShapeOptions<'_>, body: &[u8]) -> Result<Shaped> {
        self.shape_with(options, self.fit(options.level)?, self.fast(options.fast), body)
    }

    pub(crate) fn shape_with(&self, options: &ShapeOptions<'_>, fit: Fit, fast: Fast, body: &[u8]) -> Result<Shaped> {
        let body = Body::from_bytes(body)?;
        let Fit { level, native, note } = fit;
        let mut notes = Vec::from_iter(note);
        let answer = self.ask(options, native, fast, &body, Hooks::shape_request)?;
        if answer.is_none() && native.is_some_and(|level| level != Level::Off) {
            notes.push(format!("No plugin knows how to send a level to {}; the request is unchanged.", self.name()));
        }
        if answer.is_none() && (fast == Fast::Forbidden || self.agent.limits().thinking_max.is_some()) {
            notes.push(
                "No plugin knows this request's fields, so the operator's limits do not reach any that it has.".into(),
            );
        }
        match (options.fast, fast) {
            (Some(true), Fast::Forbidden) => notes.push(choice::FAST_BANNED.into()),
            (_, Fast::On) if !self.fast_changes(options, native, &body)? => notes.push(self.fast_has_no_effect()),
            _ => {}
        }
        let mut headers = options.headers.to_vec();
        let Some((edits, plugin)) = answer else {
            return Ok(Shaped { body: body.text.into(), headers, level, notes, edits: Edits::default() });
        };
        let body = splice::splice(&body, &edits, &mut headers, &mut notes).map_err(|misfit| match misfit {
            Misfit::Body(error) => error,
            Misfit::Plugin(deed) => plugin.fault(deed),
        })?;
        Ok(Shaped { body, headers, level, notes, edits })
    }

    /// The request that `options` make of an empty body.
    pub(crate) fn preview(&self, options: &ShapeOptions<'_>) -> Result<Shaped> {
        self.shape(options, b"{}")
    }

    /// Fast mode as a plugin is given it.
    pub(crate) fn fast(&self, wanted: Option<bool>) -> Fast {
        match (self.agent.limits().fast_mode_allowed, wanted) {
            (false, _) => Fast::Forbidden,
            (true, None) => Fast::Unset,
            (true, Some(false)) => Fast::Off,
            (true, Some(true)) => Fast::On,
        }
    }

    pub(crate) fn fast_applies(&self, options: &ShapeOptions<'_>) -> Result<bool> {
        let native = self.fit(options.level)?.native;
        Ok(self.agent.limits().fast_mode_allowed && self.fast_changes(options, native, &Body::new("{}")?)?)
    }

    fn fast_changes(&self, options: &ShapeOptions<'_>, level: Option<Level>, body: &Body<'_>) -> Result<bool> {
        Ok(self.ask(options, level, Fast::On, body, Hooks::fast_mode_applies)?.is_some_and(|(applies, _)| applies))
    }

    pub(crate) fn fast_has_no_effect(&self) -> String {
        format!("Fast mode has no effect on {}.", self.name())
    }

    /// Asks the provider's plugin, and if it declines, the plugin that is the fallback for the dialect.
    fn ask<T>(
        &self,
        options: &ShapeOptions<'_>,
        level: Option<Level>,
        fast: Fast,
        body: &Body<'_>,
        hook: impl Fn(Hooks, &Request<'_>) -> Result<Option<T>, Failure>,
    ) -> Result<Option<(T, &'a Plugin)>> {
        let (dialect, configured_url) = (self.dialect(), options.base_url.is_none().then(|| self.base_url()).flatten());
        let select = |pointer: &str| body.select(pointer);
        let owner = self.owner();
        let fallback = || dialect.and_then(|dialect| self.state.registry.request_fallback(dialect));
        let fallback =
            std::iter::once_with(fallback).flatten().filter(|plugin| owner.is_none_or(|o| o.id() != plugin.id()));
        for plugin in owner.into_iter().chain(fallback) {
            let mut request = Request::new(self.context(plugin), thinkdial_plugin_api::Body::new(&select));
            (request.dialect, request.level, request.requested, request.fast) = (dialect, level, options.level, fast);
            request.shows_reasoning = options.reasoning != ReasoningVisibility::Off;
            request.auth = options.auth.unwrap_or_else(|| self.auth());
            request.base_url = options.base_url.or(configured_url.as_deref());
            request.params = options.model_params.or_else(|| self.settings().params());
            if let Some(answer) = plugin.call(|hooks| hook(hooks, &request))? {
                return Ok(Some((answer, plugin)));
            }
        }
        Ok(None)
    }
}
