//! An agent's `heartbeat`.

use std::time::Duration;

use super::node::Node;

/// A probe that an agent runs on a timer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heartbeat {
    /// The time between probes; never zero.
    pub every: Duration,
    /// The probe's text, where it is not the usual one.
    pub prompt: Option<String>,
    /// Whether the reasoning goes out beside an alert.
    pub include_reasoning: bool,
}

/// One `heartbeat` block. An agent's fields go over the shared ones.
#[derive(Clone, Debug, Default)]
pub(super) struct HeartbeatLayer {
    every: Option<Duration>,
    prompt: Option<String>,
    include_reasoning: Option<bool>,
}

impl HeartbeatLayer {
    pub(super) fn read(node: &Node) -> Option<HeartbeatLayer> {
        let node = node.object(&["every", "prompt", "includeReasoning"]);
        let every = node.get("every");
        let text = every.value.as_str().map_or_else(|| every.value.as_f64().map(|n| n.to_string()), |s| Some(s.into()));
        node.value.is_object().then(|| HeartbeatLayer {
            every: text
                .and_then(|text| duration(&text))
                .or_else(|| every.expected("a time such as \"30m\" or \"1h30m\"")),
            prompt: node.get("prompt").text().map(str::to_owned),
            include_reasoning: node.get("includeReasoning").flag(),
        })
    }

    /// The heartbeat that `layers` describe, the strongest first.
    pub(super) fn merge(layers: [Option<&HeartbeatLayer>; 2]) -> Option<Heartbeat> {
        let layers = || layers.into_iter().flatten();
        Some(Heartbeat {
            every: layers().find_map(|layer| layer.every).filter(|every| !every.is_zero())?,
            prompt: layers().find_map(|layer| layer.prompt.clone()),
            include_reasoning: layers().find_map(|layer| layer.include_reasoning).unwrap_or(false),
        })
    }
}

/// The one agent that the shared block is for, if it names one.
pub(super) fn owner(shared: &Node) -> Option<String> {
    shared.get("agentId").text().map(str::to_lowercase)
}

/// Reads `90s`, `1.5h` or `1h30m`. A bare number is minutes.
fn duration(text: &str) -> Option<Duration> {
    const YEAR: f64 = 365.0 * 86_400.0;
    let text = text.to_ascii_lowercase();
    let is_unit = |c: char| c.is_ascii_alphabetic();
    let mut rest = text.trim();
    let mut seconds = None;
    while !rest.is_empty() {
        let (number, tail) = rest.split_at(rest.find(is_unit).unwrap_or(rest.len()));
        let (unit, tail) = tail.split_at(tail.find(|c| !is_unit(c)).unwrap_or(tail.len()));
        let scale = match unit {
            "ms" => 0.001,
            "s" => 1.0,
            "m" => 60.0,
            "" if seconds.is_none() => 60.0,
            "h" => 3600.0,
            "d" => 86_400.0,
            _ => return None,
        };
        *seconds.get_or_insert(0.0) += number.trim().parse::<f64>().ok().filter(|number| *number >= 0.0)? * scale;
        rest = tail;
    }
    // The bound keeps a timer's arithmetic from overflowing.
    seconds.filter(|seconds| *seconds <= 100.0 * YEAR).map(Duration::from_secs_f64)
}
