//! Kimi on Moonshot's own API.

use thinkdial_plugin_api::{
    Description, Dialect, Edits, Endpoint,
    Level::*,
    Model, Profile, Provider, Request, Result, Row, export_provider,
    vendor::{
        Ladder,
        chat::{self, Format},
        lists_efforts,
    },
};

const ID: &str = "moonshot";

#[derive(Clone, Copy, PartialEq)]
enum Control {
    /// Always thinks, at the highest effort, with fixed sampling.
    MaxEffort,
    /// Always thinks, takes no field for it, and has fixed sampling.
    AlwaysOn,
    /// `thinking.type`.
    Switch,
    /// As the row says.
    Listed,
}

const SWITCH: Profile = Profile::SWITCH.default(Off);

/// A model's menu, unless its row is to decide, and how it is told to think.
fn family(model: &Model<'_>) -> (Option<Profile>, Control) {
    let id = model.id.to_ascii_lowercase();
    match &*id {
        "kimi-k3" => (Some(Profile::new(&[Max]).default(Max).sticky()), Control::MaxEffort),
        "kimi-k2.7-code" | "kimi-k2.7-code-highspeed" => {
            (Some(Profile::SWITCH.without(&[Off]).default(Low).sticky()), Control::AlwaysOn)
        }
        id if id.starts_with("kimi-k2.7-code") => (Some(SWITCH), Control::AlwaysOn),
        id if !id.starts_with("kimi-k2") && lists_efforts(model.facts) => (None, Control::Listed),
        _ => (Some(SWITCH), Control::Switch),
    }
}

fn avoid_clashes(request: &Request<'_>, control: Control, edits: &mut Edits) {
    let tool_calls = chat::REPLIES.having("tool_calls");
    let always_on = matches!(control, Control::MaxEffort | Control::AlwaysOn);
    if always_on {
        for field in ["/temperature", "/top_p", "/n", "/presence_penalty", "/frequency_penalty"] {
            edits.remove(field).because("the model's sampling is fixed");
        }
        edits.fill(tool_calls, "reasoning_content", "").because("the model refuses earlier tool calls without it");
    } else {
        chat::replay_reasoning(request, tool_calls, edits);
    }
    let chooses_freely = match control {
        Control::AlwaysOn => true,
        Control::Switch => request.level.is_some() && chat::thinks_by_default(request),
        Control::MaxEffort | Control::Listed => false,
    };
    let body = request.body;
    if chooses_freely && body.has("/tool_choice") && !matches!(body.get("/tool_choice"), Some("auto" | "none")) {
        edits.set("/tool_choice", "auto").because("a tool cannot be forced while the model thinks");
    }
}

struct Moonshot;

impl Provider for Moonshot {
    fn describe() -> Description {
        let api = Endpoint::new(ID).alias("moonshotai").alias("moonshot-ai").dialect(Dialect::OPENAI_COMPLETIONS);
        let api = api.base_url("https://api.moonshot.ai/v1").key_variable("MOONSHOT_API_KEY");
        Description::new(ID).provider(api.native_reasoning())
    }

    fn models() -> Vec<Row> {
        let models = ["kimi-k3", "kimi-k2.7-code", "kimi-k2.7-code-highspeed", "kimi-k2.6", "kimi-k2.5"];
        let row = |id| Row::new(ID, id).reasoning(true);
        // Like K3, these always think, have no switch and fix their sampling. Unlike it, they have a choice of effort.
        let k3_1 = ["kimi-k3.1-pro", "kimi-k3.1-pro-highspeed"].map(|id| {
            let row = row(id).efforts(&["low", "high", "max"]).without(&[Off, Minimal, Medium]);
            row.with("compat.thinkingFormat", "openai").with("compat.supportsTemperature", false)
        });
        models.map(row).into_iter().chain(k3_1).chain([row("kimi-k2-thinking").without(&[Off])]).collect()
    }

    fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
        family(model).0
    }

    fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
        if request.dialect != Some(Dialect::OPENAI_COMPLETIONS) {
            return Ok(None);
        }
        let (facts, control) = (request.model.facts, family(&request.model).1);
        let mut edits = Edits::new();
        avoid_clashes(request, control, &mut edits);
        Ok(Some(chat::shape(request, edits, |level, edits| match control {
            Control::MaxEffort => Format::OpenAi.write(None, Ladder::new(&[Max]).effort(facts, Max, edits), edits),
            Control::AlwaysOn => {
                if level == Off {
                    edits.still_thinks("This model cannot stop thinking.");
                }
                Format::OpenAi.write(None, None, edits);
            }
            Control::Switch => Format::ThinkingType.write(Some(level != Off), None, edits),
            Control::Listed => Format::of(facts).unwrap_or(Format::ThinkingType).write_level(facts, level, edits),
        })))
    }
}

export_provider!(Moonshot);
