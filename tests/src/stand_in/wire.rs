//! A script in each dialect's events, with the fields that the vendors' SDKs declare.

use serde_json::{Value, json};

/// Writes the events of one stream.
pub(super) trait Speaker {
    fn open(&mut self) -> String {
        String::new()
    }
    fn reasoning(&mut self, text: &str) -> String;
    fn answer(&mut self, text: &str) -> String;
    fn tool(&mut self, id: &str, name: &str, arguments: &Value) -> String;
    fn close(&mut self, why: Why) -> String;
}

/// Why a reply ends. Each dialect lists its own words in this order.
#[derive(Clone, Copy)]
pub(super) enum Why {
    Finished,
    Length,
    Tools,
}

/// Every signature, with characters that a careless re-encoding would change.
pub const SIGNATURE: &str = "c2ln/+bmVk==";

/// The dialect that is spoken at `path`.
pub(super) fn speaker(path: &str) -> Option<Box<dyn Speaker>> {
    Some(match path {
        "/v1/messages" => Box::new(Messages::default()),
        "/v1/chat/completions" => Box::new(Completions::default()),
        "/v1/responses" => Box::new(Responses::default()),
        "/api/chat" => Box::new(Ollama),
        _ if path.starts_with("/v1beta/models/") && path.ends_with(":streamGenerateContent?alt=sse") => {
            Box::new(Gemini)
        }
        _ => return None,
    })
}

fn data(event: Value) -> String {
    format!("data: {event}\n\n")
}

fn named(event: Value) -> String {
    format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())
}

/// Arguments arrive in pieces.
fn halves(arguments: &Value) -> [String; 2] {
    let mut first = arguments.to_string();
    let second = first.split_off(first.floor_char_boundary(first.len() / 2));
    [first, second]
}

#[derive(Default)]
struct Messages {
    index: usize,
    open: Option<Value>,
}

impl Messages {
    fn delta(&mut self, block: Value, delta: Value) -> String {
        let mut events = String::new();
        if self.open.as_ref() != Some(&block) {
            events = self.end_block();
            events += &named(json!({"type": "content_block_start", "index": self.index, "content_block": block}));
            self.open = Some(block);
        }
        events + &named(json!({"type": "content_block_delta", "index": self.index, "delta": delta}))
    }

    fn end_block(&mut self) -> String {
        let Some(block) = self.open.clone() else { return String::new() };
        let signature = json!({"type": "signature_delta", "signature": SIGNATURE});
        let signed = if block["type"] == "thinking" { self.delta(block, signature) } else { String::new() };
        self.open = None;
        self.index += 1;
        signed + &named(json!({"type": "content_block_stop", "index": self.index - 1}))
    }
}

impl Speaker for Messages {
    fn open(&mut self) -> String {
        let usage = json!({"input_tokens": 11, "output_tokens": 1});
        let message = json!({"id": "msg_1", "role": "assistant", "content": [], "stop_reason": null, "usage": usage});
        named(json!({"type": "message_start", "message": message})) + &named(json!({"type": "ping"}))
    }

    fn reasoning(&mut self, text: &str) -> String {
        let block = json!({"type": "thinking", "thinking": "", "signature": ""});
        self.delta(block, json!({"type": "thinking_delta", "thinking": text}))
    }

    fn answer(&mut self, text: &str) -> String {
        self.delta(json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}))
    }

    fn tool(&mut self, id: &str, name: &str, arguments: &Value) -> String {
        let block = json!({"type": "tool_use", "id": id, "name": name, "input": {}});
        let piece = |json| self.delta(block.clone(), json!({"type": "input_json_delta", "partial_json": json}));
        halves(arguments).map(piece).concat()
    }

    fn close(&mut self, why: Why) -> String {
        let reason = ["end_turn", "max_tokens", "tool_use"][why as usize];
        let delta = json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 7}});
        self.end_block() + &named(delta) + &named(json!({"type": "message_stop"}))
    }
}

#[derive(Default)]
struct Completions {
    calls: usize,
}

fn completion(delta: Value, finish_reason: Option<&str>) -> String {
    let choice = json!({"index": 0, "delta": delta, "finish_reason": finish_reason});
    data(
        json!({"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}),
    )
}

impl Speaker for Completions {
    fn open(&mut self) -> String {
        completion(json!({"role": "assistant", "content": ""}), None)
    }

    fn reasoning(&mut self, text: &str) -> String {
        completion(json!({"content": null, "reasoning_content": text}), None)
    }

    fn answer(&mut self, text: &str) -> String {
        completion(json!({"content": text}), None)
    }

    fn tool(&mut self, id: &str, name: &str, arguments: &Value) -> String {
        let ([first, second], index) = (halves(arguments), self.calls);
        self.calls += 1;
        let start =
            json!({"index": index, "id": id, "type": "function", "function": {"name": name, "arguments": first}});
        let rest = json!({"index": index, "function": {"arguments": second}});
        [start, rest].map(|call| completion(json!({"tool_calls": [call]}), None)).concat()
    }

    fn close(&mut self, why: Why) -> String {
        let usage = data(json!({"choices": [], "usage": {"prompt_tokens": 11, "completion_tokens": 7}}));
        completion(json!({}), Some(["stop", "length", "tool_calls"][why as usize])) + &usage + "data: [DONE]\n\n"
    }
}

#[derive(Default)]
struct Responses {
    done: usize,
    /// The type of the item being written, and its text so far.
    open: Option<(&'static str, String)>,
}

impl Responses {
    fn delta(&mut self, item: &'static str, event: &str, text: &str) -> String {
        let ended =
            if self.open.as_ref().is_some_and(|(open, _)| *open != item) { self.end_item() } else { String::new() };
        self.open.get_or_insert((item, String::new())).1 += text;
        ended + &named(json!({"type": event, "item_id": "item_1", "output_index": self.done, "delta": text}))
    }

    fn end_item(&mut self) -> String {
        let item = match self.open.take() {
            None => return String::new(),
            Some(("reasoning", text)) => {
                let summary = json!([{"type": "summary_text", "text": text}]);
                json!({"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": SIGNATURE})
            }
            Some((_, text)) => {
                let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
                json!({"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content})
            }
        };
        self.item(item)
    }

    fn item(&mut self, item: Value) -> String {
        self.done += 1;
        named(json!({"type": "response.output_item.done", "output_index": self.done - 1, "item": item}))
    }
}

impl Speaker for Responses {
    fn open(&mut self) -> String {
        named(json!({"type": "response.created", "response": {"id": "resp_1", "status": "in_progress", "error": null}}))
    }

    fn reasoning(&mut self, text: &str) -> String {
        self.delta("reasoning", "response.reasoning_summary_text.delta", text)
    }

    fn answer(&mut self, text: &str) -> String {
        self.delta("message", "response.output_text.delta", text)
    }

    fn tool(&mut self, id: &str, name: &str, arguments: &Value) -> String {
        let call = json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string()});
        self.end_item() + &self.item(call)
    }

    fn close(&mut self, why: Why) -> String {
        let (event, details) = match why {
            Why::Length => ("response.incomplete", json!({"reason": "max_output_tokens"})),
            _ => ("response.completed", Value::Null),
        };
        let response = json!({"incomplete_details": details, "usage": {"input_tokens": 11, "output_tokens": 7}});
        self.end_item() + &named(json!({"type": event, "response": response}))
    }
}

struct Gemini;

fn part(part: Value) -> String {
    format!("data: {}\r\n\r\n", json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]}))
}

impl Speaker for Gemini {
    fn reasoning(&mut self, text: &str) -> String {
        part(json!({"text": text, "thought": true}))
    }

    fn answer(&mut self, text: &str) -> String {
        part(json!({"text": text}))
    }

    fn tool(&mut self, _: &str, name: &str, arguments: &Value) -> String {
        part(json!({"functionCall": {"name": name, "args": arguments}, "thoughtSignature": SIGNATURE}))
    }

    fn close(&mut self, why: Why) -> String {
        let reason = ["STOP", "MAX_TOKENS", "STOP"][why as usize];
        let content = json!({"role": "model", "parts": [{"text": "", "thoughtSignature": SIGNATURE}]});
        let usage = json!({"promptTokenCount": 11, "candidatesTokenCount": 4, "thoughtsTokenCount": 3});
        data(json!({"candidates": [{"content": content, "finishReason": reason}], "usageMetadata": usage}))
    }
}

struct Ollama;

fn message(field: &str, value: Value) -> String {
    let mut message = json!({"role": "assistant", "content": ""});
    message[field] = value;
    format!("{}\n", json!({"model": "m", "created_at": "2026-01-01T00:00:00Z", "message": message, "done": false}))
}

impl Speaker for Ollama {
    fn reasoning(&mut self, text: &str) -> String {
        message("thinking", text.into())
    }

    fn answer(&mut self, text: &str) -> String {
        message("content", text.into())
    }

    fn tool(&mut self, _: &str, name: &str, arguments: &Value) -> String {
        message("tool_calls", json!([{"function": {"name": name, "arguments": arguments}}]))
    }

    fn close(&mut self, why: Why) -> String {
        let reason = ["stop", "length", "stop"][why as usize];
        format!("{}\n", json!({"done": true, "done_reason": reason, "prompt_eval_count": 11, "eval_count": 7}))
    }
}
