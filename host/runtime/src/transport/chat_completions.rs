//! OpenAI's Chat Completions API, and the many servers that copy it, each with its own spelling of reasoning.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{stream::Framing, *};

pub(super) const TRANSPORT: Transport = Transport {
    dialect: Dialect::OPENAI_COMPLETIONS,
    url: |base, _| join(base, &["/chat/completions"], &["chat", "completions"]),
    key_header: BEARER,
    headers: |_| &[],
    listing: None,
    binds_reasoning: false,
    body,
    reader: || StreamReader::new(Framing::ServerSentEvents, Completion::default()),
};

const SPELLING: Spelling = Spelling {
    field: "messages",
    user: user_message,
    assistant: |reply| vec![assistant(reply.text, reply.tools.iter().map(|(id, tool)| tool_call(id, tool)).collect())],
    results: |tools| {
        tools.iter().map(|(id, tool)| json!({"role": "tool", "tool_call_id": id, "content": tool.output})).collect()
    },
};

fn body(prompt: &Prompt) -> Vec<u8> {
    let fields = json!({
        "model": prompt.model,
        "stream": true,
        "stream_options": {"include_usage": true},
        "tools": prompt.tools(function_tool),
    });
    SPELLING.body(&fields, prompt.system_message(), prompt)
}

fn assistant(text: &str, calls: Vec<Value>) -> Value {
    let mut message = json!({"role": "assistant", "content": text});
    if !calls.is_empty() {
        message["tool_calls"] = calls.into();
    }
    message
}

fn tool_call(id: &str, tool: &ToolUse) -> Value {
    json!({"id": id, "type": "function", "function": {"name": tool.name, "arguments": arguments(tool).to_string()}})
}

#[derive(Deserialize)]
struct Event {
    choices: Option<Vec<Choice>>,
    usage: Option<Counts>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Counts {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    finish_reason: Option<String>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Delta {
    /// A string, or typed parts.
    #[serde(default)]
    content: Value,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning: Option<String>,
    reasoning_text: Option<String>,
    reasoning_details: Option<Vec<Map<String, Value>>>,
    tool_calls: Option<Vec<CallDelta>>,
}

#[derive(Deserialize)]
struct CallDelta {
    index: Option<u64>,
    id: Option<String>,
    #[serde(default)]
    function: Value,
    /// Where Gemini puts a call's signature in this dialect.
    extra_content: Option<Value>,
}

/// The fields of a reasoning detail that hold readable text, which arrives in pieces.
const DETAIL_TEXT: [&str; 2] = ["text", "summary"];

#[derive(Default)]
struct Completion {
    text: String,
    /// The reasoning, under the name that this server gave it.
    reasoning: Map<String, Value>,
    details: Vec<Map<String, Value>>,
    calls: Vec<(ToolUse, Option<Value>)>,
    /// Which of `calls` each of the stream's indices now means.
    open_calls: HashMap<Option<u64>, usize>,
    stop: Option<Stop>,
}

impl Completion {
    fn delta(&mut self, delta: Delta, emit: Emit) {
        // A server may send the same reasoning in several spellings at once.
        let spellings = [
            ("reasoning_content", delta.reasoning_content),
            ("reasoning", delta.reasoning),
            ("reasoning_text", delta.reasoning_text),
        ];
        let plain = spellings.into_iter().find_map(|(name, text)| Some((name, text.filter(|text| !text.is_empty())?)));
        if let Some((name, text)) = &plain {
            emit(Chunk::Reasoning(text));
            extend(&mut self.reasoning, name, text);
        }
        for detail in delta.reasoning_details.into_iter().flatten() {
            if plain.is_none() {
                emit(Chunk::Reasoning(DETAIL_TEXT.iter().find_map(|field| detail.get(*field)?.as_str()).unwrap_or("")));
            }
            self.detail(detail);
        }
        self.content(&delta.content, false, emit);
        self.content(&delta.refusal.into(), false, emit);
        delta.tool_calls.into_iter().flatten().for_each(|call| self.call(call));
    }

    fn content(&mut self, content: &Value, is_reasoning: bool, emit: Emit) {
        match content {
            Value::String(text) if is_reasoning => emit(Chunk::Reasoning(text)),
            Value::String(text) => {
                emit(Chunk::Answer(text));
                self.text.push_str(text);
            }
            Value::Array(parts) => parts.iter().for_each(|part| self.content(part, is_reasoning, emit)),
            Value::Object(part) => {
                let is_reasoning = match content["type"].as_str().unwrap_or("text") {
                    "thinking" | "reasoning" | "reasoning_text" | "summary_text" => true,
                    "text" | "output_text" | "refusal" => is_reasoning,
                    _ => return,
                };
                let fields = ["text", "thinking", "reasoning", "summary", "refusal"];
                if let Some(inner) = fields.iter().find_map(|field| part.get(*field).filter(|inner| !inner.is_null())) {
                    self.content(inner, is_reasoning, emit);
                }
            }
            _ => {}
        }
    }

    /// Joins the pieces of one detail, since its signature covers the whole text.
    fn detail(&mut self, piece: Map<String, Value>) {
        let is_signed = |detail: &Map<String, Value>| detail.get("signature").and_then(Value::as_str) > Some("");
        let continued = self.details.last_mut().filter(|last| {
            !piece.contains_key("data")
                && !is_signed(last)
                && ["type", "index"].iter().all(|id| last.get(*id) == piece.get(*id))
        });
        let Some(last) = continued else { return self.details.push(piece) };
        for (field, value) in piece {
            match value {
                Value::String(more) if DETAIL_TEXT.contains(&&*field) => extend(last, &field, &more),
                Value::Null => {}
                value => drop(last.insert(field, value)),
            }
        }
    }

    fn call(&mut self, piece: CallDelta) {
        // Some servers give every call the same index, or none, so a new id starts a new call too.
        let id = piece.id.filter(|id| !id.is_empty());
        let open = self.open_calls.get(&piece.index).copied();
        let at = open.filter(|at| id.as_ref().is_none_or(|id| *id == self.calls[*at].0.id)).unwrap_or_else(|| {
            let id = id.unwrap_or_else(|| format!("call_{}", self.calls.len()));
            self.calls.push((ToolUse { id, ..ToolUse::default() }, None));
            self.calls.len() - 1
        });
        self.open_calls.insert(piece.index, at);
        let (call, extra) = &mut self.calls[at];
        if call.name.is_empty() {
            call.name.extend(piece.function["name"].as_str());
        }
        match &piece.function["arguments"] {
            Value::String(more) => call.arguments.push_str(more),
            Value::Null => {}
            whole => call.arguments = whole.to_string(),
        }
        *extra = piece.extra_content.or(extra.take());
    }
}

impl Decoder for Completion {
    fn event(&mut self, data: &str, emit: Emit) -> Result<Flow, Fault> {
        if data == "[DONE]" {
            self.stop.get_or_insert_default();
            return Ok(Flow::Done);
        }
        let event: Event = parse(data)?;
        if event.error.is_some() {
            return Err(Fault::reported(data));
        }
        if let Some(choice) = event.choices.into_iter().flatten().next() {
            if let Some(error) = choice.error {
                return Err(Fault::reported(&error.to_string()));
            }
            if let Some(delta) = choice.delta {
                self.delta(delta, emit);
            }
            self.stop = match choice.finish_reason.as_deref() {
                None | Some("") => self.stop,
                Some("length" | "model_length") => Some(Stop::Length),
                Some("content_filter" | "sensitive") => Some(Stop::Refused),
                Some("error" | "abort" | "network_error" | "insufficient_system_resource") => {
                    return Err(Fault::EndedEarly);
                }
                Some(_) => Some(Stop::Finished),
            };
        }
        if let Some(Counts { prompt_tokens, completion_tokens }) = event.usage {
            emit(Chunk::Usage(Usage { input: prompt_tokens.unwrap_or(0), output: completion_tokens.unwrap_or(0) }));
        }
        Ok(Flow::More)
    }

    fn finish(&mut self, emit: Emit) {
        let Completion { text, reasoning, details, calls, stop: Some(stop), .. } = std::mem::take(self) else { return };
        if !reasoning.is_empty() || !details.is_empty() || calls.iter().any(|(_, extra)| extra.is_some()) {
            let signed = calls.iter().map(|(call, extra)| {
                let mut call = tool_call(&call.id, call);
                extra.iter().for_each(|extra| call["extra_content"] = extra.clone());
                call
            });
            let mut message = assistant(&text, signed.collect());
            reasoning.into_iter().for_each(|(name, text)| message[name] = text);
            if !details.is_empty() {
                message["reasoning_details"] = details.into();
            }
            emit(Chunk::Native(vec![raw(&message)]));
        }
        calls.into_iter().for_each(|(call, _)| emit(Chunk::ToolCall(call)));
        emit(Chunk::Stop(stop));
    }
}
