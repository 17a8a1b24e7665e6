//! Turns models.dev's `reasoning_options` into a menu and limits. Only what can be sent is offered.

use serde::Deserialize;
use thinkdial_plugin_api::{Level, Package, Row};

use super::lenient::Text;

/// The fact that names the controls that a model has and that no request can carry.
pub(crate) const UNSENT: &str = "compat.unsentControls";

const KINDS: [&str; 3] = ["effort", "toggle", "budget_tokens"];
const NO_EFFORT: &str = "none";

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct ReasoningOption<'a> {
    #[serde(rename = "type")]
    kind: Text<'a>,
    /// A `null` among them stands for leaving the field out.
    #[serde(default)]
    values: Vec<Option<Text<'a>>>,
    /// Below zero where the model can choose its own budget.
    min: Option<i64>,
    max: Option<u64>,
}

impl ReasoningOption<'_> {
    pub(super) const COMPLAINT: &'static str = "reasoning_options must be a list of objects, each with a type, and strings as values or whole numbers as bounds";
}

/// States a model's options in its row. A provider's own plugin knows its switch, whatever the package can carry.
pub(super) fn describe(
    mut row: Row,
    options: &[ReasoningOption<'_>],
    package: Option<&Package>,
    has_plugin: bool,
) -> Row {
    let (mut efforts, mut switch, mut budget, mut unsent) = (Vec::new(), false, false, Vec::new());
    for option in options {
        let kind = option.kind.0.trim();
        match (KINDS.into_iter().find(|known| known.eq_ignore_ascii_case(kind)).unwrap_or(kind), package) {
            ("effort", _) => {
                efforts = option.values.iter().flatten().map(|effort| effort.0.trim()).collect();
                unsent.extend(package.is_none().then_some("effort"));
            }
            ("toggle", Some(package)) if package.has_switch || has_plugin => switch = true,
            ("budget_tokens", Some(package)) if package.has_budget => {
                budget = true;
                if let Some(least @ 1..) = option.min {
                    row = row.with("compat.minThinkingBudget", least);
                }
                if let Some(most) = option.max {
                    row = row.with("compat.maxThinkingBudget", most);
                }
            }
            (kind, _) => unsent.push(kind),
        }
    }
    let mut menu = if package.is_some() { menu(&efforts, switch, budget) } else { Vec::new() };
    if package.is_some_and(|package| package.has_families) && !menu.is_empty() && !menu.contains(&"off") {
        menu.insert(0, "off");
    } else if switch && !efforts.is_empty() && !efforts.contains(&NO_EFFORT) {
        // Where a request has either an effort or a switch, this is how the effort says off.
        efforts.insert(0, NO_EFFORT);
    }
    if !efforts.is_empty() {
        row = row.efforts(&efforts);
    } else if !budget {
        row = row.with("compat.supportsReasoningEffort", false);
    }
    if !unsent.is_empty() {
        row = row.with(UNSENT, unsent);
    }
    row.levels(&menu)
}

fn menu(efforts: &[&str], switch: bool, budget: bool) -> Vec<&'static str> {
    let is_listed = |word: &str| efforts.iter().any(|effort| effort.eq_ignore_ascii_case(word));
    let words = Level::ALL.into_iter().filter(|level| !matches!(level, Level::Off | Level::Ultra)).map(Level::as_str);
    let mut menu: Vec<_> = words.filter(|word| is_listed(word)).collect();
    if menu.is_empty() && budget {
        menu = vec!["minimal", "low", "medium", "high"];
    } else if menu.is_empty() && (switch || efforts.iter().any(|effort| !effort.eq_ignore_ascii_case(NO_EFFORT))) {
        menu = vec!["on"];
    }
    if switch || is_listed(NO_EFFORT) {
        menu.insert(0, "off");
    }
    menu
}
