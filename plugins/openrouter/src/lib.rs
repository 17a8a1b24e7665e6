//! OpenRouter, which takes one spelling of thinking for every model and lists what each accepts.

mod list;

use thinkdial_plugin_api::{
    Description, Dialect, Edits, Endpoint,
    Level::{self, *},
    Mapping, Model, Package, Profile, Provider, Request, Result, Row, export_provider,
    vendor::{
        Ladder,
        chat::{self, Format},
        lacks_effort_control,
    },
};

const ID: &str = "openrouter";

/// Some current models, with the efforts that each accepts. Import OpenRouter's list for the rest.
const MODELS: [(&str, &[&str]); 9] = [
    ("anthropic/claude-opus-4.8", &["none", "low", "medium", "high", "xhigh", "max"]),
    ("anthropic/claude-opus-4.7", &["none", "low", "medium", "high", "xhigh", "max"]),
    ("anthropic/claude-sonnet-4.6", &["none", "low", "medium", "high", "max"]),
    ("google/gemini-3.5-flash", &["minimal", "low", "medium", "high"]),
    ("google/gemini-3.1-pro-preview", &["low", "medium", "high"]),
    ("openai/gpt-5.5", &["none", "low", "medium", "high", "xhigh"]),
    ("openai/gpt-5.4", &["none", "low", "medium", "high", "xhigh"]),
    ("openai/gpt-5.4-mini", &["none", "low", "medium", "high", "xhigh"]),
    ("x-ai/grok-4.3", &["none", "low", "medium", "high"]),
];

const DEEPSEEK_V4: [&str; 2] = ["deepseek/deepseek-v4-pro", "deepseek/deepseek-v4-flash"];
const DEEPSEEK_V4_MENU: Profile = Profile::BASE.with(&[XHigh]).default(High);
const DEEPSEEK_V4_EFFORTS: Ladder = Ladder::new(&[Off, High, XHigh]).rounding_up();

enum Family {
    DeepSeekV4,
    /// A retired route that may put its answer in the reasoning fields if it is asked to think.
    HunterAlpha,
    Other,
}

fn family(model: &Model<'_>) -> Family {
    let id = model.id.to_ascii_lowercase();
    let name = id.split_once(':').map_or(&*id, |(name, _tag)| name).trim_start_matches("openrouter/");
    let is_date = |digits: &str| (4..=8).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
    let undated = name.rsplit_once('-').filter(|(_, tail)| is_date(tail)).map_or(name, |(name, _)| name);
    match name {
        "hunter-alpha" => Family::HunterAlpha,
        _ if DEEPSEEK_V4.contains(&undated.strip_prefix('~').unwrap_or(undated)) => Family::DeepSeekV4,
        _ => Family::Other,
    }
}

fn listed_menu(efforts: &[&str]) -> Profile {
    let listed = |level: &Level| efforts.contains(&level.as_str());
    let levels: Vec<_> = [Minimal, Low, Medium, High, XHigh, Max].into_iter().filter(listed).collect();
    Profile::new(&[Off]).with(&levels).default([Medium, High, Low].into_iter().find(listed).unwrap_or(Off))
}

struct OpenRouter;

impl Provider for OpenRouter {
    fn describe() -> Description {
        let dialect = Dialect::OPENAI_COMPLETIONS;
        let api = Endpoint::new(ID).dialect(dialect).base_url("https://openrouter.ai/api/v1");
        // OpenRouter turns an effort into a budget for a model that takes only that.
        let package = Package::new("@openrouter/ai-sdk-provider", dialect).format("openrouter").switch().budget();
        Description::new(ID).provider(api.key_variable("OPENROUTER_API_KEY").model_list()).package(package)
    }

    fn read_discovery(model: &Model<'_>, entry: &str) -> Option<Row> {
        list::read(model, entry)
    }

    fn models() -> Vec<Row> {
        let row = |id| Row::new(ID, id).reasoning(true);
        let listed = MODELS.map(|(id, efforts)| {
            row(id).efforts(efforts).without(if efforts.contains(&"none") { &[] } else { &[Off] })
        });
        listed.into_iter().chain(DEEPSEEK_V4.map(row)).collect()
    }

    fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
        let facts = model.facts;
        if lacks_effort_control(facts) {
            let always_on = facts.mapping(Off) == Some(Mapping::Removed);
            return Some(if always_on { Profile::new(&[Low]).label(Low, "always on") } else { Profile::SWITCH });
        }
        let listed = facts.efforts().map(|efforts| listed_menu(&efforts));
        listed.or_else(|| matches!(family(model), Family::DeepSeekV4).then_some(DEEPSEEK_V4_MENU))
    }

    fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
        if request.dialect != Some(Dialect::OPENAI_COMPLETIONS) {
            return Ok(None);
        }
        let facts = request.model.facts;
        Ok(Some(match family(&request.model) {
            Family::HunterAlpha => chat::shape(request, Edits::new(), |_, edits| {
                Format::OpenAi.write(None, None, edits);
                edits.note("Hunter Alpha is sent no level: it could return its answer as reasoning.");
            }),
            Family::DeepSeekV4 if !lacks_effort_control(facts) => {
                chat::shape_on(request, Format::OpenRouter, DEEPSEEK_V4_EFFORTS)
            }
            _ => chat::shape(request, Edits::new(), |level, edits| Format::OpenRouter.write_level(facts, level, edits)),
        }))
    }
}

export_provider!(OpenRouter);
