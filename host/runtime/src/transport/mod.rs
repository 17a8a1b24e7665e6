//! The dialects. Each writes a request with no thinking fields and reads its stream into [`Chunk`]s; none does I/O.

mod anthropic;
mod chat_completions;
pub(crate) mod claude_cli;
pub(crate) mod decode;
mod gemini;
mod ollama;
mod responses;
mod stream;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize, Serializer, ser::SerializeMap};
use serde_json::{Value, json, value::RawValue};
use thinkdial::{Auth, Dialect, ToolDescription};
use url::Url;

pub(crate) use self::stream::{Fault, StreamReader, complaint};
use crate::{
    replay::{Replayed, Said},
    transcript::{Stop, ToolUse, Usage},
};

/// One of the HTTP dialects.
pub(crate) struct Transport {
    dialect: Dialect<'static>,
    /// Where a model is called, given its provider's base URL.
    pub(crate) url: fn(base: Url, model: &str) -> Url,
    /// The header that carries an API key, and what precedes the key in it.
    pub(crate) key_header: (&'static str, &'static str),
    pub(crate) headers: fn(Auth) -> &'static [(&'static str, &'static str)],
    /// How its server is asked which models it has, where those are the user's own.
    pub(crate) listing: Option<Listing>,
    /// Whether reasoning is refused once the system prompt or the tools differ from those it was written under.
    binds_reasoning: bool,
    pub(crate) body: fn(&Prompt) -> Vec<u8>,
    pub(crate) reader: fn() -> StreamReader,
}

/// A GET whose reply names models.
pub(crate) struct Listing {
    pub(crate) url: fn(base: Url) -> Url,
    pub(crate) read: fn(&Value) -> Option<Vec<&str>>,
}

impl Transport {
    /// Names the requests that can take back the reasoning of a reply to this one.
    pub(crate) fn audience(&self, system: Option<&str>, tools: &[ToolDescription]) -> String {
        if !self.binds_reasoning {
            return self.dialect.to_string();
        }
        // Should a new Rust hash differently, some old reasoning is left out, and nothing breaks.
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(json!([system, tools]).to_string());
        format!("{} {hash:x}", self.dialect)
    }
}

pub(crate) const BEARER: (&str, &str) = ("authorization", "Bearer ");

/// The transport for a dialect, unless it can only be shaped.
pub(crate) fn find(dialect: &str) -> Option<&'static Transport> {
    [&anthropic::TRANSPORT, &chat_completions::TRANSPORT, &gemini::TRANSPORT, &ollama::TRANSPORT, &responses::TRANSPORT]
        .into_iter()
        .find(|transport| transport.dialect.as_str() == dialect)
}

/// What a model is asked.
pub(crate) struct Prompt<'a> {
    pub(crate) model: &'a str,
    pub(crate) system: Option<&'a str>,
    pub(crate) conversation: Vec<Said<'a>>,
    pub(crate) tools: &'a [ToolDescription],
    /// The most that the model can write, where the catalog knows.
    pub(crate) capacity: Option<u64>,
}

/// What a stream says, whatever its dialect.
#[derive(Debug)]
pub(crate) enum Chunk<'a> {
    /// Reasoning from a field of its own.
    Reasoning(&'a str),
    /// Text for the user, which may yet hold reasoning tags.
    Answer(&'a str),
    /// A whole tool call.
    ToolCall(ToolUse),
    /// The counts so far.
    Usage(Usage),
    /// The whole reply in the dialect's own form, if it holds more than text and tool calls.
    Native(Vec<Box<RawValue>>),
    /// Why the reply ended. A stream without one was cut short.
    Stop(Stop),
}

pub(crate) type Emit<'e> = &'e mut (dyn FnMut(Chunk) + Send);

/// Whether a stream has more to say.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    More,
    Done,
}

/// A dialect's reading of the events of one stream.
trait Decoder: Send {
    fn event(&mut self, data: &str, emit: Emit) -> Result<Flow, Fault>;

    /// Emits what is known only at the end.
    fn finish(&mut self, emit: Emit);
}

fn parse<'a, T: Deserialize<'a>>(data: &'a str) -> Result<T, Fault> {
    // The parser's own message may quote the event, and with it hidden reasoning.
    serde_json::from_str(data).map_err(|error| match error.is_data() {
        true => Fault::Malformed("an event has a field of the wrong type"),
        false => Fault::Malformed("an event is not JSON"),
    })
}

/// An element of a request's conversation.
#[derive(Serialize)]
#[serde(untagged)]
enum Item<'a> {
    Stored(&'a RawValue),
    Built(Value),
}

/// How a dialect writes a conversation.
struct Spelling {
    /// The body's field that holds it.
    field: &'static str,
    user: fn(&str) -> Value,
    /// A reply of which only the text and the tool calls may be sent.
    assistant: fn(&Replayed) -> Vec<Value>,
    results: fn(&[(String, &ToolUse)]) -> Vec<Value>,
}

impl Spelling {
    /// A body of the `fields` that are not null, then the conversation after its `opening`.
    fn body(&self, fields: &Value, opening: Option<Value>, prompt: &Prompt) -> Vec<u8> {
        let mut items: Vec<Item> = opening.into_iter().map(Item::Built).collect();
        for said in &prompt.conversation {
            match said {
                Said::User(text) => items.push(Item::Built((self.user)(text))),
                Said::Assistant(reply) => {
                    match reply.native {
                        Some(stored) => items.extend(stored.iter().map(|item| Item::Stored(item))),
                        None => items.extend((self.assistant)(reply).into_iter().map(Item::Built)),
                    }
                    if !reply.tools.is_empty() {
                        items.extend((self.results)(&reply.tools).into_iter().map(Item::Built));
                    }
                }
            }
        }
        let write = |body: &mut Vec<u8>| {
            let mut serializer = serde_json::Serializer::new(body);
            let mut map = serializer.serialize_map(None)?;
            for (name, value) in fields.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
                map.serialize_entry(name, value)?;
            }
            map.serialize_entry(self.field, &items)?;
            map.end()
        };
        let mut body = Vec::new();
        write(&mut body).expect("JSON values can be written to memory");
        body
    }
}

impl Prompt<'_> {
    /// The tools in a dialect's spelling. Several servers refuse an empty list.
    fn tools(&self, spell: fn(&ToolDescription) -> Value) -> Option<Vec<Value>> {
        (!self.tools.is_empty()).then(|| self.tools.iter().map(spell).collect())
    }

    fn system_message(&self) -> Option<Value> {
        self.system.map(|text| json!({"role": "system", "content": text}))
    }
}

fn user_message(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

fn function_tool(tool: &ToolDescription) -> Value {
    json!({"type": "function", "function": tool})
}

/// A call's arguments as the object that a provider insists on, whatever the model wrote.
fn arguments(tool: &ToolUse) -> Value {
    Value::Object(serde_json::from_str(&tool.arguments).unwrap_or_default())
}

fn raw(item: &Value) -> Box<RawValue> {
    serde_json::value::to_raw_value(item).expect("a JSON value can be written")
}

/// Adds to a string field that arrives in pieces.
fn extend(object: &mut serde_json::Map<String, Value>, field: &str, more: &str) {
    match object.get_mut(field) {
        Some(Value::String(text)) => text.push_str(more),
        _ => drop(object.insert(field.to_owned(), more.into())),
    }
}

/// `base` with `path` after it. People write a base URL with or without the `optional` endings.
fn join(mut base: Url, optional: &[&str], path: &[&str]) -> Url {
    let kept = base.path().trim_end_matches('/');
    let kept = optional.iter().find_map(|ending| kept.strip_suffix(ending)).unwrap_or(kept).to_owned();
    base.set_path(&kept);
    if let Ok(mut segments) = base.path_segments_mut() {
        segments.pop_if_empty().extend(path);
    }
    base
}
