//! Anthropic's Messages API.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{stream::Framing, *};

pub(super) const TRANSPORT: Transport = Transport {
    dialect: Dialect::ANTHROPIC_MESSAGES,
    url: |base, _| join(base, &["/v1/messages", "/v1"], &["v1", "messages"]),
    key_header: ("x-api-key", ""),
    headers: |auth| if auth == Auth::OAuth { &[VERSION, ("anthropic-beta", "oauth-2025-04-20")] } else { &[VERSION] },
    listing: None,
    binds_reasoning: true,
    body,
    reader: || StreamReader::new(Framing::ServerSentEvents, Blocks::default()),
};

/// The version that other vendors' servers speak too.
const VERSION: (&str, &str) = ("anthropic-version", "2023-06-01");

/// This dialect demands a limit on the output, even for a model of which nothing is known.
const DEFAULT_MAX_TOKENS: u64 = 8192;

const SPELLING: Spelling = Spelling {
    field: "messages",
    user: user_message,
    assistant: |reply| {
        let text = (!reply.text.is_empty()).then(|| json!({"type": "text", "text": reply.text}));
        let calls = reply.tools.iter();
        let calls =
            calls.map(|(id, tool)| json!({"type": "tool_use", "id": id, "name": tool.name, "input": arguments(tool)}));
        vec![json!({"role": "assistant", "content": Value::from_iter(text.into_iter().chain(calls))})]
    },
    results: |tools| {
        let results = tools.iter().map(
            |(id, tool)| json!({"type": "tool_result", "tool_use_id": id, "content": tool.output, "is_error": tool.failed}),
        );
        vec![json!({"role": "user", "content": Value::from_iter(results)})]
    },
};

fn body(prompt: &Prompt) -> Vec<u8> {
    let tools = prompt
        .tools(|tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters}));
    let fields = json!({
        "model": prompt.model,
        "stream": true,
        "max_tokens": prompt.capacity.unwrap_or(DEFAULT_MAX_TOKENS),
        "system": prompt.system,
        "tools": tools,
    });
    SPELLING.body(&fields, None, prompt)
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Event {
    #[serde(rename = "type")]
    pub(super) kind: String,
    index: u64,
    message: Delta,
    content_block: Map<String, Value>,
    pub(super) delta: Delta,
    usage: Option<Counts>,
    error: Option<Value>,
    /// MiniMax's M2 models slip Chat Completions chunks into this dialect.
    choices: Vec<Choice>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Choice {
    delta: Delta,
}

#[derive(Default, Deserialize)]
pub(super) struct Delta {
    pub(super) text: Option<String>,
    pub(super) thinking: Option<String>,
    reasoning_content: Option<String>,
    signature: Option<String>,
    partial_json: Option<String>,
    stop_reason: Option<String>,
    usage: Option<Counts>,
}

#[derive(Deserialize)]
pub(super) struct Counts {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl Counts {
    /// Counts are running totals, and a later event may leave out those that have not changed.
    pub(super) fn after(&self, earlier: Usage) -> Usage {
        let inputs = [self.input_tokens, self.cache_creation_input_tokens, self.cache_read_input_tokens];
        let input = inputs.into_iter().flatten().fold(0, u64::saturating_add);
        Usage { input: input.max(earlier.input), output: self.output_tokens.unwrap_or(earlier.output) }
    }
}

pub(super) fn stop(reason: &str) -> Stop {
    match reason {
        "max_tokens" | "model_context_window_exceeded" | "pause_turn" => Stop::Length,
        "refusal" => Stop::Refused,
        _ => Stop::Finished,
    }
}

/// The content blocks so far, by index, each with the JSON text of its input if it is a tool call.
#[derive(Default)]
struct Blocks {
    blocks: BTreeMap<u64, (Map<String, Value>, String)>,
    usage: Usage,
    stop: Option<Stop>,
}

impl Decoder for Blocks {
    fn event(&mut self, data: &str, emit: Emit) -> Result<Flow, Fault> {
        let Event { kind, index, message, content_block, delta, usage, error, choices } = parse(data)?;
        if error.is_some() {
            return Err(Fault::reported(data));
        }
        if let Some(counts) = usage.or(message.usage) {
            self.usage = counts.after(self.usage);
            emit(Chunk::Usage(self.usage));
        }
        for delta in choices.iter().map(|choice| &choice.delta).chain([&delta]) {
            emit(Chunk::Reasoning(delta.thinking.as_deref().or(delta.reasoning_content.as_deref()).unwrap_or("")));
        }
        match kind.as_str() {
            "content_block_start" => {
                let opening = |field| content_block.get(field).and_then(Value::as_str).unwrap_or("");
                emit(Chunk::Reasoning(opening("thinking")));
                emit(Chunk::Answer(opening("text")));
                self.blocks.insert(index, (content_block, String::new()));
            }
            "content_block_delta" => {
                let (block, input) = self.blocks.entry(index).or_default();
                if let Some(text) = delta.text {
                    emit(Chunk::Answer(&text));
                    extend(block, "text", &text);
                }
                if let Some(thinking) = delta.thinking {
                    extend(block, "thinking", &thinking);
                }
                block.extend(delta.signature.map(|signature| ("signature".to_owned(), signature.into())));
                input.extend(delta.partial_json);
            }
            "message_delta" => self.stop = delta.stop_reason.as_deref().map(stop).or(self.stop),
            "message_stop" => {
                self.stop.get_or_insert_default();
                return Ok(Flow::Done);
            }
            _ => {}
        }
        Ok(Flow::More)
    }

    fn finish(&mut self, emit: Emit) {
        let Some(stop) = self.stop else { return };
        let (mut content, mut has_reasoning) = (Vec::new(), false);
        for (block, input) in std::mem::take(&mut self.blocks).into_values() {
            let mut block = Value::Object(block);
            let field = |name| block[name].as_str().unwrap_or("").to_owned();
            match field("type").as_str() {
                "thinking" | "redacted_thinking" => has_reasoning = true,
                // The API writes blank text blocks, but does not take them back.
                "text" if field("text").trim().is_empty() => continue,
                "" => continue,
                "tool_use" => {
                    let input = if input.is_empty() { block["input"].to_string() } else { input };
                    let call = ToolUse { id: field("id"), name: field("name"), arguments: input, ..ToolUse::default() };
                    block["input"] = arguments(&call);
                    emit(Chunk::ToolCall(call));
                }
                _ => {}
            }
            content.push(block);
        }
        if has_reasoning {
            emit(Chunk::Native(vec![raw(&json!({"role": "assistant", "content": content}))]));
        }
        emit(Chunk::Stop(stop));
    }
}
