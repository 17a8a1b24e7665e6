//! A third party's provider. Nimbus, which is made up, takes a budget of thinking tokens and has a paid fast lane.
//!
//! The menu and the request both come from one table, so they cannot drift apart.

use thinkdial_plugin_api::{
    Description, Dialect, Edits, Endpoint, Fast,
    Level::{self, *},
    Model, Profile, Provider, Request, Result, Row, export_provider,
};

const ID: &str = "nimbus";

struct Family {
    prefix: &'static str,
    menu: Profile,
    /// The thinking tokens at high. Each level below has half of the one above.
    budget: u64,
}

const FAMILIES: [Family; 2] = [
    Family { prefix: "storm-", menu: Profile::new(&[Off, Low, Medium, High]).default(Medium), budget: 32_768 },
    Family { prefix: "breeze-", menu: Profile::SWITCH.default(Off), budget: 8_192 },
];

impl Family {
    fn of(model: &Model<'_>) -> Option<&'static Family> {
        FAMILIES.iter().find(|family| model.id.starts_with(family.prefix))
    }

    fn tokens(&self, level: Level) -> u64 {
        match level {
            Off => 0,
            Low => self.budget / 4,
            Medium => self.budget / 2,
            _ => self.budget,
        }
    }
}

/// The plugin.
pub struct Nimbus;

impl Provider for Nimbus {
    fn describe() -> Description {
        let api = Endpoint::new(ID).dialect(Dialect::OPENAI_COMPLETIONS).base_url("https://api.nimbus.example/v1");
        Description::new(ID).provider(api.key_variable("NIMBUS_API_KEY"))
    }

    fn models() -> Vec<Row> {
        vec![
            Row::new(ID, "storm-2").reasoning(true),
            // A row narrows its family's menu.
            Row::new(ID, "storm-1").reasoning(true).without(&[High]),
            Row::new(ID, "breeze-1").reasoning(true),
        ]
    }

    fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
        Some(Family::of(model)?.menu)
    }

    fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
        // Any other model is left to the plugin that is the fallback for the dialect.
        let Some(family) = Family::of(&request.model) else { return Ok(None) };
        let mut edits = Edits::new();
        if let Some(level) = request.level {
            edits.set("/thinking/budget", family.tokens(level));
            if level != Off {
                edits.remove("/temperature").because("Nimbus takes none while it thinks");
            }
        }
        match request.fast {
            // A lane that the caller chose stays.
            Fast::On if !request.body.has("/lane") => _ = edits.set("/lane", "fast"),
            Fast::Forbidden => _ = edits.remove("/lane").because("the operator allows no paid lane"),
            _ => {}
        }
        Ok(Some(edits))
    }
}

export_provider!(Nimbus);
