//! Gemini and Gemma, on Google's API and on any other that speaks it.

mod family;

use family::{Control, Family};
use thinkdial_plugin_api::{
    Body, Description, Dialect, Edits, Endpoint,
    Level::{self, *},
    Model, Package, Profile, Provider, Request, Result, Row, export_provider,
    vendor::{Ladder, bounded_budget, denies_reasoning, drop_banned_tiers, lists_efforts, note_unsent},
};

const ID: &str = "google";

/// The APIs that have `generationConfig.thinkingConfig`.
const DIALECTS: [Dialect<'static>; 2] = [Dialect::GOOGLE_GENERATIVE_AI, Dialect::new("google-vertex")];

/// The current models, with the levels that each lacks.
const MODELS: [(&str, &[Level]); 20] = [
    ("gemini-4-argon", &[Minimal]),
    ("gemini-4-carbon", &[Minimal]),
    ("gemini-4-hydrogen", &[Minimal]),
    ("gemini-4-neon", &[Minimal]),
    ("gemini-3.8-flash", &[Minimal]),
    ("gemini-3.7-flash", &[Minimal]),
    ("gemini-3.6-flash", &[]),
    ("gemini-3.5-flash", &[]),
    ("gemini-3.5-flash-lite", &[]),
    ("gemini-3.1-pro-preview", &[]),
    ("gemini-3.1-flash-lite", &[]),
    ("gemini-3-flash-preview", &[]),
    ("gemini-pro-latest", &[]),
    ("gemini-flash-latest", &[]),
    ("gemini-flash-lite-latest", &[]),
    ("gemini-2.5-pro", &[]),
    ("gemini-2.5-flash", &[]),
    ("gemini-2.5-flash-lite", &[]),
    ("gemma-4-31b-it", &[]),
    ("gemma-4-26b-a4b-it", &[]),
];

/// The pointers to a `thinkingConfig` and its fields.
struct Fields {
    config: &'static str,
    budget: &'static str,
    level: &'static str,
    thoughts: &'static str,
    /// The API reads these as the budget and the level too.
    rivals: [&'static str; 2],
}

macro_rules! fields {
    ($config:literal) => {
        Fields {
            config: $config,
            budget: concat!($config, "/thinkingBudget"),
            level: concat!($config, "/thinkingLevel"),
            thoughts: concat!($config, "/includeThoughts"),
            rivals: [concat!($config, "/thinking_budget"), concat!($config, "/thinking_level")],
        }
    };
}

impl Fields {
    /// The API takes each name in camel or snake case, so a second spelling would stand beside the caller's own.
    fn of(body: Body<'_>) -> Fields {
        match body.has("/generation_config") {
            true if body.has("/generation_config/thinkingConfig") => fields!("/generation_config/thinkingConfig"),
            true => fields!("/generation_config/thinking_config"),
            false if body.has("/generationConfig/thinking_config") => fields!("/generationConfig/thinking_config"),
            false => fields!("/generationConfig/thinkingConfig"),
        }
    }
}

/// What a level comes to.
enum Setting<'a> {
    Budget(u64),
    /// The model chooses its own budget.
    DynamicBudget,
    Level(&'a str),
    /// The model chooses its own level.
    DynamicLevel,
    Nothing,
}

fn setting<'a>(model: &Model<'a>, level: Level, edits: &mut Edits) -> Setting<'a> {
    let mut on =
        |ladder: Ladder, level| ladder.effort(model.facts, level, edits).map_or(Setting::DynamicLevel, Setting::Level);
    let (setting, unstoppable) = match (Family::of(model).control, level) {
        (Control::Budget { .. }, Adaptive) => (Setting::DynamicBudget, false),
        (Control::Budget { off: 0, .. }, Off) => (Setting::Budget(0), false),
        (Control::Budget { off, minimal, high }, _) => {
            let tokens = match level {
                Off => off,
                Minimal => minimal,
                Low => 2048,
                Medium => 8192,
                _ => high,
            };
            (Setting::Budget(bounded_budget(model.facts, tokens)), level == Off)
        }
        (Control::Level(_), Adaptive) => (Setting::DynamicLevel, false),
        (Control::Level(ladder), Off) => (on(ladder, if ladder.has(Minimal) { Minimal } else { Low }), true),
        (Control::Level(_), _) if lists_efforts(model.facts) => (on(Ladder::ANY, level), false),
        (Control::Level(ladder), _) => (on(ladder, level), false),
        (Control::Gemma, Off) => (Setting::Nothing, false),
        (Control::Gemma, _) => (on(Ladder::ANY, if matches!(level, Minimal | Low) { Minimal } else { High }), false),
        (Control::Unknown, _) => {
            note_unsent(level, edits);
            (Setting::Nothing, false)
        }
    };
    if unstoppable {
        edits.still_thinks("This model cannot stop thinking, so it is asked to think as little as it can.");
    }
    setting
}

fn write(request: &Request<'_>, level: Level, edits: &mut Edits) {
    let at = Fields::of(request.body);
    if denies_reasoning(request, edits) {
        edits.remove(at.config);
        return;
    }
    let setting = setting(&request.model, level, edits);
    match setting {
        Setting::Budget(tokens) => edits.set(at.budget, tokens).remove(at.level),
        Setting::DynamicBudget => edits.set(at.budget, -1).remove(at.level),
        Setting::Level(word) => edits.set(at.level, word.to_ascii_uppercase()).remove(at.budget),
        Setting::DynamicLevel | Setting::Nothing => edits.remove(at.budget).remove(at.level),
    };
    edits.remove(at.rivals[0]).remove(at.rivals[1]);
    match setting {
        Setting::Budget(0) => edits.remove(at.thoughts).because("it is refused while thinking is off"),
        Setting::Nothing => edits,
        _ if request.shows_reasoning => edits.set(at.thoughts, true).because("reasoning is to be shown"),
        _ => edits,
    };
}

struct Google;

impl Provider for Google {
    fn describe() -> Description {
        let [gemini, vertex] = DIALECTS;
        let api = Endpoint::new(ID).dialect(gemini).base_url("https://generativelanguage.googleapis.com");
        Description::new(ID)
            .provider(api.key_variable("GEMINI_API_KEY").key_variable("GOOGLE_API_KEY").native_reasoning())
            .provider(Endpoint::new("google-vertex").dialect(gemini))
            .provider(Endpoint::new("google-antigravity").dialect(gemini))
            .provider(Endpoint::new("google-gemini-cli").alias("gemini-cli").dialect(gemini))
            .request_fallback(gemini)
            .request_fallback(vertex)
            .package(Package::new("@ai-sdk/google", gemini).families())
            .package(Package::new("@ai-sdk/google-vertex", gemini).families())
    }

    fn models() -> Vec<Row> {
        MODELS.map(|(id, lacking)| Row::new(ID, id).reasoning(true).without(lacking)).into()
    }

    fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
        Some(Family::of(model).menu)
    }

    fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
        if !request.dialect.is_some_and(|dialect| DIALECTS.contains(&dialect)) {
            return Ok(None);
        }
        let mut edits = Edits::new();
        if let Some(level) = request.level {
            write(request, level, &mut edits);
        }
        drop_banned_tiers(request, &["/serviceTier", "/service_tier"], &mut edits);
        Ok(Some(edits))
    }
}

export_provider!(Google);
