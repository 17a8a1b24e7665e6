//! Grok on xAI's own API, in either of OpenAI's dialects.

use thinkdial_plugin_api::{
    Description, Dialect, Edits, Endpoint,
    Level::{self, *},
    Model, Profile, Provider, Request, Result, Row, export_provider,
    vendor::{
        Ladder,
        chat::{self, Format},
        lists_efforts, responses,
    },
};

const ID: &str = "xai";

struct Family {
    menu: Profile,
    efforts: Ladder,
}

impl Family {
    const fn of(efforts: &[Level], default: Level) -> Family {
        Family { menu: Profile::new(efforts).default(default), efforts: Ladder::new(efforts) }
    }
}

const GROK_4_6: Family = Family::of(&[Low, Medium, High, XHigh], High);
const GROK_4_5: Family = Family::of(&[Low, Medium, High], High);
const GROK_4_3: Family = Family { menu: Profile::BASE.default(Low), efforts: Ladder::new(&[Off, Low, Medium, High]) };
/// The others think as they see fit, or not at all, and refuse an effort.
const FIXED: Family = Family { menu: Profile::new(&[Off]).default(Off), efforts: Ladder::new(&[]) };

/// `None` for another model that its row describes.
fn family(model: &Model<'_>) -> Option<Family> {
    let id = model.id.to_ascii_lowercase();
    match &*id {
        "grok-4.7" | "grok-4.7-latest" | "grok-4.6" => Some(GROK_4_6),
        "grok-4.5" | "grok-build-latest" => Some(GROK_4_5),
        "grok-4.3" | "grok-latest" => Some(GROK_4_3),
        id if id.starts_with("grok-4.5-") => Some(GROK_4_5),
        id if id.starts_with("grok-4.3-") => Some(GROK_4_3),
        _ => (!lists_efforts(model.facts)).then_some(FIXED),
    }
}

struct Xai;

impl Provider for Xai {
    fn describe() -> Description {
        let api = Endpoint::new(ID).alias("x-ai").dialect(Dialect::OPENAI_RESPONSES).base_url("https://api.x.ai/v1");
        Description::new(ID).provider(api.key_variable("XAI_API_KEY").native_reasoning())
    }

    fn models() -> Vec<Row> {
        let thinking = ["grok-4.7", "grok-4.6", "grok-4.5", "grok-4.20-0309-reasoning", "grok-build-0.1"];
        let row = |id| Row::new(ID, id).reasoning(true);
        let others = [row("grok-4.3").without(&[Minimal]), row("grok-4.20-0309-non-reasoning").reasoning(false)];
        thinking.map(row).into_iter().chain(others).collect()
    }

    fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
        family(model).map(|family| family.menu)
    }

    fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
        let efforts = family(&request.model).map(|family| family.efforts);
        let mut edits = match (request.dialect, efforts) {
            (Some(Dialect::OPENAI_RESPONSES), Some(efforts)) => responses::shape_on(request, efforts),
            (Some(Dialect::OPENAI_RESPONSES), None) => responses::shape_by_row(request),
            (Some(Dialect::OPENAI_COMPLETIONS), Some(efforts)) => chat::shape_on(request, Format::OpenAi, efforts),
            (Some(Dialect::OPENAI_COMPLETIONS), None) => chat::shape_by_row(request, Format::OpenAi),
            _ => return Ok(None),
        };
        if request.model.facts.reasoning() == Some(true) {
            for field in ["/presence_penalty", "/frequency_penalty", "/stop"] {
                edits.remove(field).because("xAI refuses it on a model that reasons");
            }
        }
        Ok(Some(edits))
    }
}

export_provider!(Xai);
