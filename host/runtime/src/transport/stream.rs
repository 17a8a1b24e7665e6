//! Cuts a stream's bytes into events for a dialect's decoder, within the size limits.

use serde_json::Value;
use thinkdial::limits::{self, TooLarge};

use super::{Chunk, Decoder, Emit, Flow};

/// A stream spends some hundred bytes on each token, so this is far above [`limits::MESSAGE`].
const STREAM_BYTES: usize = 512 << 20;
/// How much is kept of a response that turns out not to be a stream.
const STRAY_BYTES: usize = 16 << 10;

/// What can be wrong with a stream.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    /// The provider reported an error.
    #[error("{words}")]
    Reported {
        /// The provider's message.
        words: String,
        /// Whether it says that it is only busy.
        transient: bool,
    },
    /// It is not what the dialect prescribes.
    #[error("the reply is malformed ({0}); check the provider's `baseUrl` and `api`")]
    Malformed(&'static str),
    /// It ended without saying why.
    #[error("the reply ended early; send the message again")]
    EndedEarly,
    /// It is past a limit.
    #[error("the reply is too long: {0}")]
    TooLarge(#[from] TooLarge),
}

impl Fault {
    /// The fault that an event with an error in it reports.
    pub(super) fn reported(event: &str) -> Fault {
        let value: Value = serde_json::from_str(event).unwrap_or_default();
        let error = value.pointer("/response/error").or(value.get("error")).unwrap_or(&value);
        let transient = [&error["type"], &error["code"]].into_iter().any(|kind| match kind {
            Value::String(kind) => ["overloaded_error", "api_error", "timeout_error", "server_error", "rate_limit"]
                .iter()
                .any(|busy| kind.starts_with(busy)),
            _ => matches!(kind.as_u64(), Some(429 | 500..=599)),
        });
        Fault::Reported { words: words(error).unwrap_or_else(|| format!("the provider reported {error}")), transient }
    }
}

/// The message in an error response, in any of the shapes that providers give it.
pub(crate) fn complaint(body: &str) -> Option<String> {
    words(&serde_json::from_str(body).ok()?)
}

fn words(error: &Value) -> Option<String> {
    match error {
        Value::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
        Value::Array(errors) => errors.iter().find_map(words),
        _ => {
            let said = ["message", "error", "detail"].iter().find_map(|field| words(error.get(field)?))?;
            // A router's own message says little; that of the provider behind it is attached.
            Some(match error.pointer("/metadata/raw").and_then(Value::as_str) {
                Some(inner) => format!("{said}: {}", complaint(inner).as_deref().unwrap_or(inner)),
                None => said,
            })
        }
    }
}

/// How a stream marks off its events.
#[derive(Clone, Copy)]
pub(super) enum Framing {
    ServerSentEvents,
    JsonLines,
}

/// Reads one stream. However its bytes are cut, the chunks are the same.
pub(crate) struct StreamReader {
    framing: Framing,
    decoder: Box<dyn Decoder>,
    flow: Flow,
    /// The start of a line whose end has not arrived.
    partial: Vec<u8>,
    after_carriage_return: bool,
    /// The `data` of the server-sent event being read.
    data: String,
    /// What came in place of a first event.
    stray: Option<String>,
    stream_bytes: usize,
    tally: Tally,
}

#[derive(Default)]
struct Tally {
    text_bytes: usize,
    stopped: bool,
}

impl Tally {
    fn pass(&mut self, chunk: Chunk, emit: Emit) {
        match chunk {
            Chunk::Answer("") | Chunk::Reasoning("") => return,
            Chunk::Answer(text) | Chunk::Reasoning(text) => self.text_bytes += text.len(),
            Chunk::Stop(_) => self.stopped = true,
            _ => {}
        }
        emit(chunk);
    }
}

impl StreamReader {
    pub(super) fn new(framing: Framing, decoder: impl Decoder + 'static) -> StreamReader {
        StreamReader {
            framing,
            decoder: Box::new(decoder),
            flow: Flow::More,
            partial: Vec::new(),
            after_carriage_return: false,
            data: String::new(),
            stray: Some(String::new()),
            stream_bytes: 0,
            tally: Tally::default(),
        }
    }

    /// Whether the stream has said its last word, so that there is no need to wait for it to close.
    pub(crate) fn is_done(&self) -> bool {
        self.flow == Flow::Done
    }

    /// Reads the next bytes.
    pub(crate) fn push(&mut self, mut bytes: &[u8], emit: Emit) -> Result<(), Fault> {
        self.stream_bytes += bytes.len();
        if self.stream_bytes > STREAM_BYTES {
            return Err(TooLarge(limits::MESSAGE).into());
        }
        while !bytes.is_empty() && !self.is_done() {
            if std::mem::take(&mut self.after_carriage_return) && bytes[0] == b'\n' {
                bytes = &bytes[1..];
            }
            let end = memchr::memchr2(b'\n', b'\r', bytes);
            limits::MESSAGE.check(self.data.len() + self.partial.len() + end.unwrap_or(bytes.len()))?;
            let Some(end) = end else {
                self.partial.extend_from_slice(bytes);
                break;
            };
            self.end_line(&bytes[..end], emit)?;
            self.after_carriage_return = bytes[end] == b'\r';
            bytes = &bytes[end + 1..];
        }
        Ok(())
    }

    /// Ends the stream.
    pub(crate) fn finish(&mut self, emit: Emit) -> Result<(), Fault> {
        if !self.is_done() {
            // Some servers leave out the last line break. If what is left is no event, the stream was cut.
            let unterminated = self.end_line(b"", emit).and_then(|()| self.end_line(b"", emit));
            unterminated
                .map_err(|fault| if matches!(fault, Fault::Malformed(_)) { Fault::EndedEarly } else { fault })?;
        }
        self.decoder.finish(&mut |chunk| self.tally.pass(chunk, emit));
        match self.stray.as_deref().filter(|stray| !stray.is_empty()) {
            Some(stray) if complaint(stray).is_some() => Err(Fault::reported(stray)),
            Some(_) => Err(Fault::Malformed("it is not an event stream")),
            None if self.tally.stopped => Ok(()),
            None => Err(Fault::EndedEarly),
        }
    }

    fn end_line(&mut self, ending: &[u8], emit: Emit) -> Result<(), Fault> {
        if self.partial.is_empty() {
            return self.line(ending, emit);
        }
        let mut line = std::mem::take(&mut self.partial);
        line.extend_from_slice(ending);
        self.line(&line, emit)
    }

    fn line(&mut self, line: &[u8], emit: Emit) -> Result<(), Fault> {
        let line = str::from_utf8(line).map_err(|_| Fault::Malformed("it is not UTF-8"))?;
        let line = line.trim_start_matches('\u{feff}');
        match (self.framing, line.split_once(':')) {
            (Framing::JsonLines, _) => return self.event(line, emit),
            _ if line.is_empty() => {
                let mut data = std::mem::take(&mut self.data);
                self.event(&data, emit)?;
                data.clear();
                self.data = data;
            }
            (_, Some(("data", value))) => self.data.extend([value, "\n"]),
            (_, Some(("" | "event" | "id" | "retry", _))) => {}
            _ => self.stray.iter_mut().filter(|stray| stray.len() < STRAY_BYTES).for_each(|stray| stray.push_str(line)),
        }
        Ok(())
    }

    fn event(&mut self, data: &str, emit: Emit) -> Result<(), Fault> {
        let data = data.trim();
        if !data.is_empty() {
            self.stray = None;
            self.flow = self.decoder.event(data, &mut |chunk| self.tally.pass(chunk, emit))?;
        }
        Ok(limits::MESSAGE.check(self.tally.text_bytes)?)
    }
}
