//! JSON-RPC 2.0, one message a line: the method table for a program in any language.

use std::{
    borrow::Cow,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
};

use serde::{Deserialize, Deserializer};
use serde_json::{error::Category, json, value::RawValue};
use thinkdial::{Host, limits};

use crate::methods::{Caller, Fault, Request};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const SERVER_ERROR: i32 = -32000;

/// As much as a pipe holds.
const BUFFER: usize = 1 << 16;

/// Answers the requests on `input`, in order, until it ends. A bad line gets an error and the next is served.
pub fn serve_rpc(host: &Host, input: impl Read, output: impl Write) -> io::Result<()> {
    let (mut input, mut output) = (BufReader::with_capacity(BUFFER, input), BufWriter::with_capacity(BUFFER, output));
    let mut line = Vec::new();
    loop {
        // Answers to requests that came together leave together, and none waits for a request that has not come.
        if !input.buffer().contains(&b'\n') {
            output.flush()?;
        }
        line.clear();
        if input.by_ref().take(limits::REQUEST.bytes as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return output.flush();
        }
        match limits::REQUEST.check(line.strip_suffix(b"\n").unwrap_or(&line).len()) {
            Ok(()) => answer_line(host, &line, &mut output)?,
            Err(too_large) => {
                Response::refusal(INVALID_REQUEST, too_large.to_string()).write_line(&mut output)?;
                output.flush()?;
                line = Vec::new();
                input.skip_until(b'\n')?;
            }
        }
    }
}

fn answer_line(host: &Host, line: &[u8], output: &mut impl Write) -> io::Result<()> {
    let line = match str::from_utf8(line) {
        Ok(line) => line.trim_start_matches('\u{feff}').trim_ascii(),
        Err(error) => return Response::refusal(PARSE_ERROR, format!("send UTF-8: {error}")).write_line(output),
    };
    if line.is_empty() {
        return Ok(());
    }
    let batch = line.starts_with('[').then(|| serde_json::from_str::<Vec<&RawValue>>(line).ok()).flatten();
    let Some(batch) = batch.filter(|batch| !batch.is_empty()) else {
        return answer(host, line).map_or(Ok(()), |response| response.write_line(output));
    };
    let mut opening = "[";
    for response in batch.iter().filter_map(|message| answer(host, message.get())) {
        output.write_all(std::mem::replace(&mut opening, ",").as_bytes())?;
        response.write(output)?;
    }
    if opening == "[" { Ok(()) } else { output.write_all(b"]\n") }
}

#[derive(Deserialize)]
#[serde(expecting = "a JSON-RPC request object")]
struct Message<'a> {
    /// Absent in a notification. `null` is an id.
    #[serde(borrow, default, deserialize_with = "present")]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    method: Option<&'a RawValue>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    <&RawValue>::deserialize(deserializer).map(Some)
}

/// The response to one message, unless it is a notification.
fn answer<'a>(host: &Host, text: &'a str) -> Option<Response<'a>> {
    let Message { id, method, params } = match serde_json::from_str(text) {
        Ok(message) => message,
        Err(error) => {
            let code = if error.classify() == Category::Data { INVALID_REQUEST } else { PARSE_ERROR };
            return Some(Response::refusal(code, format!("{error}; send one JSON-RPC request a line")));
        }
    };
    let Some(method) = method.and_then(|method| serde_json::from_str::<Cow<'_, str>>(method.get()).ok()) else {
        let outcome = Err((INVALID_REQUEST, "the request has no method; name one as a string".into()));
        return Some(Response { id: id.unwrap_or(RawValue::NULL), outcome });
    };
    let request = Request { host, caller: Caller::Owner, params: params.map_or("{}", RawValue::get) };
    let outcome = request.answer(&method).map_err(|fault| (code_of(&fault), fault.to_string()));
    Some(Response { id: id?, outcome })
}

fn code_of(fault: &Fault) -> i32 {
    match fault {
        Fault::UnknownMethod(_) => METHOD_NOT_FOUND,
        Fault::Invalid(_) => INVALID_PARAMS,
        Fault::MissingScope(_) | Fault::Unavailable(_) => SERVER_ERROR,
    }
}

struct Response<'a> {
    id: &'a RawValue,
    /// The result as JSON text, or a code and a message.
    outcome: Result<String, (i32, String)>,
}

impl Response<'_> {
    /// The answer to a line whose id could not be read.
    fn refusal(code: i32, message: String) -> Self {
        Response { id: RawValue::NULL, outcome: Err((code, message)) }
    }

    fn write(&self, output: &mut impl Write) -> io::Result<()> {
        let id = self.id.get();
        match &self.outcome {
            Ok(result) => write!(output, r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#),
            Err((code, message)) => {
                write!(output, r#"{{"jsonrpc":"2.0","id":{id},"error":{}}}"#, json!({"code": code, "message": message}))
            }
        }
    }

    fn write_line(&self, output: &mut impl Write) -> io::Result<()> {
        self.write(output).and_then(|()| output.write_all(b"\n"))
    }
}
