//! Amazon Bedrock's Converse API: Claude, and the few other models that take a level there.

use thinkdial_plugin_api::{
    Body, Description, Dialect, Edits, Endpoint,
    Level::*,
    Model, Package, Profile, Provider, Request, Result, Row, export_provider, json,
    vendor::{
        Ladder, Version,
        claude::{Claude, Line},
        denies_reasoning, drop_banned_tiers,
        messages::{Layout, Stop, Thinking},
        note_unsent,
    },
};

const ID: &str = "amazon-bedrock";

/// The current models, with the most tokens that each can write.
const MODELS: [(&str, u64); 14] = [
    ("global.anthropic.claude-fable-5-2", 128_000),
    ("global.anthropic.claude-fable-5-1", 128_000),
    ("global.anthropic.claude-fable-5", 128_000),
    ("global.anthropic.claude-opus-5-5", 128_000),
    ("global.anthropic.claude-opus-5", 128_000),
    ("global.anthropic.claude-opus-4-8", 128_000),
    ("global.anthropic.claude-opus-4-7", 128_000),
    ("global.anthropic.claude-opus-4-6-v1", 128_000),
    ("global.anthropic.claude-sonnet-5-5", 128_000),
    ("global.anthropic.claude-sonnet-5", 128_000),
    ("global.anthropic.claude-sonnet-4-6", 64_000),
    ("global.anthropic.claude-sonnet-4-5-20250929-v1:0", 64_000),
    ("global.anthropic.claude-haiku-5-5", 128_000),
    ("global.anthropic.claude-haiku-4-5-20251001-v1:0", 64_000),
];

const CONVERSE: Layout = Layout {
    thinking: "/additionalModelRequestFields/thinking",
    kind: "/additionalModelRequestFields/thinking/type",
    budget: "/additionalModelRequestFields/thinking/budget_tokens",
    display: "/additionalModelRequestFields/thinking/display",
    effort: "/additionalModelRequestFields/output_config/effort",
    max_tokens: "/inferenceConfig/maxTokens",
    temperature: "/inferenceConfig/temperature",
    top_p: "/inferenceConfig/topP",
    top_k: "/additionalModelRequestFields/top_k",
    tiers: &["/serviceTier/type", "/performanceConfig/latency", "/additionalModelRequestFields/speed"],
    relax_tool_choice,
};

fn relax_tool_choice(body: Body<'_>, edits: &mut Edits) {
    if body.has("/toolConfig/toolChoice/any") || body.has("/toolConfig/toolChoice/tool") {
        edits.set("/toolConfig/toolChoice", json!({"auto": {}}));
        edits.because("a tool cannot be forced while the model thinks");
    }
}

/// Where Claude on Bedrock differs from Claude at Anthropic.
fn claude(model: &Model<'_>) -> (Profile, Thinking) {
    let Claude { line, version, profile, thinking, .. } = Claude::of(model);
    let (profile, stop) = match (line, version) {
        // These think unless they are told not to.
        (Line::Opus, Version(5, 0..5)) | (Line::Haiku, Version(5.., _)) => (profile, Stop::Disabled),
        (Line::Sonnet, Version(5, 0..5)) => (profile.sticky(), Stop::Never),
        (Line::Sonnet, Version(4, 6..)) => (profile.without(&[Max]), Stop::Omitted),
        (Line::Fable, Version(5.., _)) => (Profile::FULL.default(Medium).sticky(), Stop::Never),
        (Line::Mythos, Version(5.., _)) => (Profile::FULL.default(High).sticky(), Stop::Never),
        (Line::MythosPreview, _) => (Profile::BASE.with(&[Adaptive]).default(Adaptive), Stop::Never),
        _ if thinking.stop == Stop::Never => (profile, Stop::Never),
        _ => (profile, Stop::Omitted),
    };
    (profile, Thinking { stop, ..thinking })
}

/// How a model is told to think.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Claude,
    Nova2,
    GptOss,
    /// Another maker's, which would refuse Claude's fields.
    Uncontrolled,
}

/// An id is `[region.]maker.name`. One that names no maker, such as an inference profile's, is taken for Claude.
fn family(model: &Model<'_>) -> Family {
    let id = model.facts.get("params.canonicalModelId").unwrap_or(model.id).to_ascii_lowercase();
    match id.rsplit('/').next().unwrap_or_default() {
        name if name.contains("amazon.nova-2-") => Family::Nova2,
        name if name.contains("openai.gpt-oss") => Family::GptOss,
        name if name.contains('.') && !name.contains("claude") && !name.contains("anthropic.") => Family::Uncontrolled,
        _ => Family::Claude,
    }
}

fn shape_other(request: &Request<'_>, family: Family) -> Edits {
    const NOVA: &str = "/additionalModelRequestFields/reasoningConfig";
    const NOVA_TOP_K: &str = "/additionalModelRequestFields/inferenceConfig/topK";
    const GPT_OSS: &str = "/additionalModelRequestFields/reasoning_effort";
    let mut edits = Edits::new();
    drop_banned_tiers(request, CONVERSE.tiers, &mut edits);
    let Some(level) = request.level else { return edits };
    let denied = denies_reasoning(request, &mut edits);
    let takes_effort = !denied && family != Family::Uncontrolled;
    let effort = takes_effort.then(|| Ladder::new(&[Low, Medium, High]).effort(request.model.facts, level, &mut edits));
    match (family, effort.flatten()) {
        (Family::Nova2, Some(effort)) => {
            edits.set(NOVA, json!({"type": "enabled", "maxReasoningEffort": effort}));
            if effort == High.as_str() {
                for field in [CONVERSE.temperature, CONVERSE.top_p, CONVERSE.max_tokens, NOVA_TOP_K] {
                    edits.remove(field).because("the model refuses it at high effort");
                }
            }
        }
        (Family::Nova2, None) => _ = edits.remove(NOVA),
        (_, Some(effort)) => _ = edits.set(GPT_OSS, effort),
        (_, None) => {
            edits.remove(GPT_OSS).remove(CONVERSE.thinking);
            if !denied {
                note_unsent(level, &mut edits);
            }
        }
    }
    edits
}

struct Bedrock;

impl Provider for Bedrock {
    fn describe() -> Description {
        let dialect = Dialect::BEDROCK_CONVERSE;
        Description::new(ID)
            .provider(Endpoint::new(ID).dialect(dialect).native_reasoning())
            .request_fallback(dialect)
            .package(Package::new("@ai-sdk/amazon-bedrock", dialect).families())
    }

    fn models() -> Vec<Row> {
        MODELS.map(|(id, tokens)| Row::new(ID, id).reasoning(true).max_tokens(tokens)).into()
    }

    fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
        // A row that lists its levels is offered only those that can be sent.
        Some(match (family(model), model.facts.levels()) {
            (Family::Uncontrolled, Some(_)) => Profile::new(&[]),
            (Family::GptOss, Some(_)) => Profile::BASE.without(&[Off]),
            _ => claude(model).0,
        })
    }

    fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
        if request.dialect != Some(Dialect::BEDROCK_CONVERSE) {
            return Ok(None);
        }
        let mut edits = match family(&request.model) {
            Family::Claude => claude(&request.model).1.shape(request, &CONVERSE)?,
            other => shape_other(request, other),
        };
        if request.level.is_some() {
            // Converse's own spelling of an effort, which would compete with the level.
            edits.remove("/outputConfig/effort");
        }
        Ok(Some(edits))
    }
}

export_provider!(Bedrock);
