//! MiniMax, through its Messages API.

use thinkdial_plugin_api::{
    Description, Dialect, Edits, Endpoint, Fast,
    Level::*,
    Model, Profile, Provider, Request, Result, Row, export_provider,
    vendor::{
        drop_banned_tiers,
        messages::{Control, Layout, Stop, Thinking},
    },
};

const ID: &str = "minimax";

/// The one model that has a faster twin, and that twin.
const STANDARD: &str = "MiniMax-M2.7";
const HIGHSPEED: &str = "MiniMax-M2.7-highspeed";

struct Family {
    prefix: &'static str,
    menu: Profile,
    shape: fn(&Request<'_>) -> Result<Edits>,
}

static FAMILIES: [Family; 2] = [
    Family { prefix: "minimax-m3", menu: Profile::new(&[Off, Adaptive]).default(Adaptive), shape: shape_m3 },
    Family { prefix: "minimax-m2", menu: Profile::BASE.default(Off), shape: shape_m2 },
];

fn family(model: &Model<'_>) -> Option<&'static Family> {
    let id = model.id.to_ascii_lowercase();
    let ends_word = |rest: &str| !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    FAMILIES.iter().find(|family| id.strip_prefix(family.prefix).is_some_and(ends_word))
}

/// M3 gives empty replies when thinking is disabled.
fn shape_m3(request: &Request<'_>) -> Result<Edits> {
    let thinking = Thinking { control: Control::Adaptive, stop: Stop::Omitted, fixed_sampling: false };
    let mut edits = thinking.shape(request, &Layout::MESSAGES)?;
    if request.level == Some(Off) && request.model.facts.reasoning() != Some(false) {
        edits.still_thinks("MiniMax M3 is never told to stop, which would empty its replies, so it may still think.");
    }
    Ok(edits)
}

/// M2 leaks reasoning into its stream unless it is told what to do, so even a row that cannot reason says disabled.
fn shape_m2(request: &Request<'_>) -> Result<Edits> {
    let at = &Layout::MESSAGES;
    let mut edits = Edits::new();
    if request.level.is_some() && request.body.has(at.thinking) {
        edits.note("MiniMax M2 keeps the request's own thinking, so the level is not sent.");
    } else if request.level.is_some() && request.model.facts.reasoning() == Some(false) {
        Thinking::BUDGET.write(request, Off, at, &mut edits)?;
    } else {
        edits = Thinking::BUDGET.shape(request, at)?;
        if request.level == Some(Off) {
            edits.still_thinks("MiniMax M2 accepts off, but may think all the same.");
        }
        return Ok(edits);
    }
    drop_banned_tiers(request, at.tiers, &mut edits);
    Ok(edits)
}

struct MiniMax;

impl Provider for MiniMax {
    fn describe() -> Description {
        let endpoint = |id, host| {
            let api = Endpoint::new(id).dialect(Dialect::ANTHROPIC_MESSAGES).key_variable("MINIMAX_API_KEY");
            api.base_url(&format!("https://{host}/anthropic"))
        };
        Description::new(ID)
            .provider(endpoint(ID, "api.minimax.io").alias("minimax-portal"))
            .provider(endpoint("minimax-cn", "api.minimaxi.com").alias("minimax-portal-cn"))
    }

    fn models() -> Vec<Row> {
        let m2 = [STANDARD, HIGHSPEED, "MiniMax-M2.5", "MiniMax-M2.5-highspeed", "MiniMax-M2.1", "MiniMax-M2"]
            .map(|id| (id, 131_072));
        let models = std::iter::once(("MiniMax-M3", 128_000)).chain(m2);
        models.map(|(id, tokens)| Row::new(ID, id).reasoning(true).max_tokens(tokens)).collect()
    }

    fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
        family(model).map(|family| family.menu)
    }

    fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
        let family = family(&request.model).filter(|_| request.dialect == Some(Dialect::ANTHROPIC_MESSAGES));
        let Some(family) = family else { return Ok(None) };
        let mut edits = (family.shape)(request)?;
        match request.fast {
            _ if request.model.id != STANDARD => &mut edits,
            Fast::On => edits.set("/model", HIGHSPEED).because("fast mode is on"),
            Fast::Forbidden if request.body.get("/model") == Some(HIGHSPEED) => {
                edits.set("/model", STANDARD).because("fastModeAllowed is false")
            }
            _ => &mut edits,
        };
        Ok(Some(edits))
    }
}

export_provider!(MiniMax);
