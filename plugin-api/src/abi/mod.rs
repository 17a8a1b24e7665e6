//! The stable ABI. Plugin authors never name anything here: the export macros and the host do.
//!
//! `layout` is what crosses, `export` is a plugin's side of each call, and `hooks` is the host's.

#![allow(unsafe_code, missing_docs)]

mod context;
mod entry;
mod export;
mod guard;
mod hooks;
mod layout;
mod logging;
mod tool;

use abi_stable::std_types::RStr;
use serde::Serialize;

pub(crate) use self::layout::{Edit, Fact, Profile, Row};
pub use self::{
    entry::{API_VERSION, ENTRY_PREFIX, Entry, Stamp},
    hooks::Hooks,
    layout::{Failure, TableRef},
};
use crate::Level;
pub use crate::edits::{Edit as EditView, Operation};

pub(crate) const fn text(text: &str) -> RStr<'_> {
    RStr::from_str(text)
}

fn encode_level(level: Option<Level>) -> u8 {
    level.map_or(layout::NO_LEVEL, |level| level as u8)
}

#[inline]
pub(crate) fn decode_level(code: u8) -> Option<Level> {
    Level::ALL.get(usize::from(code)).copied()
}

/// Panics, inside a hook's guard, on a value that JSON cannot hold, such as a map whose keys are lists.
pub(crate) fn to_json(value: &impl Serialize) -> String {
    // Most values are a word or a number, and a catalog keeps tens of thousands. `to_string` would give each 128 bytes.
    let mut json = Vec::with_capacity(24);
    serde_json::to_writer(&mut json, value).expect("the value can be written as JSON");
    String::from_utf8(json).expect("JSON is UTF-8")
}
