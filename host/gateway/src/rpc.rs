//! JSON-RPC 2.0, one message a line: the method table for a program in any language.

use std::{
    borrow::Cow,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
};

use parking_lot::Mutex;
use serde::{Deserialize, Deserializer};
use serde_json::{error::Category, json, value::RawValue};
use thinkdial::{Host, config::Scope, limits};

use crate::{
    event::{Event, Outlet},
    methods::{Caller, Fault, Method, Request},
    service::{Service, executor},
};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const SERVER_ERROR: i32 = -32000;

/// As much as a pipe holds.
const BUFFER: usize = 1 << 16;

/// Answers the requests on `input`, in order, until it ends and so have the runs that it started.
///
/// A bad line gets an error and the next is served. From the first run on, events go out as notifications.
pub fn serve_rpc(host: &Host, input: impl Read, output: impl Write + Send) -> io::Result<()> {
    let (sender, events) = mpsc::channel();
    let outlet = Arc::new(Notifications { sender, is_heard: AtomicBool::new(false) });
    let service = Service::new(host.clone(), outlet.clone());
    let (mut input, mut line) = (BufReader::with_capacity(BUFFER, input), Vec::new());
    let output = Mutex::new(BufWriter::with_capacity(BUFFER, output));
    let mut serve_line = || serve_line(&service, &mut input, &mut line, &output);

    // Until there is a run, there is no thread to start or to wait for.
    while !outlet.is_heard.load(Ordering::Relaxed) {
        if !serve_line()? {
            return Ok(());
        }
    }
    thread::scope(|scope| {
        let notifying = scope.spawn(|| notify(events, &output).inspect_err(|_| service.runs.close()));
        let served = std::iter::repeat_with(serve_line).find(|served| !matches!(served, Ok(true))).transpose();
        executor().block_on(service.runs.ended());
        outlet.sender.send(None).ok();
        served.and(notifying.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Hands events to the thread that writes them. `None` ends it.
struct Notifications {
    sender: mpsc::Sender<Option<Event>>,
    /// Set by the first run's first event. A program that starts no run gets only responses.
    is_heard: AtomicBool,
}

impl Outlet for Notifications {
    fn publish(&self, event: Event) {
        self.is_heard.store(true, Ordering::Relaxed);
        if event.audience.includes(Some(Scope::Admin)) {
            // If the writer has failed, the runs are being stopped.
            self.sender.send(Some(event)).ok();
        }
    }

    fn listeners(&self) -> usize {
        self.is_heard.load(Ordering::Relaxed).into()
    }
}

fn notify(events: mpsc::Receiver<Option<Event>>, output: &Mutex<impl Write>) -> io::Result<()> {
    events.into_iter().map_while(|event| event).try_for_each(|Event { name, payload, .. }| {
        let mut output = output.lock();
        writeln!(output, r#"{{"jsonrpc":"2.0","method":"{name}","params":{payload}}}"#)?;
        output.flush()
    })
}

/// Reads and answers one line. `false` at the end of the input.
fn serve_line(
    service: &Arc<Service>,
    input: &mut BufReader<impl Read>,
    line: &mut Vec<u8>,
    output: &Mutex<impl Write>,
) -> io::Result<bool> {
    // Answers to requests that came together leave together, and none waits for a request that has not come.
    if !input.buffer().contains(&b'\n') {
        output.lock().flush()?;
    }
    line.clear();
    if limits::REQUEST.bound(input.by_ref()).read_until(b'\n', line)? == 0 {
        return Ok(false);
    }
    // Held while the method runs, so that the answer to `chat.send` is ahead of its run's events.
    let mut output = output.lock();
    match limits::REQUEST.check(line.strip_suffix(b"\n").unwrap_or(line).len()) {
        Ok(()) => answer_line(service, line, &mut *output)?,
        Err(too_large) => {
            Response::refusal(INVALID_REQUEST, too_large.to_string()).write_line(&mut *output)?;
            output.flush()?;
            drop(output);
            *line = Vec::new();
            input.skip_until(b'\n')?;
        }
    }
    Ok(true)
}

fn answer_line(service: &Arc<Service>, line: &[u8], output: &mut impl Write) -> io::Result<()> {
    let line = match str::from_utf8(line) {
        Ok(line) => line.trim_start_matches('\u{feff}').trim_ascii(),
        Err(error) => return Response::refusal(PARSE_ERROR, format!("send UTF-8: {error}")).write_line(output),
    };
    if line.is_empty() {
        return Ok(());
    }
    let batch = line.starts_with('[').then(|| serde_json::from_str::<Vec<&RawValue>>(line).ok()).flatten();
    let Some(batch) = batch.filter(|batch| !batch.is_empty()) else {
        return answer(service, line).map_or(Ok(()), |response| response.write_line(output));
    };
    let mut opening = "[";
    for response in batch.iter().filter_map(|message| answer(service, message.get())) {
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
fn answer<'a>(service: &Arc<Service>, text: &'a str) -> Option<Response<'a>> {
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
    let request = Request { service, caller: Caller::Owner, params: params.map_or("{}", RawValue::get) };
    let outcome = Method::named(&method).and_then(|method| method.answer(&request));
    let outcome = outcome.map_err(|fault| (code_of(&fault), fault.to_string()));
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
