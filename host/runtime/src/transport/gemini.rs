//! Google's Gemini API.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::Url;

use super::{stream::Framing, *};

pub(super) const TRANSPORT: Transport = Transport {
    dialect: Dialect::GOOGLE_GENERATIVE_AI,
    url,
    key_header: ("x-goog-api-key", ""),
    headers: |_| &[],
    listing: None,
    binds_reasoning: false,
    body,
    reader: || StreamReader::new(Framing::ServerSentEvents, Parts::default()),
};

/// Gemini 3 refuses an unsigned call. This is Google's stand-in for calls that another model made.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

/// The finish reasons by which a filter withholds a reply.
const FILTERS: [&str; 8] =
    ["SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "ESCALATION", "MODEL_ARMOR"];

const SPELLING: Spelling = Spelling {
    field: "contents",
    user: |text| json!({"role": "user", "parts": [{"text": text}]}),
    assistant: |reply| {
        let text = (!reply.text.is_empty()).then(|| json!({"text": reply.text}));
        let calls = reply.tools.iter().map(|(id, tool)| {
            json!({"functionCall": {"id": id, "name": tool.name, "args": arguments(tool)}, "thoughtSignature": NO_SIGNATURE})
        });
        vec![json!({"role": "model", "parts": Value::from_iter(text.into_iter().chain(calls))})]
    },
    results: |tools| {
        let results = tools.iter().map(|(id, tool)| {
            let mut result =
                json!({"name": tool.name, "response": {if tool.failed { "error" } else { "output" }: tool.output}});
            if !id.is_empty() {
                result["id"] = id.as_str().into();
            }
            json!({"functionResponse": result})
        });
        vec![json!({"role": "user", "parts": Value::from_iter(results)})]
    },
};

fn url(base: Url, model: &str) -> Url {
    let method = format!("{}:streamGenerateContent", model.strip_prefix("models/").unwrap_or(model));
    let path = ["v1beta", "models", &method];
    let has_version = base.path().split('/').any(|segment| segment.starts_with("v1"));
    let mut url = join(base, &["/models"], &path[usize::from(has_version)..]);
    url.query_pairs_mut().append_pair("alt", "sse");
    url
}

fn body(prompt: &Prompt) -> Vec<u8> {
    let tools = prompt.tools(
        |tool| json!({"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters}),
    );
    let fields = json!({
        "systemInstruction": prompt.system.map(|text| json!({"parts": [{"text": text}]})),
        "tools": tools.map(|tools| json!([{"functionDeclarations": tools}])),
    });
    SPELLING.body(&fields, None, prompt)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Event {
    candidates: Vec<Candidate>,
    usage_metadata: Option<Counts>,
    prompt_feedback: Value,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Candidate {
    content: Content,
    finish_reason: Option<String>,
    finish_message: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content {
    parts: Vec<Map<String, Value>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Counts {
    prompt_token_count: u64,
    candidates_token_count: u64,
    thoughts_token_count: u64,
}

#[derive(Default)]
struct Parts(Vec<Map<String, Value>>);

fn is_signed(part: &Map<String, Value>) -> bool {
    part.contains_key("thoughtSignature")
}

fn is_thought(part: &Map<String, Value>) -> bool {
    part.get("thought") == Some(&Value::Bool(true))
}

impl Parts {
    fn part(&mut self, part: Map<String, Value>, emit: Emit) {
        if let Some(call) = part.get("functionCall") {
            let field = |name| call[name].as_str().unwrap_or("").to_owned();
            let arguments = call.get("args").map(Value::to_string).unwrap_or_default();
            emit(Chunk::ToolCall(ToolUse { id: field("id"), name: field("name"), arguments, ..ToolUse::default() }));
        }
        let Some(text) = part.get("text").and_then(Value::as_str) else { return self.0.push(part) };
        emit(if is_thought(&part) { Chunk::Reasoning(text) } else { Chunk::Answer(text) });
        // A signature stays on the very part that it came with; other text is joined.
        match self.0.last_mut() {
            _ if is_signed(&part) => self.0.push(part),
            Some(last) if last.contains_key("text") && !is_signed(last) && is_thought(last) == is_thought(&part) => {
                extend(last, "text", text);
            }
            _ if text.is_empty() => {}
            _ => self.0.push(part),
        }
    }
}

impl Decoder for Parts {
    fn event(&mut self, data: &str, emit: Emit) -> Result<Flow, Fault> {
        let event: Event = parse(data)?;
        if event.error.is_some() {
            return Err(Fault::reported(data));
        }
        if let Some(counts) = event.usage_metadata {
            let output = counts.candidates_token_count.saturating_add(counts.thoughts_token_count);
            emit(Chunk::Usage(Usage { input: counts.prompt_token_count, output }));
        }
        if event.prompt_feedback["blockReason"].is_string() {
            emit(Chunk::Stop(Stop::Refused));
        }
        let Some(candidate) = event.candidates.into_iter().next() else { return Ok(Flow::More) };
        candidate.content.parts.into_iter().for_each(|part| self.part(part, emit));
        match candidate.finish_reason.as_deref() {
            None | Some("FINISH_REASON_UNSPECIFIED") => {}
            Some("STOP") => emit(Chunk::Stop(Stop::Finished)),
            Some("MAX_TOKENS" | "CONTINUATION") => emit(Chunk::Stop(Stop::Length)),
            Some(reason) if FILTERS.contains(&reason) => emit(Chunk::Stop(Stop::Refused)),
            Some(reason) => {
                let words = format!("the reply ended with {reason} {}", candidate.finish_message.unwrap_or_default());
                return Err(Fault::Reported { words, transient: false });
            }
        }
        Ok(Flow::More)
    }

    fn finish(&mut self, emit: Emit) {
        if self.0.iter().any(is_signed) {
            emit(Chunk::Native(vec![raw(&json!({"role": "model", "parts": self.0}))]));
        }
    }
}
