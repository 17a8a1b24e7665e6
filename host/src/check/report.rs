//! What a check found.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Level, plugin::Library};

/// A plugin's models against their levels, and each rule that it breaks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Report {
    /// Its id, if it got as far as telling it.
    pub id: Option<String>,
    /// Its own version.
    pub version: Option<String>,
    /// The provider ids that it claims.
    pub providers: Vec<String>,
    /// The tool that it offers.
    pub tool: Option<String>,
    /// Its rows, then the models that the caller named.
    pub models: Vec<Menu>,
    /// One for each broken rule.
    pub findings: Vec<Finding>,
}

/// One model's levels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Menu {
    /// The model, as `provider/model`.
    pub model: String,
    /// Its levels, in menu order.
    pub levels: Vec<Level>,
    /// Its own default.
    pub default_level: Level,
}

/// A broken rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule.
    pub rule: Rule,
    /// The first case that breaks it.
    pub example: String,
    /// How many cases do.
    pub cases: usize,
}

/// One rule of the contract. It displays as what a plugin has to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Rule {
    /// The host can open and start it.
    Loads,
    /// It neither crashes nor hangs, which only a check in another process can tell.
    Finishes,
    /// It says what it answers for.
    Described,
    /// No hook panics or asks for an impossible edit, whatever the model's id.
    NoFaults,
    /// A profile offers its own default.
    DefaultOffered,
    /// Every offered level can be put into a request.
    LevelsShape,
    /// Shaping a shaped request changes nothing.
    Idempotent,
    /// The same question gets the same answer.
    Deterministic,
    /// Only [`Fast::On`](thinkdial_plugin_api::Fast::On) asks for the fast tier.
    FastOnlyWhenOn,
}

impl Report {
    /// The report on a plugin that could not be checked to the end.
    pub fn failed(rule: Rule, problem: String) -> Report {
        let mut report = Report::default();
        report.note(rule, problem);
        report
    }

    pub(super) fn of(library: &Library) -> Report {
        Report {
            id: Some(library.id.into()),
            version: Some(library.version.into()),
            providers: library.providers().map(Into::into).collect(),
            tool: library.description.tool.as_ref().map(|tool| tool.name.clone()),
            ..Report::default()
        }
    }

    pub(super) fn note(&mut self, rule: Rule, example: String) {
        match self.findings.iter_mut().find(|finding| finding.rule == rule) {
            Some(finding) => finding.cases += 1,
            None => self.findings.push(Finding { rule, example, cases: 1 }),
        }
    }

    /// Whether the plugin keeps the contract.
    pub fn passes(&self) -> bool {
        self.findings.is_empty()
    }

    /// For a test: panics with the findings, if there are any.
    #[track_caller]
    pub fn assert_passes(&self) {
        let findings: String = self.findings.iter().map(|finding| format!("\n  {finding}")).collect();
        assert!(self.passes(), "{} breaks the contract:{findings}", self.id.as_deref().unwrap_or("the plugin"));
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.rule, self.example)?;
        if self.cases > 1 { write!(f, " (and {} more)", self.cases - 1) } else { Ok(()) }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Rule::Loads => "it must load",
            Rule::Finishes => "it must not crash or hang",
            Rule::Described => "it must describe itself",
            Rule::NoFaults => "no hook may panic or fault",
            Rule::DefaultOffered => "the default must be offered",
            Rule::LevelsShape => "every offered level must shape",
            Rule::Idempotent => "shaping twice must change nothing",
            Rule::Deterministic => "answers must be deterministic",
            Rule::FastOnlyWhenOn => "only Fast::On may ask for the fast tier",
        })
    }
}
