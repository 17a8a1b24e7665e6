//! Carries the hooks' contexts across. They are built on the host's stack and borrowed for the call.

use abi_stable::{
    prefix_type::WithMetadata,
    std_types::{ROption, RStr},
};

use super::{
    decode_level, encode_level,
    layout::{self, Callback, ModelRef, RequestRef},
};
use crate::{Auth, Body, Dialect, Facts, Fast, Model, Request};

/// The host's side: lends `model` to a hook.
#[inline]
pub(super) fn lend_model<T>(model: &Model<'_>, hook: impl FnOnce(ModelRef<'_>) -> T) -> T {
    let context = WithMetadata::new(layout::Model {
        provider: model.provider.into(),
        id: model.id.into(),
        runtime: lend(model.runtime),
        facts: model.facts.0.into(),
        config: lend(model.config),
        ceiling: encode_level(model.ceiling),
    });
    // SAFETY: `hook` is generic over the reference's lifetime, so it cannot keep it past `context`.
    hook(ModelRef(unsafe { context.as_prefix() }))
}

/// A plugin's side of [`lend_model`].
#[inline]
pub(super) fn read_model(model: ModelRef<'_>) -> Model<'_> {
    Model {
        provider: model.provider().into(),
        id: model.id().into(),
        runtime: read(model.runtime()),
        facts: Facts(model.facts().into()),
        config: read(model.config()),
        ceiling: decode_level(model.ceiling()),
    }
}

/// The host's side: lends `request` to a hook.
pub(super) fn lend_request<T>(request: &Request<'_>, hook: impl FnOnce(RequestRef<'_>) -> T) -> T {
    let select = |pointer: &str| Ok((request.body.0)(pointer).into_iter().map(RStr::from).collect::<Vec<_>>().into());
    lend_model(&request.model, |model| {
        let context = WithMetadata::new(layout::Request {
            model,
            dialect: lend(request.dialect.map(Dialect::as_str)),
            level: encode_level(request.level),
            requested: encode_level(request.requested),
            fast: request.fast as u8,
            shows_reasoning: request.shows_reasoning,
            auth: request.auth as u8,
            base_url: lend(request.base_url),
            params: lend(request.params),
            body: Callback::new(&select),
        });
        // SAFETY: `hook` is generic over the reference's lifetime, so it cannot keep it past `context`.
        hook(RequestRef(unsafe { context.as_prefix() }))
    })
}

/// A plugin's side of [`lend_request`].
pub(super) fn read_request<T>(request: RequestRef<'_>, hook: impl FnOnce(&Request<'_>) -> T) -> T {
    let body = request.body();
    let select = |pointer: &str| {
        let found = body.call(pointer).expect("the host reads the body");
        found.into_vec().into_iter().map(|json| json.as_str()).collect()
    };
    // A value that only a newer host knows reads as the one that costs nothing.
    let fast = [Fast::Unset, Fast::Off, Fast::On, Fast::Forbidden].get(usize::from(request.fast()));
    hook(&Request {
        model: read_model(request.model()),
        dialect: read(request.dialect()).map(Dialect::new),
        level: decode_level(request.level()),
        requested: decode_level(request.requested()),
        fast: fast.copied().unwrap_or_default(),
        shows_reasoning: request.shows_reasoning(),
        auth: if request.auth() == Auth::ApiKey as u8 { Auth::ApiKey } else { Auth::OAuth },
        base_url: read(request.base_url()),
        params: read(request.params()),
        body: Body(&select),
    })
}

fn lend(text: Option<&str>) -> ROption<RStr<'_>> {
    text.map(RStr::from).into()
}

fn read(text: ROption<RStr<'_>>) -> Option<&str> {
    text.into_option().map(|text| text.as_str())
}
