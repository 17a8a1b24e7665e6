//! A setting as a parameter.

use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;
use thinkdial::Setting;

/// A setting's value in any spelling that its directive takes, or a boolean for on and off.
#[derive(Clone, Copy)]
pub(super) struct Word<T>(pub(super) T);

impl<T: Setting> Word<T> {
    pub(super) fn read(value: &Value) -> Option<T> {
        match value {
            Value::String(word) => T::parse(word),
            Value::Bool(is_on) => T::parse(if *is_on { "on" } else { "off" }),
            _ => None,
        }
    }
}

impl<'de, T: Setting> Deserialize<'de> for Word<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let unknown = || Error::custom(format_args!("{:.60} is none of its values ({})", value.to_string(), T::WORDS));
        Word::read(&value).map(Word).ok_or_else(unknown)
    }
}
