//! OpenAI's Responses API, with nothing stored on the server.

use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};

use super::{stream::Framing, *};

pub(super) const TRANSPORT: Transport = Transport {
    dialect: Dialect::OPENAI_RESPONSES,
    url: |base, _| join(base, &["/responses"], &["responses"]),
    key_header: BEARER,
    headers: |_| &[],
    listing: None,
    binds_reasoning: false,
    body,
    reader: || StreamReader::new(Framing::ServerSentEvents, Output::default()),
};

const SPELLING: Spelling = Spelling {
    field: "input",
    user: user_message,
    assistant: |reply| {
        let text = (!reply.text.is_empty()).then(|| json!({"role": "assistant", "content": reply.text}));
        let calls = reply.tools.iter().map(|(id, tool)| {
            json!({"type": "function_call", "call_id": id, "name": tool.name, "arguments": arguments(tool).to_string()})
        });
        text.into_iter().chain(calls).collect()
    },
    results: |tools| {
        tools
            .iter()
            .map(|(id, tool)| json!({"type": "function_call_output", "call_id": id, "output": tool.output}))
            .collect()
    },
};

fn body(prompt: &Prompt) -> Vec<u8> {
    let tools = prompt.tools(|ToolDescription { name, description, parameters, .. }| {
        json!({"type": "function", "name": name, "description": description, "parameters": parameters, "strict": false})
    });
    let fields =
        json!({"model": prompt.model, "stream": true, "store": false, "instructions": prompt.system, "tools": tools});
    SPELLING.body(&fields, None, prompt)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    delta: Value,
    output_index: Option<u64>,
    summary_index: Option<u64>,
    item: Option<Box<RawValue>>,
    response: Value,
    error: Option<Value>,
}

#[derive(Default)]
struct Output {
    items: Vec<Box<RawValue>>,
    /// Whether an item holds more than text and calls.
    worth_keeping: bool,
    /// A reasoning item that is a bare id names something that the server did not store, and would be refused.
    refers_to_server: bool,
    /// Which part of which item the last reasoning belonged to.
    paragraph: Option<[Option<u64>; 2]>,
}

impl Output {
    fn item(&mut self, stored: Box<RawValue>, emit: Emit) -> Result<(), Fault> {
        let item: Value = parse(stored.get())?;
        let field = |name| item[name].as_str().unwrap_or("").to_owned();
        match item["type"].as_str() {
            Some("function_call") => {
                let (id, name, arguments) = (field("call_id"), field("name"), field("arguments"));
                emit(Chunk::ToolCall(ToolUse { id, name, arguments, ..ToolUse::default() }));
            }
            Some("reasoning") => {
                self.worth_keeping = true;
                self.refers_to_server |= !item["encrypted_content"].is_string() && item["content"][0].is_null();
            }
            _ => self.worth_keeping |= item["phase"].is_string(),
        }
        self.items.push(stored);
        Ok(())
    }
}

impl Decoder for Output {
    fn event(&mut self, data: &str, emit: Emit) -> Result<Flow, Fault> {
        if data == "[DONE]" {
            return Ok(Flow::Done);
        }
        let event: Event = parse(data)?;
        let delta = event.delta.as_str().unwrap_or("");
        match event.kind {
            "response.output_text.delta" | "response.refusal.delta" => emit(Chunk::Answer(delta)),
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                let paragraph = [event.output_index, event.summary_index];
                if self.paragraph.replace(paragraph).is_some_and(|last| last != paragraph) {
                    emit(Chunk::Reasoning("\n\n"));
                }
                emit(Chunk::Reasoning(delta));
            }
            "response.output_item.done" => event.item.map_or(Ok(()), |item| self.item(item, emit))?,
            "response.completed" | "response.incomplete" => {
                let count = |name| event.response["usage"][name].as_u64().unwrap_or(0);
                emit(Chunk::Usage(Usage { input: count("input_tokens"), output: count("output_tokens") }));
                emit(Chunk::Stop(match event.response["incomplete_details"]["reason"].as_str() {
                    Some("content_filter") => Stop::Refused,
                    None if event.kind == "response.completed" => Stop::Finished,
                    _ => Stop::Length,
                }));
                return Ok(Flow::Done);
            }
            "error" | "response.failed" => return Err(Fault::reported(data)),
            _ if event.error.is_some() => return Err(Fault::reported(data)),
            _ => {}
        }
        Ok(Flow::More)
    }

    fn finish(&mut self, emit: Emit) {
        if self.worth_keeping && !self.refers_to_server {
            emit(Chunk::Native(std::mem::take(&mut self.items)));
        }
    }
}
