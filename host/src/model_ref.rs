//! A model's full name.

use std::{fmt, str::FromStr};

use crate::limits;

/// A model and who serves it, written `provider/model`. The model's id may hold further slashes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModelRef {
    /// The provider's id, in lower case.
    pub provider: String,
    /// The model's id, as the provider spells it.
    pub model: String,
}

impl ModelRef {
    /// Trims both parts and lower-cases the provider.
    pub fn new(provider: &str, model: &str) -> ModelRef {
        ModelRef { provider: provider.trim().to_lowercase(), model: model.trim().to_owned() }
    }
}

impl fmt::Display for ModelRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.provider, self.model)
    }
}

impl serde::Serialize for ModelRef {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The rest of a model id that starts with `<provider>/`.
#[inline]
pub(crate) fn without_provider<'a>(provider: &str, model: &'a str) -> Option<&'a str> {
    model.strip_prefix(provider)?.strip_prefix('/')
}

/// Text that is not `provider/model`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadModelRef {
    /// The provider or the model is missing.
    #[error("{0:?} does not name a model; write it as provider/model")]
    Incomplete(String),
    /// It is longer than any model's name.
    #[error(transparent)]
    TooLarge(#[from] limits::TooLarge),
}

impl FromStr for ModelRef {
    type Err = BadModelRef;

    fn from_str(text: &str) -> Result<ModelRef, BadModelRef> {
        let (provider, model) = text.split_once('/').unwrap_or(("", text));
        limits::NAME.check(provider.len().max(model.len()))?;
        Some(ModelRef::new(provider, model))
            .filter(|name| !name.provider.is_empty() && !name.model.is_empty())
            .ok_or_else(|| BadModelRef::Incomplete(text.to_owned()))
    }
}
