//! The loopback server: plain threads and HTTP/1.1, so that it serves synchronous and asynchronous tests alike.

use std::{
    collections::{BTreeMap, VecDeque},
    io::{self, BufRead, BufReader, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
    time::Instant,
};

use serde_json::{Value, json};

use super::{
    reply::{End, Reply, Step},
    wire::{self, Speaker, Why},
};

/// The API key in [`StandIn::providers`].
pub const KEY: &str = "sk-stand-in-secret";

/// The ids in [`StandIn::providers`], each with the dialect that it speaks.
pub const PROVIDERS: [(&str, &str); 5] = [
    ("completions", "openai-completions"),
    ("responses", "openai-responses"),
    ("messages", "anthropic-messages"),
    ("gemini", "google-generative-ai"),
    ("local", "ollama"),
];

/// A provider on loopback. It speaks the dialect that a request's path asks for, and stops when it is dropped.
pub struct StandIn {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    next: VecDeque<Reply>,
    usual: Option<Reply>,
    pages: BTreeMap<String, Reply>,
    received: Vec<Received>,
    connections: usize,
}

/// A request, as it arrived.
#[derive(Clone, Debug)]
pub struct Received {
    /// The path, with its query.
    pub path: String,
    /// The headers, by their names in lower case.
    pub headers: BTreeMap<String, String>,
    /// The body.
    pub text: String,
    /// When its first line arrived.
    pub at: Instant,
}

impl Received {
    /// The body as JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).expect("a JSON body")
    }
}

impl StandIn {
    /// Listens on a free port.
    pub fn start() -> StandIn {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = StandIn { address: listener.local_addr().unwrap(), state: Arc::default() };
        let state = Arc::downgrade(&server.state);
        thread::spawn(move || {
            while let (Ok((socket, _)), Some(state)) = (listener.accept(), state.upgrade()) {
                thread::spawn(move || serve(&socket, &state));
            }
        });
        server
    }

    /// Its address, with no path.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// A `models.providers` section with [`PROVIDERS`]. Each has the models `thinker`, which reasons, and `plain`.
    pub fn providers(&self) -> Value {
        let provider = |(id, api): (&str, &str)| {
            let base_url = self.url() + if api.starts_with("openai") { "/v1" } else { "" };
            let mut models =
                json!([{"id": "thinker", "reasoning": true, "maxTokens": 32000}, {"id": "plain", "reasoning": false}]);
            if api.starts_with("openai") {
                models[0]["compat"] = json!({"supportsReasoningEffort": true});
            }
            (id.to_owned(), json!({"api": api, "baseUrl": base_url, "apiKey": KEY, "models": models}))
        };
        Value::Object(PROVIDERS.into_iter().map(provider).collect())
    }

    /// Queues the reply to one model call.
    pub fn then(&self, reply: Reply) -> &Self {
        self.state.lock().unwrap().next.push_back(reply);
        self
    }

    /// Sets the reply to the model calls for which none is queued.
    pub fn always(&self, reply: Reply) -> &Self {
        self.state.lock().unwrap().usual = Some(reply);
        self
    }

    /// Sets the response at a path that is not a model call, such as `/api/show`. Other paths are not found.
    pub fn page(&self, path: &str, reply: Reply) -> &Self {
        self.state.lock().unwrap().pages.insert(path.into(), reply);
        self
    }

    /// The model calls so far.
    pub fn requests(&self) -> Vec<Received> {
        self.received(|path| wire::speaker(path).is_some())
    }

    /// The requests so far for one path.
    pub fn requests_to(&self, path: &str) -> Vec<Received> {
        self.received(|other| other == path)
    }

    /// The latest model call.
    pub fn last(&self) -> Received {
        let state = self.state.lock().unwrap();
        state.received.iter().rfind(|request| wire::speaker(&request.path).is_some()).expect("a model call").clone()
    }

    /// How many connections have been opened to it.
    pub fn connections(&self) -> usize {
        self.state.lock().unwrap().connections
    }

    fn received(&self, wanted: impl Fn(&str) -> bool) -> Vec<Received> {
        self.state.lock().unwrap().received.iter().filter(|request| wanted(&request.path)).cloned().collect()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        // With its state gone, the listener stops at the next connection.
        self.state = Arc::default();
        TcpStream::connect(self.address).ok();
    }
}

fn serve(socket: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    state.lock().unwrap().connections += 1;
    socket.set_nodelay(true)?;
    let mut reader = BufReader::new(socket);
    while let Some(request) = read_request(&mut reader)? {
        let speaker = wire::speaker(&request.path);
        let reply = {
            let mut state = state.lock().unwrap();
            let reply = match speaker {
                Some(_) => state.next.pop_front().or_else(|| state.usual.clone()),
                None => state.pages.get(&request.path).cloned(),
            };
            state.received.push(request);
            reply.unwrap_or_else(|| Reply::status(404, json!({"error": "the stand-in has no reply for this request"})))
        };
        respond(socket, reply, speaker)?;
    }
    Ok(())
}

fn read_request(reader: &mut impl BufRead) -> io::Result<Option<Received>> {
    let mut lines = reader.lines();
    let Some(start) = lines.next().transpose()? else { return Ok(None) };
    let at = Instant::now();
    let mut headers = BTreeMap::new();
    while let Some((name, value)) = lines.next().transpose()?.unwrap_or_default().split_once(':') {
        headers.insert(name.to_lowercase(), value.trim().to_owned());
    }
    let mut text = String::new();
    reader.take(headers.get("content-length").map_or(0, |length| length.parse().unwrap())).read_to_string(&mut text)?;
    Ok(Some(Received { path: start.split(' ').nth(1).unwrap_or_default().into(), headers, text, at }))
}

fn respond(mut socket: &TcpStream, reply: Reply, speaker: Option<Box<dyn Speaker>>) -> io::Result<()> {
    let headers: String = reply.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    if let Some((status, body)) = reply.plain {
        let response = format!("HTTP/1.1 {status} \r\n{headers}content-length: {}\r\n\r\n{body}", body.len());
        return socket.write_all(response.as_bytes());
    }
    let mut speaker = speaker.expect("a stream is a reply to a model call");
    // Written whole between pauses, so that a benchmark times the client and not this encoding.
    let mut unsent = format!("HTTP/1.1 200 OK\r\n{headers}transfer-encoding: chunked\r\n\r\n").into_bytes();
    if !matches!(reply.steps.first(), Some(Step::Raw(_))) {
        chunk(&mut unsent, speaker.open());
    }
    let mut why = Why::Finished;
    for (number, step) in reply.steps.iter().enumerate() {
        match step {
            Step::Reasoning(text) => chunk(&mut unsent, speaker.reasoning(text)),
            Step::Answer(text) => chunk(&mut unsent, speaker.answer(text)),
            Step::Tool(name, arguments) => {
                why = Why::Tools;
                chunk(&mut unsent, speaker.tool(&format!("tool_{number}"), name, arguments));
            }
            Step::Raw(bytes) => chunk(&mut unsent, bytes),
            Step::Pause(time) => socket.write_all(&std::mem::take(&mut unsent)).map(|()| thread::sleep(*time))?,
            Step::Wait(gate) => socket.write_all(&std::mem::take(&mut unsent)).map(|()| gate.pass())?,
        }
    }
    match reply.end {
        End::Finished => chunk(&mut unsent, speaker.close(why)),
        End::Length => chunk(&mut unsent, speaker.close(Why::Length)),
        End::Silent => {}
        End::Cut => return socket.write_all(&unsent).and_then(|()| socket.shutdown(Shutdown::Both)),
        End::Stall => return socket.write_all(&unsent),
    }
    unsent.extend(b"0\r\n\r\n");
    socket.write_all(&unsent)
}

fn chunk(stream: &mut Vec<u8>, bytes: impl AsRef<[u8]>) {
    let bytes = bytes.as_ref();
    if !bytes.is_empty() {
        stream.extend([format!("{:x}\r\n", bytes.len()).as_bytes(), bytes, b"\r\n"].concat());
    }
}
