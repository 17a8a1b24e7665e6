//! OpenAI: Responses, Chat Completions, the ChatGPT subscription and the Codex runtime.

mod effort;
mod family;
mod update;

use family::Family;
use thinkdial_plugin_api::{
    Description, Dialect, Edits, Endpoint, Fast,
    Level::*,
    Model, Package, Profile, Provider, Request, Result, Row, Ultra, Value, export_provider,
    vendor::{Version, chat::Format, configured_tier},
};

const ID: &str = "openai";
const CODEX: &str = "codex";
const OWN_HOSTS: [&str; 4] = ["api.openai.com", "us.api.openai.com", "eu.api.openai.com", "chatgpt.com"];

/// The current models that reason. Each gets the menu of its family's ladder.
const REASONING: [&str; 31] = [
    "gpt-6.3-astra",
    "gpt-6.2-astra",
    "gpt-6.2-sol",
    "gpt-6.1-sol",
    "gpt-6.1-terra",
    "gpt-6-astra",
    "gpt-6-sol",
    "gpt-6-luna",
    "gpt-5.6",
    "gpt-5.6-sol",
    "gpt-5.6-terra",
    "gpt-5.6-luna",
    "gpt-5.5",
    "gpt-5.5-pro",
    "gpt-5.4",
    "gpt-5.4-pro",
    "gpt-5.4-mini",
    "gpt-5.4-nano",
    "gpt-5.3-codex",
    "gpt-5.3-codex-spark",
    "gpt-5.2",
    "gpt-5.2-pro",
    "gpt-5.2-codex",
    "gpt-5.1",
    "gpt-5",
    "gpt-5-pro",
    "gpt-5-mini",
    "gpt-5-nano",
    "o4-mini",
    "o3",
    "o3-pro",
];

const NOT_REASONING: [&str; 5] = ["gpt-4.1", "gpt-4.1-mini", "gpt-4.1-nano", "gpt-4o", "gpt-4o-mini"];

fn reasoning_row(id: &str) -> Row {
    let Family { version, ladder, .. } = Family::of(id);
    let row = Row::new(ID, id).reasoning(true).without(&ladder.gaps());
    let row = row.with("compat.supportsTemperature", ladder.has(Off) && version < Version(5, 6));
    if ladder.has(Max) { row.word(Max, "max") } else { row }
}

/// Fast mode and the configured tier, on Responses.
fn write_tier(request: &Request<'_>, edits: &mut Edits) {
    const TIER: &str = "/service_tier";
    const PRIORITY: &str = "priority";
    let codex = request.model.runtime == Some(CODEX);
    let configured = configured_tier(request, &["auto", "default", "flex", PRIORITY]);
    match (request.fast, configured) {
        (Fast::On, _) if codex => edits.set(TIER, PRIORITY).because("fast mode is on"),
        // Codex remembers a thread's tier until it is cleared.
        (Fast::Off | Fast::Forbidden, _) if codex => edits.set(TIER, Value::Null).because("fast mode is off"),
        (Fast::Unset | Fast::Off | Fast::Forbidden, None) => edits,
        (Fast::Forbidden, Some(PRIORITY)) => edits.note("The configured tier is not sent: fastModeAllowed is false."),
        _ if request.body.has(TIER) => edits,
        (_, tier) if request.goes_to(&OWN_HOSTS) => edits.set(TIER, tier.unwrap_or(PRIORITY)),
        (_, Some(_)) => edits.note("The configured tier is not sent: only OpenAI's own hosts take one."),
        (_, None) => edits,
    };
}

struct OpenAi;

impl Provider for OpenAi {
    fn describe() -> Description {
        let api = Endpoint::new(ID).dialect(Dialect::OPENAI_RESPONSES).base_url("https://api.openai.com/v1");
        Description::new(ID)
            .provider(api.key_variable("OPENAI_API_KEY").native_reasoning())
            .runtime(CODEX, Ultra::WhenThinking)
            .package(Package::new("@ai-sdk/openai", Dialect::OPENAI_RESPONSES))
    }

    fn models() -> Vec<Row> {
        let plain = NOT_REASONING.map(|id| Row::new(ID, id).reasoning(false));
        REASONING.map(reasoning_row).into_iter().chain(plain).collect()
    }

    fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
        Family::of(model.id).profile(model)
    }

    fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
        let family = Family::of(request.model.id);
        Ok(match request.dialect {
            // Another maker's model, which the row's format describes.
            Some(Dialect::OPENAI_COMPLETIONS) if Format::of(request.model.facts).is_some_and(Format::has_switch) => {
                None
            }
            Some(Dialect::OPENAI_COMPLETIONS) => Some(effort::shape_chat(request, &family)),
            Some(Dialect::OPENAI_RESPONSES | Dialect::OPENAI_CHATGPT_RESPONSES) => {
                let mut edits = effort::shape_responses(request, &family);
                write_tier(request, &mut edits);
                Some(edits)
            }
            _ => None,
        })
    }
}

export_provider!(OpenAi);
