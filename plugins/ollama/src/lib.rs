//! Ollama, local or in its cloud. The server is asked whether a model can think.

use thinkdial_plugin_api::{
    Description, Dialect, Edits, Endpoint,
    Level::{self, *},
    Model, Probe, Profile, Provider, Request, Result, Row, Value, export_provider, json, serde_json,
    vendor::{
        Ladder,
        chat::{self, Format},
        denies_reasoning, param,
    },
};

const LOCAL: &str = "ollama";
const CLOUD: &str = "ollama-cloud";
const THINK: &str = "/think";

const THINKING: Profile = Profile::new(&[Off, Low, Medium, High, Max]).default(Off);
const NOT_THINKING: Profile = Profile::new(&[Off]).default(Off);

const EFFORTS: Ladder = Ladder::new(&[Off, Low, Medium, High, Max]);

/// The cloud models that are known to think, and to take max. Older servers refuse that word.
const TAKE_MAX: [&str; 3] = ["glm-5.2", "deepseek-v4-pro", "deepseek-v4-flash"];

fn takes_max(id: &str) -> bool {
    TAKE_MAX.contains(&id.strip_suffix(":cloud").or(id.strip_suffix("-cloud")).unwrap_or(id))
}

fn efforts(model: &Model<'_>) -> Ladder {
    if model.provider == CLOUD && takes_max(&model.id.to_ascii_lowercase()) { EFFORTS } else { EFFORTS.without(Max) }
}

fn write(request: &Request<'_>, level: Level, edits: &mut Edits) {
    let model = &request.model;
    if denies_reasoning(request, edits) {
        edits.set(THINK, false);
    } else if level != Off {
        match efforts(model).effort(model.facts, level, edits) {
            Some(effort) => edits.set(THINK, effort),
            None => edits.set(THINK, true),
        };
    } else if let Some(think @ (Value::Bool(true) | Value::String(_))) = param(request, "think") {
        edits.set(THINK, think).still_thinks("The model's params.think applies in place of off.");
    } else {
        edits.set(THINK, false);
        if model.id.contains("gpt-oss") {
            edits.still_thinks("This model cannot stop thinking.");
        }
    }
}

struct Ollama;

impl Provider for Ollama {
    fn describe() -> Description {
        let endpoint = |id, url| Endpoint::new(id).dialect(Dialect::OLLAMA).base_url(url);
        Description::new(LOCAL)
            .provider(endpoint(LOCAL, "http://127.0.0.1:11434").base_url_variable("OLLAMA_HOST"))
            .provider(endpoint(CLOUD, "https://ollama.com").key_variable("OLLAMA_API_KEY"))
            .request_fallback(Dialect::OLLAMA)
    }

    fn models() -> Vec<Row> {
        let row = |id| Row::new(CLOUD, id).reasoning(true);
        let switchable = ["glm-5.1", "kimi-k2.6", "qwen3.5:397b", "nemotron-3-ultra"].map(row);
        let unstoppable = ["gpt-oss:120b", "gpt-oss:20b"].map(|id| row(id).without(&[Off, Max]));
        switchable.into_iter().chain(unstoppable).collect()
    }

    fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
        let thinks = model.facts.reasoning().unwrap_or_else(|| {
            let id = model.id.to_ascii_lowercase();
            (model.provider == CLOUD || id.ends_with(":cloud")) && takes_max(&id)
        });
        Some(if thinks { THINKING } else { NOT_THINKING })
    }

    fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
        let facts = request.model.facts;
        Ok(match request.dialect {
            Some(Dialect::OLLAMA) => {
                let mut edits = Edits::new();
                if let Some(level) = request.level {
                    write(request, level, &mut edits);
                }
                Some(edits)
            }
            // Its `/v1` takes the same words as `reasoning_effort`, with `none` for off.
            Some(Dialect::OPENAI_COMPLETIONS) if Format::of(facts).is_none() && facts.supports_effort().is_none() => {
                Some(chat::shape_on(request, Format::OpenAi, efforts(&request.model)))
            }
            _ => None,
        })
    }

    fn discovery(model: &Model<'_>, base_url: &str) -> Option<Probe> {
        let base_url = base_url.trim_end_matches('/');
        let root = ["/api/chat", "/api", "/v1"].iter().find_map(|path| base_url.strip_suffix(path)).unwrap_or(base_url);
        Some(Probe::post(format!("{root}/api/show"), json!({"model": model.id})))
    }

    fn read_discovery(model: &Model<'_>, reply: &str) -> Option<Row> {
        let reply: Value = serde_json::from_str(reply).ok()?;
        let thinks = reply.get("capabilities")?.as_array()?.iter().any(|capability| capability == "thinking");
        Some(Row::new(model.provider, model.id).reasoning(thinks))
    }
}

export_provider!(Ollama);
