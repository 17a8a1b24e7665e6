//! GLM on Z.AI's own API.

use thinkdial_plugin_api::{
    Description, Dialect, Edits, Endpoint,
    Level::*,
    Model, Profile, Provider, Request, Result, Row, export_provider,
    vendor::{
        Ladder, Version,
        chat::{self, Format},
        lists_efforts,
    },
};

const ID: &str = "zai";

const MODELS: [&str; 13] = [
    "glm-5.3",
    "glm-5.3-flash",
    "glm-5.2",
    "glm-5.1",
    "glm-5",
    "glm-5-turbo",
    "glm-5v-turbo",
    "glm-4.7",
    "glm-4.7-flash",
    "glm-4.6",
    "glm-4.6v",
    "glm-4.5",
    "glm-4.5-air",
];

/// Every GLM thinks unless it is disabled, so on needs no switch.
struct Family {
    menu: Profile,
    efforts: Option<Ladder>,
}

/// High ranks as medium does, so that a stored medium becomes high and not low.
const GLM_5_3: Family = Family {
    menu: Profile::new(&[Low, High, Max]).rank(High, Medium.rank()).default(Max),
    efforts: Some(Ladder::new(&[Low, High, Max]).rounding_up()),
};
const GLM_5_2: Family = Family {
    menu: Profile::new(&[Off, Low, High, Max]).default(Off),
    efforts: Some(Ladder::new(&[High, Max]).rounding_up()),
};
const SWITCH: Family = Family { menu: Profile::SWITCH.default(Off), efforts: None };

/// `None` for a newer model that its row describes.
fn family(model: &Model<'_>) -> Option<Family> {
    let id = model.id.to_ascii_lowercase();
    let version = id.strip_prefix("glm-").and_then(|rest| Version::read(rest, '.')).map(|(version, _)| version);
    match id {
        id if id.starts_with("glm-5.3") => Some(GLM_5_3),
        id if id.starts_with("glm-5.2") => Some(GLM_5_2),
        _ if version > Some(Version(5, 1)) && lists_efforts(model.facts) => None,
        _ => Some(SWITCH),
    }
}

struct Zai;

impl Provider for Zai {
    fn describe() -> Description {
        let api = Endpoint::new(ID).alias("z-ai").alias("z.ai").dialect(Dialect::OPENAI_COMPLETIONS);
        let api = api.base_url("https://api.z.ai/api/paas/v4").key_variable("ZAI_API_KEY").key_variable("Z_AI_API_KEY");
        Description::new(ID).provider(api)
    }

    fn models() -> Vec<Row> {
        let row = |id| Row::new(ID, id).reasoning(true);
        let newest = row("glm-5.4").efforts(&["low", "high", "max"]).without(&[Off, Minimal, Medium]);
        MODELS.map(row).into_iter().chain([newest]).collect()
    }

    fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
        family(model).map(|family| family.menu)
    }

    fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
        if request.dialect != Some(Dialect::OPENAI_COMPLETIONS) {
            return Ok(None);
        }
        let Some(family) = family(&request.model) else {
            return Ok(Some(chat::shape_by_row(request, Format::ThinkingType)));
        };
        Ok(Some(chat::shape(request, Edits::new(), |level, edits| {
            let effort = family.efforts.and_then(|ladder| ladder.effort(request.model.facts, level, edits));
            Format::ThinkingType.write((level == Off).then_some(false), effort, edits);
        })))
    }
}

export_provider!(Zai);
