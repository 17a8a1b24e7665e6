//! A provider with only the three legacy hooks, as a port of an older OpenClaw plugin would be.
//!
//! The host builds the menu from their answers, and the dialect's fallback plugin shapes the requests.

use thinkdial_plugin_api::{Description, Dialect, Endpoint, Level, Model, Provider, Row, export_provider};

const ID: &str = "relic";

struct Relic;

impl Provider for Relic {
    fn describe() -> Description {
        let api = Endpoint::new(ID).dialect(Dialect::OPENAI_COMPLETIONS).base_url("https://api.relic.example/v1");
        Description::new(ID).provider(api.key_variable("RELIC_API_KEY"))
    }

    fn models() -> Vec<Row> {
        // The fallback sends an effort only to a model whose row says that it takes one.
        let row = |id| Row::new(ID, id).reasoning(true).with("compat.supportsReasoningEffort", true);
        vec![
            row("sage"),
            row("sage-pro"),
            Row::new(ID, "sage-mini").reasoning(true).with("compat.thinkingFormat", "qwen"),
        ]
    }

    fn is_binary_thinking(model: &Model<'_>) -> Option<bool> {
        Some(model.id.ends_with("-mini"))
    }

    fn supports_xhigh_thinking(model: &Model<'_>) -> Option<bool> {
        Some(model.id.ends_with("-pro"))
    }

    fn resolve_default_thinking_level(model: &Model<'_>) -> Option<Level> {
        Some(if model.id.ends_with("-pro") { Level::High } else { Level::Low })
    }
}

export_provider!(Relic);
