//! Describes everything that crosses the ABI, and holds the description to the committed one.

use std::{collections::BTreeSet, fmt::Write};

use abi_stable::{
    StableAbi,
    type_layout::{TLField, TypeLayout},
};
use thinkdial_plugin_api::{
    Auth, Fast, Level,
    abi::{ENTRY_PREFIX, Operation, TableRef},
};

/// A type's name with its arguments, which abi_stable's own name leaves out.
fn name(layout: &'static TypeLayout, ours: &mut BTreeSet<String>) -> String {
    let mut fields = layout.get_fields().into_iter().flatten().chain(layout.phantom_fields());
    if layout.package() != "thinkdial-plugin-api" {
        let mut inner: Vec<_> = match layout.name() {
            "RResult" | "ROption" | "array" => fields.map(|field| name(field.layout(), ours)).collect(),
            "&mut" | "RVec" | "RSlice" | "PrefixRef" => {
                Vec::from_iter(fields.next().map(|field| name(field.layout(), ours)))
            }
            "*const" | "*mut" | "NonNull" => {
                return fields.next().map_or("?".into(), |field| name(field.layout(), ours));
            }
            _ => Vec::new(),
        };
        inner.extend((layout.name() == "array").then(|| format!("{} bytes", layout.size())));
        return if inner.is_empty() {
            layout.name().into()
        } else {
            format!("{}<{}>", layout.name(), inner.join(", "))
        };
    }
    let kind = if layout.is_prefix_kind() { "may grow at its end" } else { "frozen" };
    let mut text = format!("{} ({kind})\n", layout.name());
    for field in fields {
        writeln!(text, "    {}: {}", field.name(), field_type(field, ours)).unwrap();
    }
    ours.insert(text);
    layout.name().into()
}

fn field_type(field: TLField, ours: &mut BTreeSet<String>) -> String {
    let Some(function) = field.function_range().get(0).filter(|_| field.is_function()) else {
        return name(field.layout(), ours);
    };
    let parameters: Vec<_> = function.param_type_layouts.iter().map(|layout| name(layout(), ours)).collect();
    let result = function.return_type_layout().map_or("()".into(), |layout| name(layout(), ours));
    format!("fn({}) -> {result}", parameters.join(", "))
}

macro_rules! numbers {
    ($kind:ident: $($variant:ident)*) => {{
        // A new variant stops this from compiling until it is listed.
        let _ = |value: $kind| match value { $($kind::$variant => ()),* };
        let numbers = [$(format!("{} {}", stringify!($variant), $kind::$variant as u8)),*];
        format!("{}: {}\n", stringify!($kind), numbers.join(", "))
    }};
}

#[test]
#[cfg(target_pointer_width = "64")]
fn the_layout_is_the_committed_one() {
    let mut types = BTreeSet::new();
    name(TableRef::LAYOUT, &mut types);
    let parts = [
        format!("Entry symbol: {ENTRY_PREFIX}<crate>\n"),
        numbers!(Level: Off Minimal Low Medium Adaptive High XHigh Max Ultra),
        numbers!(Fast: Unset Off On Forbidden),
        numbers!(Auth: ApiKey OAuth),
        numbers!(Operation: Set Remove Insert Fill Strip SetHeader AddToHeader Note StillThinks),
    ];
    let described = parts.into_iter().chain(types).collect::<Vec<_>>().join("\n");
    let actual = crate::nested::scratch().join("layout.txt");
    std::fs::write(&actual, &described).unwrap();
    assert!(
        described == include_str!("../../../plugin-api/layout.txt"),
        "the ABI has changed; if docs/plugins.md allows the change, copy {} over plugin-api/layout.txt",
        actual.display()
    );
}
