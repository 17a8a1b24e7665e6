//! One model's merged row, with the source of each fact.

use std::{fmt, sync::Arc};

use serde::{Serialize, Serializer};
use thinkdial_plugin_api::Row;

use super::import::UNSENT;
use crate::policy::Memo;

/// Who stated a fact. The weakest come first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FactSource {
    /// The imported catalog of this name.
    Import(Arc<str>),
    /// The plugin with this id.
    BuiltIn(&'static str),
    /// A running server.
    Discovery,
    /// `models.providers`.
    Configuration,
    /// The catalog that came with the call.
    Call,
}

impl FactSource {
    fn strength(&self) -> u8 {
        match self {
            FactSource::Import(_) => 0,
            FactSource::BuiltIn(_) => 1,
            FactSource::Discovery => 2,
            FactSource::Configuration => 3,
            FactSource::Call => 4,
        }
    }
}

impl fmt::Display for FactSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            FactSource::Import(name) => write!(f, "catalog {name}"),
            FactSource::BuiltIn(plugin) => write!(f, "plugin {plugin}"),
            FactSource::Discovery => f.write_str("discovery"),
            FactSource::Configuration => f.write_str("configuration"),
            FactSource::Call => f.write_str("this call"),
        }
    }
}

impl Serialize for FactSource {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

pub(crate) struct Entry {
    row: Row,
    /// Who first listed the model.
    listed_by: FactSource,
    /// The facts that somebody else stated.
    others: Vec<(String, FactSource)>,
    pub(crate) policies: Memo,
}

impl Entry {
    pub(super) fn new(row: Row, listed_by: FactSource) -> Entry {
        Entry { row, listed_by, others: Vec::new(), policies: Memo::default() }
    }

    #[inline]
    pub(crate) fn row(&self) -> &Row {
        &self.row
    }

    pub(crate) fn listed_by(&self) -> &FactSource {
        &self.listed_by
    }

    pub(super) fn is_built_in(&self) -> bool {
        matches!(self.listed_by, FactSource::BuiltIn(_))
    }

    pub(crate) fn source_of(&self, fact: &str) -> &FactSource {
        self.others.iter().find(|(name, _)| name == fact).map_or(&self.listed_by, |(_, source)| source)
    }

    /// These facts under the name that `other` has. An address never passes from one provider to another.
    pub(super) fn copy_for(&self, other: &Row) -> Entry {
        let mut row = Row::new(other.provider(), other.id());
        row.merge(&self.row, |fact| fact != "baseUrl" || self.row.provider() == other.provider());
        Entry { others: self.others.clone(), ..Entry::new(row, self.listed_by.clone()) }
    }

    /// Takes over each wanted fact that no stronger source has stated.
    pub(super) fn absorb(&mut self, row: &Row, source: &FactSource, wanted: impl Fn(&str) -> bool) {
        if row.facts().iter().any(|(fact, json)| wanted(fact) && names_a_control(fact, json)) {
            self.forget_imported_menu();
        }
        let is_known = |fact: &str| self.row.facts().iter().any(|(known, _)| known == fact);
        let is_open = |fact: &str| !is_known(fact) || self.source_of(fact).strength() <= source.strength();
        let taken: Vec<_> = row.facts().iter().map(|(fact, _)| fact).filter(|f| wanted(f) && is_open(f)).collect();
        self.row.merge(row, |fact| taken.contains(&fact));
        self.others.retain(|(fact, _)| !taken.contains(&fact.as_str()));
        if *source != self.listed_by {
            self.others.extend(taken.into_iter().map(|fact| (fact.to_owned(), source.clone())));
        }
    }

    /// An import's menu follows from the controls that it knew of, and must not hide one that is stated later.
    fn forget_imported_menu(&mut self) {
        let is_derived =
            |fact: &str| matches!(fact, "compat.thinkingLevels" | "compat.supportsReasoningEffort" | UNSENT);
        let mut row = Row::new(self.row.provider(), self.row.id());
        row.merge(&self.row, |fact| !is_derived(fact) || !matches!(self.source_of(fact), FactSource::Import(_)));
        self.row = row;
    }
}

fn names_a_control(fact: &str, json: &str) -> bool {
    const CONTROLS: [&str; 5] = [
        "compat.thinkingLevels",
        "compat.thinkingFormat",
        "compat.supportsReasoningEffort",
        "compat.supportedReasoningEfforts",
        "compat.reasoningEffortMap",
    ];
    CONTROLS.contains(&fact) || (fact.starts_with("thinkingLevelMap.") && json != "null")
}
