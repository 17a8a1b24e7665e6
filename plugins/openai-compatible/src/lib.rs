//! Any server that copies OpenAI's APIs. A model's row says all that is known of it.

use thinkdial_plugin_api::{
    Description, Dialect, Edits,
    Level::*,
    Mapping, Model, Profile, Provider, Request, Result, export_provider,
    vendor::{
        chat::{self, Format},
        lacks_effort_control, responses,
    },
};

const CHAT: Dialect<'static> = Dialect::OPENAI_COMPLETIONS;
const RESPONSES: Dialect<'static> = Dialect::OPENAI_RESPONSES;

/// The models.dev packages whose servers copy those APIs, and the format of each.
const PACKAGES: [(&str, Dialect<'static>, &str); 10] = [
    ("@ai-sdk/openai-compatible", CHAT, "openai"),
    ("@ai-sdk/cerebras", CHAT, "openai"),
    ("@ai-sdk/deepinfra", CHAT, "openai"),
    ("@ai-sdk/groq", CHAT, "openai"),
    ("@ai-sdk/mistral", CHAT, "openai"),
    ("@ai-sdk/perplexity", CHAT, "openai"),
    ("@ai-sdk/xai", CHAT, "openai"),
    ("@ai-sdk/togetherai", CHAT, "together"),
    ("@ai-sdk/azure", RESPONSES, "openai"),
    ("@ai-sdk/amazon-bedrock/mantle", RESPONSES, "openai"),
];

fn is_deepseek_v4(model: &Model<'_>) -> bool {
    let name = model.id.rsplit('/').next().unwrap_or_default();
    ["deepseek-v4-pro", "deepseek-v4-flash"].iter().any(|v4| v4.eq_ignore_ascii_case(name))
        && matches!(model.facts.thinking_format(), None | Some("deepseek"))
}

struct Compatible;

impl Provider for Compatible {
    fn describe() -> Description {
        let description = Description::new("openai-compatible")
            .request_fallback(CHAT)
            .request_fallback(RESPONSES)
            .request_fallback(Dialect::OPENAI_CHATGPT_RESPONSES)
            .profile_fallback(CHAT);
        PACKAGES.iter().fold(description, |all, &(npm, dialect, format)| all.package(npm, dialect, Some(format)))
    }

    /// The generic menu suits every row but one that is only a switch, whose low should read "on".
    fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
        let facts = model.facts;
        let lists_switch = matches!(facts.efforts().as_deref(), Some(["none", "default"] | ["default", "none"]));
        let is_switch = Format::of(facts).is_some_and(Format::has_switch)
            && lacks_effort_control(facts)
            && [Minimal, Medium, High, XHigh, Max].iter().all(|&level| facts.mapping(level) == Some(Mapping::Removed));
        (lists_switch || is_switch).then_some(Profile::SWITCH)
    }

    fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
        Ok(Some(match request.dialect {
            Some(CHAT) if is_deepseek_v4(&request.model) => chat::shape_deepseek_v4(request),
            Some(CHAT) => chat::shape_by_row(request, Format::OpenAi),
            _ => responses::shape_by_row(request),
        }))
    }
}

export_provider!(Compatible);
