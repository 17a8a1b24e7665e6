//! What the catalog knows about a model. Every fact is yes, no or unknown.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::{Dialect, Level, abi};

/// A model's merged catalog facts, by their names in a row: `reasoning`, `compat.thinkingFormat` and so on.
///
/// `None` always means unknown.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facts<'a>(pub(crate) &'a [abi::Fact]);

/// What a row says that one level is called on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mapping<'a> {
    /// The model lacks the level: its entry is `null`.
    Removed,
    /// The provider's word for it.
    Word(&'a str),
}

impl<'a> Facts<'a> {
    /// Any fact, by name. Those under `compat`, `params` and `thinkingLevelMap` have that prefix and a dot.
    pub fn get<T: Deserialize<'a>>(self, name: &str) -> Option<T> {
        let fact = self.0.iter().find(|fact| &*fact.name == name)?;
        serde_json::from_str(&fact.json).ok()
    }

    /// Each fact's name and its value as JSON text.
    pub fn iter(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.iter().map(|fact| (&*fact.name, &*fact.json))
    }

    /// Whether the model can think at all.
    pub fn reasoning(self) -> Option<bool> {
        self.get("reasoning")
    }

    /// The API that the row says the model speaks.
    pub fn dialect(self) -> Option<Dialect<'a>> {
        self.get("api").map(Dialect::new)
    }

    /// The most tokens that the model can write, thinking included.
    pub fn max_tokens(self) -> Option<u64> {
        self.get("maxTokens")
    }

    /// How a Chat Completions request spells thinking: `compat.thinkingFormat`.
    pub fn thinking_format(self) -> Option<&'a str> {
        self.get("compat.thinkingFormat")
    }

    /// Whether the model takes an effort: `compat.supportsReasoningEffort`.
    pub fn supports_effort(self) -> Option<bool> {
        self.get("compat.supportsReasoningEffort")
    }

    /// The efforts that the model accepts, in the provider's words: `compat.supportedReasoningEfforts`.
    pub fn efforts(self) -> Option<Vec<&'a str>> {
        self.get("compat.supportedReasoningEfforts")
    }

    /// The only levels that the model may be offered, with `on` for a switch's low: `compat.thinkingLevels`.
    pub fn levels(self) -> Option<Vec<&'a str>> {
        self.get("compat.thinkingLevels")
    }

    /// The level's entry in `thinkingLevelMap`.
    pub fn mapping(self, level: Level) -> Option<Mapping<'a>> {
        let word: Option<&str> = self.get(MAP_ENTRIES[level as usize])?;
        Some(word.map_or(Mapping::Removed, Mapping::Word))
    }

    /// The provider's word for a level, from `compat.reasoningEffortMap` or else `thinkingLevelMap`.
    pub fn word(self, level: Level) -> Option<&'a str> {
        let efforts = self.get::<BTreeMap<&str, Option<&str>>>("compat.reasoningEffortMap");
        efforts.and_then(|map| *map.get(level.as_str())?).or_else(|| self.get(MAP_ENTRIES[level as usize]))
    }
}

/// The name of each level's `thinkingLevelMap` fact, in the order of [`Level::ALL`].
pub(crate) const MAP_ENTRIES: [&str; 9] = [
    "thinkingLevelMap.off",
    "thinkingLevelMap.minimal",
    "thinkingLevelMap.low",
    "thinkingLevelMap.medium",
    "thinkingLevelMap.adaptive",
    "thinkingLevelMap.high",
    "thinkingLevelMap.xhigh",
    "thinkingLevelMap.max",
    "thinkingLevelMap.ultra",
];
