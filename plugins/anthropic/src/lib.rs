//! Claude on Anthropic's API and in the Claude CLI, and any other provider that speaks the Messages API.
//!
//! The table of families is [`thinkdial_plugin_api::vendor::claude`], which other providers of Claude share.

mod cli;
mod fast;

use thinkdial_plugin_api::{
    Description, Dialect, Edits, Endpoint, Launch, Level, Model, Package, Profile, Provider, Request, Result, Row,
    Ultra, export_provider,
    vendor::{
        Version,
        claude::{Claude, Line},
        messages::Layout,
    },
};

const API: &str = "anthropic";
const CLI: &str = "claude-cli";

/// The current models, with the most tokens that each can write.
const MODELS: [(&str, u64); 24] = [
    ("claude-fable-5-2", 128_000),
    ("claude-fable-5-1", 128_000),
    ("claude-fable-5", 128_000),
    ("claude-mythos-5-2", 128_000),
    ("claude-mythos-5-1", 128_000),
    ("claude-mythos-5", 128_000),
    ("claude-opus-5-6", 128_000),
    ("claude-opus-5-5", 128_000),
    ("claude-opus-5", 128_000),
    ("claude-opus-4-8", 128_000),
    ("claude-opus-4-7", 128_000),
    ("claude-opus-4-6", 128_000),
    ("claude-opus-4-5", 64_000),
    ("claude-opus-4-5-20251101", 64_000),
    ("claude-opus-4-1", 32_000),
    ("claude-sonnet-5-6", 128_000),
    ("claude-sonnet-5-5", 128_000),
    ("claude-sonnet-5", 128_000),
    ("claude-sonnet-4-6", 64_000),
    ("claude-sonnet-4-5", 64_000),
    ("claude-sonnet-4-5-20250929", 64_000),
    ("claude-haiku-5-5", 128_000),
    ("claude-haiku-4-5", 64_000),
    ("claude-haiku-4-5-20251001", 64_000),
];

struct Anthropic;

impl Provider for Anthropic {
    fn describe() -> Description {
        let dialect = Dialect::ANTHROPIC_MESSAGES;
        let api = Endpoint::new(API).dialect(dialect).base_url("https://api.anthropic.com");
        Description::new("anthropic")
            .provider(api.key_variable("ANTHROPIC_API_KEY").native_reasoning())
            .provider(Endpoint::new(CLI).dialect(dialect).runtime(CLI).native_reasoning())
            .runtime(CLI, Ultra::Always)
            .profile_fallback(dialect)
            .request_fallback(dialect)
            .package(Package::new("@ai-sdk/anthropic", dialect).families())
            .package(Package::new("@ai-sdk/google-vertex/anthropic", dialect).families())
    }

    fn models() -> Vec<Row> {
        MODELS.map(|(id, tokens)| Row::new(API, id).reasoning(true).max_tokens(tokens)).into()
    }

    fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
        let claude = Claude::of(model);
        let uncontrolled = model.provider == CLI && claude.is(Line::Mythos, Version(5, 0));
        Some(if uncontrolled { Profile::new(&[Level::Off]).default(Level::Off) } else { claude.profile })
    }

    fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
        if request.dialect != Some(Dialect::ANTHROPIC_MESSAGES) {
            return Ok(None);
        }
        let claude = Claude::of(&request.model);
        let mut edits = claude.thinking.shape(request, &Layout::MESSAGES)?;
        if request.model.provider == API {
            fast::write(request, &claude, &mut edits);
        }
        Ok(Some(edits))
    }

    fn shape_launch(model: &Model<'_>, level: Level, args: &[String]) -> Option<Launch> {
        Some(cli::launch(model, level, args))
    }
}

export_provider!(Anthropic);
