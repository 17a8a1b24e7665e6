//! The stream decoders on their own, for tests and fuzzing.

use thinkdial::Dialect;

use super::{Chunk, claude_cli, find};
use crate::transcript::{Stop, ToolUse, Usage};

/// The names that [`decode_stream`] takes.
pub const DECODERS: [&str; 6] = [
    Dialect::ANTHROPIC_MESSAGES.as_str(),
    Dialect::GOOGLE_GENERATIVE_AI.as_str(),
    Dialect::OLLAMA.as_str(),
    Dialect::OPENAI_COMPLETIONS.as_str(),
    Dialect::OPENAI_RESPONSES.as_str(),
    claude_cli::NAME,
];

/// All that a stream said.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Decoded {
    /// The reasoning that came in fields of its own.
    pub reasoning: String,
    /// The answer, before the reply filter.
    pub answer: String,
    /// The tool calls.
    pub tools: Vec<ToolUse>,
    /// The JSON that its author would get back.
    pub native: Vec<String>,
    /// The last counts.
    pub usage: Usage,
    /// Why it ended.
    pub stop: Option<Stop>,
    /// What was wrong with it.
    pub fault: Option<String>,
}

/// Reads a stream that arrives in these pieces. Panics if `decoder` is not one of [`DECODERS`].
pub fn decode_stream<'a>(decoder: &str, pieces: impl IntoIterator<Item = &'a [u8]>) -> Decoded {
    let mut reader = match decoder {
        claude_cli::NAME => claude_cli::reader(),
        dialect => (find(dialect).expect("a known dialect").reader)(),
    };
    let mut decoded = Decoded::default();
    let mut emit = |chunk: Chunk| match chunk {
        Chunk::Reasoning(text) => decoded.reasoning += text,
        Chunk::Answer(text) => decoded.answer += text,
        Chunk::ToolCall(call) => decoded.tools.push(call),
        Chunk::Native(items) => decoded.native = items.iter().map(ToString::to_string).collect(),
        Chunk::Usage(usage) => decoded.usage = usage,
        Chunk::Stop(stop) => decoded.stop = Some(stop),
    };
    let read = pieces.into_iter().try_for_each(|piece| reader.push(piece, &mut emit));
    decoded.fault = read.and_then(|()| reader.finish(&mut emit)).err().map(|fault| fault.to_string());
    decoded
}
