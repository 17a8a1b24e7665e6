//! The Claude CLI's print mode: one JSON message in, lines of JSON out.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{stream::Framing, *};

/// The id of this runtime.
pub(crate) const NAME: &str = "claude-cli";
pub(crate) const COMMAND: &str = "claude";

const PROTOCOL: [&str; 7] = [
    "-p",
    "--input-format",
    "stream-json",
    "--output-format",
    "stream-json",
    "--verbose",
    "--include-partial-messages",
];

/// Whoever can send a message must not get the CLI's tools with it, nor the hooks of whatever folder this runs in.
const CONFINEMENT: [&str; 4] =
    ["--tools=", "--strict-mcp-config", "--setting-sources=user", "--no-session-persistence"];

/// Keeps `@path` from reading a file, also in the versions that do not know `client_composed`.
pub(crate) const ENVIRONMENT: [(&str, &str); 1] = [("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1")];

/// The arguments before shaping. The `configured` ones come last, so that they win.
pub(crate) fn arguments(prompt: &Prompt, shows_reasoning: bool, configured: &[String]) -> Vec<String> {
    let readable = shows_reasoning.then_some("--thinking-display=summarized");
    let fixed = PROTOCOL.into_iter().chain(CONFINEMENT).chain(readable).map(str::to_owned);
    // Joined by `=`, a value that starts with a dash cannot pass for an option.
    let system = prompt.system.map(|text| format!("--append-system-prompt={text}"));
    fixed.chain([format!("--model={}", prompt.model)]).chain(system).chain(configured.iter().cloned()).collect()
}

/// The standard input. The CLI takes no earlier replies, so they are quoted ahead of the message.
pub(crate) fn input(prompt: &Prompt) -> Vec<u8> {
    let mut turns: Vec<_> = (prompt.conversation.iter())
        .map(|said| match said {
            Said::User(text) => ("user", *text),
            Said::Assistant(reply) => ("assistant", reply.text),
        })
        .collect();
    let mut text = turns.pop().map_or("", |(_, text)| text).to_owned();
    if !turns.is_empty() {
        let earlier = Value::from_iter(turns.iter().map(|(role, text)| json!({"role": role, "text": text})));
        text = format!("Our conversation so far, as JSON:\n{earlier}\n\nMy next message:\n{text}");
    }
    // `client_composed` keeps `@path` and a leading slash in the text from reading files and running commands.
    let message =
        json!({"type": "user", "message": user_message(&text), "parent_tool_use_id": null, "client_composed": true});
    format!("{message}\n").into_bytes()
}

pub(crate) fn reader() -> StreamReader {
    StreamReader::new(Framing::JsonLines, Lines::default())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    /// Set on the output of a sub-agent.
    parent_tool_use_id: Option<Value>,
    #[serde(borrow)]
    event: Option<&'a RawValue>,
    message: Value,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Ending {
    subtype: String,
    is_error: bool,
    result: Option<String>,
    errors: Option<Vec<String>>,
    stop_reason: Option<String>,
    usage: Option<anthropic::Counts>,
}

#[derive(Default)]
struct Lines {
    /// Once pieces have come, whole messages only repeat them.
    streams: bool,
    answered: bool,
    /// The CLI writes several messages when it uses tools.
    new_message: bool,
}

impl Lines {
    fn text(&mut self, reasoning: Option<&str>, answer: Option<&str>, emit: Emit) {
        emit(Chunk::Reasoning(reasoning.unwrap_or("")));
        if let Some(answer) = answer.filter(|answer| !answer.is_empty()) {
            if std::mem::take(&mut self.new_message) && self.answered {
                emit(Chunk::Answer("\n\n"));
            }
            self.answered = true;
            emit(Chunk::Answer(answer));
        }
    }
}

impl Decoder for Lines {
    fn event(&mut self, data: &str, emit: Emit) -> Result<Flow, Fault> {
        // Wrappers and hooks print lines of their own.
        if !data.starts_with('{') {
            return Ok(Flow::More);
        }
        let line: Line = parse(data)?;
        match (line.kind, line.event) {
            _ if line.parent_tool_use_id.is_some() => {}
            ("stream_event", Some(event)) => {
                let anthropic::Event { kind, delta, .. } = parse(event.get())?;
                self.streams = true;
                self.new_message |= kind == "message_start";
                self.text(delta.thinking.as_deref(), delta.text.as_deref(), emit);
            }
            ("assistant", _) if !self.streams && line.error.is_none() => {
                self.new_message = true;
                for block in line.message["content"].as_array().into_iter().flatten() {
                    self.text(block["thinking"].as_str(), block["text"].as_str(), emit);
                }
            }
            ("result", _) => {
                let Ending { subtype, is_error, result, errors, stop_reason, usage } = parse(data)?;
                if is_error {
                    let said = [errors.map(|errors| errors.join("; ")), result]
                        .into_iter()
                        .flatten()
                        .find(|words| !words.is_empty());
                    return Err(Fault::Reported { words: said.unwrap_or(subtype), transient: false });
                }
                self.text(None, result.as_deref().filter(|_| !self.answered), emit);
                emit(Chunk::Usage(usage.map(|counts| counts.after(Usage::default())).unwrap_or_default()));
                emit(Chunk::Stop(stop_reason.as_deref().map(anthropic::stop).unwrap_or_default()));
                return Ok(Flow::Done);
            }
            _ => {}
        }
        Ok(Flow::More)
    }

    fn finish(&mut self, _: Emit) {}
}
