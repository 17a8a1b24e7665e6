//! One entry of OpenRouter's model list.

use thinkdial_plugin_api::{Level::Off, Model, Row, Value, serde_json};

/// What the gateway takes for a model that has no list of its own.
const EVERY_EFFORT: [&str; 6] = ["minimal", "low", "medium", "high", "xhigh", "max"];

pub(crate) fn read(model: &Model<'_>, entry: &str) -> Option<Row> {
    let entry: Value = serde_json::from_str(entry).ok()?;
    let parameters = entry["supported_parameters"].as_array()?;
    let mut row = Row::new(model.provider, model.id);
    if let Some(tokens @ 1..) = entry["top_provider"]["max_completion_tokens"].as_u64() {
        row = row.max_tokens(tokens);
    }
    let reasoning = &entry["reasoning"];
    if reasoning.is_null() {
        // A router has no such object either, though it passes a level on.
        return Some(row.reasoning(parameters.iter().any(|name| name == "reasoning")));
    }
    let mandatory = reasoning["mandatory"].as_bool()?;
    row = row.reasoning(true).without(if mandatory { &[Off] } else { &[] });
    let mut efforts = match reasoning.get("supported_efforts") {
        Some(Value::Null) => EVERY_EFFORT.into(),
        Some(listed) => listed.as_array()?.iter().rev().filter_map(Value::as_str).collect(),
        // The gateway turns these efforts into a budget.
        None if reasoning["supports_max_tokens"] == true => EVERY_EFFORT[..4].into(),
        None => Vec::new(),
    };
    efforts.retain(|&effort| effort != "none");
    if !mandatory && !efforts.is_empty() {
        efforts.insert(0, "none");
    }
    Some(row.efforts(&efforts))
}
