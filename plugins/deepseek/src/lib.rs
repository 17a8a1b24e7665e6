//! DeepSeek's own API. V4's request fields are in [`chat`], because other servers take them too.

use thinkdial_plugin_api::{
    Description, Dialect, Edits, Endpoint,
    Level::*,
    Model, Profile, Provider, Request, Result, Row, export_provider,
    vendor::chat::{self, Format},
};

const ID: &str = "deepseek";
const V4: [&str; 4] = ["deepseek-v4-pro", "deepseek-v4-flash", "deepseek-v4-flash-vision-exp", "deepseek-flash"];
const V4_MENU: Profile = Profile::BASE.with(&[XHigh, Max]).default(High);

struct DeepSeek;

impl Provider for DeepSeek {
    fn describe() -> Description {
        let api = Endpoint::new(ID).dialect(Dialect::OPENAI_COMPLETIONS).base_url("https://api.deepseek.com");
        Description::new(ID).provider(api.key_variable("DEEPSEEK_API_KEY").native_reasoning())
    }

    fn models() -> Vec<Row> {
        let v4 = V4.map(|id| Row::new(ID, id).reasoning(true).max_tokens(384_000));
        // These two names fix the mode, so there is nothing to choose.
        let fixed = [
            Row::new(ID, "deepseek-chat").reasoning(false),
            Row::new(ID, "deepseek-reasoner").reasoning(true).without(&[Off, Minimal, Low, Medium, High]),
        ];
        v4.into_iter().chain(fixed).collect()
    }

    fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
        V4.iter().any(|id| id.eq_ignore_ascii_case(model.id)).then_some(V4_MENU)
    }

    fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
        let id = request.model.id.to_ascii_lowercase();
        let is_v4 = id.starts_with("deepseek-v4-") || V4.contains(&&*id);
        Ok(match request.dialect {
            Some(Dialect::OPENAI_COMPLETIONS) if is_v4 => Some(chat::shape_deepseek_v4(request)),
            // A newer model that an import describes.
            Some(Dialect::OPENAI_COMPLETIONS) if request.model.facts.levels().is_some() => {
                Some(chat::shape_by_row(request, Format::ThinkingType))
            }
            _ => None,
        })
    }
}

export_provider!(DeepSeek);
