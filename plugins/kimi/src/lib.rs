//! Kimi Code, Moonshot's subscription, which speaks the Messages API.

use thinkdial_plugin_api::{
    Description, Dialect, Edits, Endpoint,
    Level::*,
    Model, Profile, Provider, Request, Result, Row, export_provider,
    vendor::{
        Ladder, lists_efforts,
        messages::{Control, Layout, Thinking},
    },
};

const ID: &str = "kimi";

const SWITCH: Profile = Profile::SWITCH.default(Off);
const K3: Control = Control::Effort { ladder: Ladder::new(&[Low, High, Max]).rounding_up(), adaptive: High };

/// A model's menu, unless its row is to decide, and what its levels become.
fn family(model: &Model<'_>) -> (Option<Profile>, Control) {
    let id = model.id.to_ascii_lowercase();
    match &*id {
        "k3" | "k3-256k" | "k3[1m]" => (Some(Profile::FULL.default(High).sticky()), K3),
        id if ["kimi-for-coding", "kimi-k2", "k2"].iter().any(|k2| id.starts_with(k2)) => {
            (Some(SWITCH), Control::Budget)
        }
        _ if lists_efforts(model.facts) => (None, Control::Effort { ladder: Ladder::ANY, adaptive: Adaptive }),
        id if id.starts_with("k3") => (Some(SWITCH), K3),
        _ => (Some(SWITCH), Control::Budget),
    }
}

struct Kimi;

impl Provider for Kimi {
    fn describe() -> Description {
        let api = Endpoint::new(ID).alias("kimi-coding").dialect(Dialect::ANTHROPIC_MESSAGES);
        Description::new(ID).provider(api.base_url("https://api.kimi.com/coding").key_variable("KIMI_API_KEY"))
    }

    fn models() -> Vec<Row> {
        let models =
            [("k3", 131_072), ("k3-256k", 131_072), ("kimi-for-coding", 32_768), ("kimi-for-coding-highspeed", 32_768)];
        models.map(|(id, tokens)| Row::new(ID, id).reasoning(true).max_tokens(tokens)).into()
    }

    fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
        family(model).0
    }

    fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
        if request.dialect != Some(Dialect::ANTHROPIC_MESSAGES) {
            return Ok(None);
        }
        Thinking { control: family(&request.model).1, ..Thinking::BUDGET }.shape(request, &Layout::MESSAGES).map(Some)
    }
}

export_provider!(Kimi);
