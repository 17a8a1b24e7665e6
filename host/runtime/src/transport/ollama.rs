//! Ollama's own chat API.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{stream::Framing, *};

const ENDINGS: [&str; 3] = ["/api/chat", "/api", "/v1"];

pub(super) const TRANSPORT: Transport = Transport {
    dialect: Dialect::OLLAMA,
    url: |base, _| join(base, &ENDINGS, &["api", "chat"]),
    key_header: BEARER,
    headers: |_| &[],
    listing: Some(Listing {
        url: |base| join(base, &ENDINGS, &["api", "tags"]),
        read: |reply| {
            let names = reply["models"].as_array()?.iter().filter_map(|model| model["name"].as_str());
            Some(names.map(|name| name.strip_suffix(":latest").unwrap_or(name)).collect())
        },
    }),
    binds_reasoning: false,
    body,
    reader: || StreamReader::new(Framing::JsonLines, Assistant::default()),
};

const SPELLING: Spelling = Spelling {
    field: "messages",
    user: user_message,
    assistant: |reply| {
        let calls =
            reply.tools.iter().map(|(_, tool)| json!({"function": {"name": tool.name, "arguments": arguments(tool)}}));
        let mut message = json!({"role": "assistant", "content": reply.text});
        if !reply.tools.is_empty() {
            message["tool_calls"] = calls.collect();
        }
        vec![message]
    },
    results: |tools| {
        tools.iter().map(|(_, tool)| json!({"role": "tool", "tool_name": tool.name, "content": tool.output})).collect()
    },
};

fn body(prompt: &Prompt) -> Vec<u8> {
    let fields = json!({"model": prompt.model, "stream": true, "tools": prompt.tools(function_tool)});
    SPELLING.body(&fields, prompt.system_message(), prompt)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    message: Assistant,
    done: bool,
    done_reason: Option<String>,
    prompt_eval_count: u64,
    eval_count: u64,
    error: Option<Value>,
}

/// A piece of the message, or all its pieces so far.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, tag = "role", rename = "assistant")]
struct Assistant {
    content: String,
    thinking: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Value>,
}

impl Decoder for Assistant {
    fn event(&mut self, data: &str, emit: Emit) -> Result<Flow, Fault> {
        let Event { message, done, done_reason, prompt_eval_count, eval_count, error } = parse(data)?;
        if error.is_some() {
            return Err(Fault::reported(data));
        }
        emit(Chunk::Reasoning(&message.thinking));
        emit(Chunk::Answer(&message.content));
        for function in message.tool_calls.iter().map(|call| &call["function"]) {
            let name = function["name"].as_str().unwrap_or("").to_owned();
            emit(Chunk::ToolCall(ToolUse { name, arguments: function["arguments"].to_string(), ..ToolUse::default() }));
        }
        self.thinking += &message.thinking;
        self.content += &message.content;
        self.tool_calls.extend(message.tool_calls);
        if !done {
            return Ok(Flow::More);
        }
        emit(Chunk::Usage(Usage { input: prompt_eval_count, output: eval_count }));
        emit(Chunk::Stop(if done_reason.as_deref() == Some("length") { Stop::Length } else { Stop::Finished }));
        Ok(Flow::Done)
    }

    fn finish(&mut self, emit: Emit) {
        if !self.thinking.is_empty() {
            emit(Chunk::Native(vec![raw(&json!(self))]));
        }
    }
}
