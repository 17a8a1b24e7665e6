//! A setting as a parameter.

use serde::{Deserialize, Deserializer, de::Error};
use serde_json::value::RawValue;
use thinkdial::Setting;

/// A setting's value in any spelling that its directive takes, or a boolean for on and off.
#[derive(Clone, Copy)]
pub(super) struct Word<T>(pub(super) T);

impl<T: Setting> Word<T> {
    pub(super) fn read(value: &RawValue) -> Option<T> {
        match value.get() {
            "true" => T::parse("on"),
            "false" => T::parse("off"),
            json => T::parse(&serde_json::from_str::<String>(json).ok()?),
        }
    }
}

impl<'de, T: Setting> Deserialize<'de> for Word<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = <&RawValue>::deserialize(deserializer)?;
        let unknown = || Error::custom(format_args!("{:.60} is none of its values ({})", value.get(), T::WORDS));
        Word::read(value).map(Word).ok_or_else(unknown)
    }
}
