//! Any server that copies OpenAI's APIs. A model's row says all that is known of it.

use thinkdial_plugin_api::{
    Description, Dialect, Edits, Model, Package, Provider, Request, Result, export_provider,
    vendor::{
        chat::{self, Format},
        responses,
    },
};

const CHAT: Dialect<'static> = Dialect::OPENAI_COMPLETIONS;
const RESPONSES: Dialect<'static> = Dialect::OPENAI_RESPONSES;

/// The models.dev packages whose servers copy those APIs.
fn packages() -> impl Iterator<Item = Package> {
    let package = |name, dialect| Package::new(&format!("@ai-sdk/{name}"), dialect);
    let plain = ["openai-compatible", "cerebras", "deepinfra", "groq", "mistral", "perplexity", "xai"];
    plain.map(|name| package(name, CHAT).format("openai")).into_iter().chain([
        package("togetherai", CHAT).format("together").switch(),
        package("azure", RESPONSES),
        package("amazon-bedrock/mantle", RESPONSES),
    ])
}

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
            .request_fallback(Dialect::OPENAI_CHATGPT_RESPONSES);
        packages().fold(description, Description::package)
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
