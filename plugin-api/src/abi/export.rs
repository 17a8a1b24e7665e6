//! A plugin's side of each hook: read the context, call the trait inside a guard, hand back the answer.

use std::marker::PhantomData;

use abi_stable::std_types::{ROption, RStr, RString, RVec};

use super::{
    context::{read_model, read_request},
    encode_level,
    guard::guard,
    layout::{Callback, Edit, ModelRef, Outcome, Profile, RequestRef, Row, Table},
    logging, to_json,
    tool::RemoteHost,
};
use crate::{Description, Provider, Tool};

pub(super) fn provider_table<P: Provider>() -> Table {
    Table {
        attach: logging::attach,
        describe: describe::<P>,
        models: models::<P>,
        resolve_thinking_profile: resolve_thinking_profile::<P>,
        supports_xhigh_thinking: supports_xhigh_thinking::<P>,
        is_binary_thinking: is_binary_thinking::<P>,
        resolve_default_thinking_level: resolve_default_thinking_level::<P>,
        shape_request: shape_request::<P>,
        fast_mode_applies: fast_mode_applies::<P>,
        discovery: discovery::<P>,
        read_discovery: read_discovery::<P>,
        shape_launch: shape_launch::<P>,
        call_tool: no_tool,
    }
}

pub(super) fn tool_table<T: Tool>() -> Table {
    /// A tool is a provider that owns nothing.
    struct Described<T>(PhantomData<T>);

    impl<T: Tool> Provider for Described<T> {
        fn describe() -> Description {
            let tool = T::describe();
            Description { id: tool.name.clone(), tool: Some(tool), ..Description::default() }
        }
    }

    Table { call_tool: call_tool::<T>, ..provider_table::<Described<T>>() }
}

extern "C" fn describe<P: Provider>() -> Outcome<RString> {
    guard(|| Ok(description_json(&P::describe())))
}

/// Not generic, so that the serialiser is compiled once and not in every plugin.
#[inline(never)]
fn description_json(description: &Description) -> RString {
    to_json(description).into()
}

extern "C" fn models<P: Provider>() -> Outcome<RVec<Row>> {
    guard(|| Ok(P::models().into_iter().map(|row| row.0).collect()))
}

extern "C" fn resolve_thinking_profile<P: Provider>(model: ModelRef<'_>, place: &mut Profile) -> Outcome<bool> {
    guard(|| Ok(P::resolve_thinking_profile(&read_model(model)).map(|profile| *place = profile.0).is_some()))
}

extern "C" fn supports_xhigh_thinking<P: Provider>(model: ModelRef<'_>) -> Outcome<ROption<bool>> {
    guard(|| Ok(P::supports_xhigh_thinking(&read_model(model)).into()))
}

extern "C" fn is_binary_thinking<P: Provider>(model: ModelRef<'_>) -> Outcome<ROption<bool>> {
    guard(|| Ok(P::is_binary_thinking(&read_model(model)).into()))
}

extern "C" fn resolve_default_thinking_level<P: Provider>(model: ModelRef<'_>) -> Outcome<u8> {
    guard(|| Ok(encode_level(P::resolve_default_thinking_level(&read_model(model)))))
}

extern "C" fn shape_request<P: Provider>(request: RequestRef<'_>) -> Outcome<ROption<RVec<Edit>>> {
    guard(|| Ok(read_request(request, P::shape_request)?.map(|edits| edits.0.into()).into()))
}

extern "C" fn fast_mode_applies<P: Provider>(request: RequestRef<'_>) -> Outcome<ROption<bool>> {
    guard(|| Ok(read_request(request, P::fast_mode_applies).into()))
}

extern "C" fn discovery<P: Provider>(model: ModelRef<'_>, base_url: RStr<'_>) -> Outcome<RString> {
    guard(|| Ok(to_json(&P::discovery(&read_model(model), &base_url)).into()))
}

extern "C" fn read_discovery<P: Provider>(model: ModelRef<'_>, reply: RStr<'_>) -> Outcome<ROption<Row>> {
    guard(|| Ok(P::read_discovery(&read_model(model), &reply).map(|row| row.0).into()))
}

extern "C" fn shape_launch<P: Provider>(model: ModelRef<'_>, launch: RStr<'_>) -> Outcome<RString> {
    guard(|| {
        let (level, args): (_, Vec<String>) = serde_json::from_str(&launch)?;
        Ok(to_json(&P::shape_launch(&read_model(model), level, &args)).into())
    })
}

extern "C" fn call_tool<T: Tool>(arguments: RStr<'_>, host: Callback<'_, RString>) -> Outcome<RString> {
    guard(|| Ok(T::call(serde_json::from_str(&arguments)?, &RemoteHost(host))?.into()))
}

extern "C" fn no_tool(_: RStr<'_>, _: Callback<'_, RString>) -> Outcome<RString> {
    guard(|| Err("this plugin has no tool".into()))
}
