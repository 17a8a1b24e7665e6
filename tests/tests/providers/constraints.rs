//! No built-in model is ever sent what its provider answers with HTTP 400.
//!
//! The constraints are stated here by model id, apart from the plugins' tables, so that each checks the other.

use proptest::{
    option,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};
use thinkdial::{Host, Level, ModelRef, ReasoningVisibility, Row, ShapeOptions};

/// What a caller may have put in a body, whatever its dialect.
#[derive(Clone, Debug)]
struct Caller {
    max_tokens: Option<u64>,
    temperature: bool,
    top_p: bool,
    forces_tool: Option<bool>,
    stale_thinking: bool,
    prefill: bool,
    fast: Option<bool>,
    shows_reasoning: bool,
}

fn callers() -> impl Strategy<Value = Caller> {
    let tokens = prop_oneof![select(&[0, 1, 1024, 1025, 16_384, 64_000, 200_000][..]), 1..20_000u64];
    let prefill = prop::bool::weighted(0.15);
    (option::of(tokens), any::<[bool; 4]>(), any::<[Option<bool>; 2]>(), prefill).prop_map(
        |(max_tokens, [temperature, top_p, stale_thinking, shows_reasoning], [forces_tool, fast], prefill)| Caller {
            max_tokens,
            temperature,
            top_p,
            forces_tool,
            stale_thinking,
            prefill,
            fast,
            shows_reasoning,
        },
    )
}

impl Caller {
    fn body(&self, dialect: &str, id: &str) -> Value {
        let mut messages = vec![json!({"role": "user", "content": "hi"})];
        messages.extend(self.prefill.then(|| json!({"role": "assistant", "content": "Well,"})));
        let (temperature, top_p) = (self.temperature.then_some(0.2), self.top_p.then_some(0.5));
        let top_k = self.top_p.then_some(5);
        let stale = |value: Value| self.stale_thinking.then_some(value);
        let forced = |value: Value| (self.forces_tool == Some(true)).then_some(value);
        let tools = self.forces_tool.map(|_| json!([{"type": "function", "name": "look"}]));
        let budget = json!({"type": "enabled", "budget_tokens": 50_000});
        without_nulls(match dialect {
            "anthropic-messages" => json!({
                "model": id, "max_tokens": self.max_tokens, "messages": messages,
                "temperature": temperature, "top_p": top_p, "top_k": top_k,
                "tools": tools, "tool_choice": forced(json!({"type": "tool", "name": "look"})),
                "thinking": stale(budget), "output_config": stale(json!({"effort": "max"})),
            }),
            "bedrock-converse-stream" => json!({
                "messages": messages,
                "inferenceConfig": {"maxTokens": self.max_tokens, "temperature": temperature, "topP": top_p},
                "toolConfig": forced(json!({"toolChoice": {"any": {}}})),
                "additionalModelRequestFields": {"top_k": top_k, "thinking": stale(budget)},
            }),
            "google-generative-ai" => json!({"contents": [], "generationConfig": {
                "temperature": temperature,
                "thinkingConfig": stale(json!({"thinkingBudget": 7, "thinkingLevel": "MINIMAL"})),
            }}),
            "openai-responses" => json!({
                "model": id, "input": messages, "temperature": temperature, "top_p": top_p, "tools": tools,
                "reasoning": stale(json!({"effort": "ultra"})),
            }),
            "openai-completions" => json!({
                "model": id, "messages": messages, "temperature": temperature, "top_p": top_p,
                "tools": tools, "tool_choice": forced(json!("required")),
                "thinking": stale(json!({"type": "disabled"})), "reasoning_effort": stale(json!("ultra")),
            }),
            "ollama" => json!({"model": id, "messages": messages, "think": stale(json!("max"))}),
            other => panic!("no body for {other}"),
        })
    }
}

fn without_nulls(mut value: Value) -> Value {
    if let Value::Object(members) = &mut value {
        members.retain(|_, member| !member.is_null());
        members.values_mut().for_each(|member| *member = without_nulls(member.take()));
    }
    value
}

/// A shaped request.
struct Sent<'a> {
    model: &'a ModelRef,
    body: Value,
    headers: Vec<(String, String)>,
}

type Verdict = Result<(), &'static str>;

fn require(holds: bool, constraint: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(constraint) }
}

impl Sent<'_> {
    fn has(&self, pointer: &str) -> bool {
        self.body.pointer(pointer).is_some()
    }

    fn word(&self, pointer: &str) -> Option<&str> {
        self.body.pointer(pointer)?.as_str()
    }

    fn number(&self, pointer: &str) -> Option<i64> {
        self.body.pointer(pointer)?.as_i64()
    }

    fn names(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.model.model.contains(part))
    }

    fn check(&self, dialect: &str) -> Verdict {
        require(!self.body.to_string().contains("\"ultra\""), "ultra is no effort")?;
        match (&*self.model.provider, dialect) {
            ("anthropic" | "kimi", _) => self.claude("", "/max_tokens", ["/temperature", "/top_p", "/top_k"]),
            ("amazon-bedrock", _) => self.claude(
                "/additionalModelRequestFields",
                "/inferenceConfig/maxTokens",
                ["/inferenceConfig/temperature", "/inferenceConfig/topP", "/additionalModelRequestFields/top_k"],
            ),
            ("openai", "openai-completions") => self.openai_chat(),
            ("openai", _) => self.openai("/reasoning/effort"),
            ("google", _) => self.gemini(),
            ("moonshot", _) => self.moonshot(),
            ("zai", _) => require(!self.names(&["glm-5.3", "glm-5.4"]) || !self.is_disabled(), "it cannot be disabled"),
            ("minimax", _) => require(!self.names(&["M3"]) || self.word("/thinking/type") != Some("enabled"), "M3"),
            ("ollama-cloud", _) => require(self.word("/think") != Some("max"), "older servers refuse max"),
            ("xai", _) => require(!matches!(self.word("/reasoning/effort"), Some("minimal" | "max")), "no such effort"),
            ("deepseek" | "openrouter", _) => require(!self.is_disabled() || !self.has("/reasoning_effort"), "both"),
            (other, _) => panic!("state the constraints of {other}"),
        }
    }

    fn is_disabled(&self) -> bool {
        self.word("/thinking/type") == Some("disabled")
    }

    fn claude(&self, root: &str, max_tokens: &str, sampling: [&str; 3]) -> Verdict {
        let always_on = self.names(&["fable", "mythos", "opus-5-5", "opus-5-6", "sonnet-5-5", "sonnet-5-6"]);
        let modern = always_on || self.names(&["opus-4-7", "opus-4-8", "opus-5", "sonnet-5", "haiku-5"]);
        let kind = self.word(&format!("{root}/thinking/type"));
        let budget = self.number(&format!("{root}/thinking/budget_tokens"));
        let thinks = matches!(kind, Some("enabled" | "adaptive"));
        let is_forced =
            self.word("/tool_choice/type").is_some_and(|kind| kind != "auto") || self.has("/toolConfig/toolChoice/any");
        let last_role = &self.body["messages"].as_array().unwrap().last().unwrap()["role"];
        let refuses_disabled = always_on || (!root.is_empty() && self.names(&["opus-4-7"]));
        let has_beta = self.headers.iter().any(|(name, value)| name == "anthropic-beta" && value.contains("fast-mode"));
        require(budget.is_some() == (kind == Some("enabled")), "a budget goes with enabled")?;
        require(budget.is_none_or(|it| it >= 1024 && Some(it) < self.number(max_tokens)), "the budget's range")?;
        require(budget.is_none() || !modern, "no manual budget")?;
        require(budget.is_none() || !self.has(&format!("{root}/output_config/effort")), "budget and effort")?;
        require(!(thinks || modern) || !sampling.iter().any(|field| self.has(field)), "no custom sampling")?;
        require(!(self.has(sampling[0]) && self.has(sampling[1])), "temperature and top_p together")?;
        require(!thinks || !is_forced, "no forced tool")?;
        require(!thinks || last_role == "user", "no prefill")?;
        require(!refuses_disabled || kind != Some("disabled"), "it cannot be disabled")?;
        require(!self.has("/speed") || has_beta, "speed needs its beta header")
    }

    fn openai(&self, field: &str) -> Verdict {
        let ladder = match &*self.model.model {
            id if id.starts_with("gpt-4") => return require(!self.has(field), "it does not reason"),
            id if id.starts_with("gpt-6.") || id == "gpt-6-astra" => "low medium high xhigh max",
            id if id.starts_with("gpt-6") || id.starts_with("gpt-5.6") => "none low medium high xhigh max",
            "gpt-5-pro" => "high",
            id if id.starts_with('o') => "low medium high",
            id if id.ends_with("-pro") => "medium high xhigh",
            id if id.contains("-codex") => "low medium high xhigh",
            "gpt-5.1" => "none low medium high",
            id if id.starts_with("gpt-5.") => "none low medium high xhigh",
            _ => "minimal low medium high",
        };
        let effort = self.word(field);
        require(effort.is_none_or(|effort| ladder.split(' ').any(|rung| rung == effort)), "outside the ladder")?;
        require(effort == Some("none") || !(self.has("/temperature") || self.has("/top_p")), "no custom sampling")
    }

    fn openai_chat(&self) -> Verdict {
        let (effort, has_tools) = (self.word("/reasoning_effort"), self.has("/tools"));
        require(effort != Some("max"), "no max on Chat Completions")?;
        require(!(has_tools && self.names(&["5.4", "5.5"])) || effort.is_none(), "no effort beside tools")?;
        require(!(has_tools && self.names(&["5.6"])) || effort == Some("none"), "none beside tools")?;
        self.openai("/reasoning_effort")
    }

    fn gemini(&self) -> Verdict {
        let budget = self.number("/generationConfig/thinkingConfig/thinkingBudget");
        let level = self.word("/generationConfig/thinkingConfig/thinkingLevel");
        let in_range = |tokens| match &*self.model.model {
            "gemini-2.5-pro" => matches!(tokens, -1 | 128..=32_768),
            "gemini-2.5-flash-lite" => matches!(tokens, -1 | 0 | 512..=24_576),
            "gemini-2.5-flash" => matches!(tokens, -1..=24_576),
            _ => false,
        };
        require(budget.is_none() || level.is_none(), "budget and level together")?;
        require(budget.is_none_or(in_range), "the budget's range")?;
        require(level != Some("MINIMAL") || !self.names(&["pro", "3.7", "3.8", "gemini-4"]), "no MINIMAL")
    }

    fn moonshot(&self) -> Verdict {
        let always_on = self.names(&["k3", "k2.7-code"]);
        require(!always_on || !self.is_disabled(), "it cannot be disabled")?;
        require(!always_on || !self.has("/temperature"), "no custom sampling")?;
        require(self.names(&["k3"]) || self.is_disabled() || self.word("/tool_choice") != Some("required"), "forced")
    }
}

/// Every built-in model that has a level to send, in its own dialect, and OpenAI's in Chat Completions too.
fn routes(host: &Host) -> Vec<(Host, ModelRef, String)> {
    let chat = "{models: {providers: {openai: {api: 'openai-completions'}}}}";
    let on_chat = host.with_config(crate::config(chat));
    let openai = host.models().into_iter().filter(|model| model.provider == "openai").map(|model| (&on_chat, model));
    let all = host.models().into_iter().map(|model| (host, model)).chain(openai);
    all.filter(|(host, model)| host.resolve_thinking_policy(model).unwrap().levels().next().is_some())
        .map(|(host, model)| (host.clone(), model.clone(), host.overview(&model).unwrap().api.unwrap()))
        .collect()
}

#[test]
fn every_built_in_model_at_every_level_gets_a_request_that_it_accepts_and_a_second_shaping_changes_nothing() {
    let routes = routes(&Host::new());
    assert!(routes.len() > 150);
    let config = Config { cases: 24, rng_seed: RngSeed::Fixed(10), failure_persistence: None, ..Config::default() };
    proptest!(config, |(caller in callers())| {
        for (host, model, dialect) in &routes {
            let body = caller.body(dialect, &model.model).to_string();
            for level in Level::ALL {
                let reasoning = if caller.shows_reasoning { ReasoningVisibility::On } else { ReasoningVisibility::Off };
                let options = ShapeOptions { fast: caller.fast, reasoning, ..ShapeOptions::level(level) };
                let once = match host.shape_request(model, &options, &body) {
                    Err(error) if caller.prefill && error.to_string().contains("prefill") => continue,
                    shaped => shaped.unwrap(),
                };
                let again = ShapeOptions { headers: &once.headers, ..options };
                let twice = host.shape_request(model, &again, &once.body).unwrap();
                prop_assert_eq!((&twice.body, &twice.headers), (&once.body, &once.headers), "{} at {}", model, level);
                let sent = Sent { model, body: serde_json::from_str(&once.body).unwrap(), headers: once.headers };
                prop_assert_eq!(sent.check(dialect), Ok(()), "{} at {}: {}", model, level, once.body);
            }
        }
    });
}

#[test]
fn a_list_of_efforts_in_a_row_bounds_what_any_plugin_sends() {
    const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];
    let host = Host::new();
    let models = host.models();
    let config = Config { cases: 12, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    proptest!(config, |(listed in proptest::sample::subsequence(&EFFORTS, 1..4))| {
        for model in &models {
            let rows = [Row::new(&model.provider, &model.model).reasoning(true).efforts(&listed)];
            for level in Level::ALL {
                let query = thinkdial::ModelQuery::from(model).catalog(&rows[..]);
                let body = host.shape_request(query, &ShapeOptions::level(level), "{}").unwrap().body.to_lowercase();
                let is_sent = |effort: &&&str| body.contains(&format!("\"{effort}\""));
                let unlisted = EFFORTS.iter().filter(is_sent).find(|effort| !listed.contains(effort));
                prop_assert_eq!(unlisted, None, "{} at {}: {}", model, level, body);
            }
        }
    });
}
