//! A running `thinkdial serve`, and a client for it.

use std::{
    collections::VecDeque,
    fs::{self, File},
    io::{BufRead, BufReader},
    net::TcpStream,
    path::PathBuf,
    process::{Child, Stdio},
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::Cli;

/// How long a test waits for something that must come.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// The gateway of a home, on a free port. Dropping it kills the process.
pub struct Gateway {
    /// The process.
    pub child: Child,
    /// Its port on loopback.
    pub port: u16,
    /// The link that it printed.
    pub link: String,
    log: PathBuf,
}

impl Gateway {
    /// Starts it, and waits until it is ready.
    pub fn start(cli: &Cli) -> Gateway {
        let log = cli.home().join("gateway.log");
        let mut command = cli.command(["serve", "--port", "0", "--json"]);
        let mut child = command.stdout(Stdio::piped()).stderr(File::create(&log).unwrap()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let ready: Value = serde_json::from_str(&line).unwrap_or_else(|_| panic!("{:?}", fs::read_to_string(&log)));
        Gateway {
            child,
            port: ready["port"].as_u64().unwrap() as u16,
            link: ready["url"].as_str().unwrap().into(),
            log,
        }
    }

    /// The token in its link, as it is written there.
    pub fn token(&self) -> &str {
        self.link.split_once("#token=").expect("a token in the link").1
    }

    /// What it has logged.
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// A plain TCP connection to it.
    pub fn dial(&self) -> TcpStream {
        let socket = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).and(socket.set_nodelay(true)).unwrap();
        socket
    }

    /// A client that has had the challenge, and has not yet connected.
    pub fn stranger(&self) -> Client {
        let (socket, _) = tungstenite::client(format!("ws://127.0.0.1:{}", self.port), self.dial()).unwrap();
        let mut client = Client { socket, hello: Value::Null, events: VecDeque::new() };
        assert_eq!(client.receive()["event"], "connect.challenge");
        client
    }

    /// A client that has connected with this token, asking for these scopes.
    pub fn connect(&self, token: &str, scopes: &[&str]) -> Client {
        let mut client = self.stranger();
        client.hello = client.call("connect", connect_params(token, scopes));
        client
    }

    /// A client with the link's token and one scope, such as `write`.
    pub fn client(&self, scope: &str) -> Client {
        self.connect(self.token(), &[&format!("operator.{scope}")])
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The parameters of `connect`.
pub fn connect_params(token: &str, scopes: &[&str]) -> Value {
    let client = json!({"id": "test", "version": "1", "platform": "linux", "mode": "test"});
    json!({"minProtocol": 4, "maxProtocol": 4, "client": client, "role": "operator", "scopes": scopes, "auth": {"token": token}})
}

/// A request's frame.
pub fn request(method: &str, params: Value) -> Message {
    Message::text(json!({"type": "req", "id": "1", "method": method, "params": params}).to_string())
}

/// One WebSocket to a gateway.
pub struct Client {
    /// The socket, for frames that are not requests.
    pub socket: WebSocket<TcpStream>,
    /// The answer to its `connect`.
    pub hello: Value,
    /// The frames of the events that have come and have not been asked for.
    pub events: VecDeque<Value>,
}

impl Client {
    /// The next frame.
    #[track_caller]
    pub fn receive(&mut self) -> Value {
        match self.socket.read().unwrap() {
            Message::Text(text) => serde_json::from_str(&text).unwrap(),
            other => panic!("{other:?}"),
        }
    }

    /// The next response's payload, or its error. Events that come first are kept.
    #[track_caller]
    pub fn response(&mut self) -> Result<Value, Value> {
        loop {
            let mut frame = self.receive();
            match frame["ok"].as_bool() {
                Some(true) => return Ok(frame["payload"].take()),
                Some(false) => return Err(frame["error"].take()),
                None => self.events.push_back(frame),
            }
        }
    }

    /// Calls a method.
    #[track_caller]
    pub fn try_call(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.socket.send(request(method, params)).unwrap();
        self.response()
    }

    /// Calls a method that has to succeed.
    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.try_call(method, params).unwrap()
    }

    /// The payloads of the next events, up to the first for which `is_last` holds. Each gains its name as `event`.
    #[track_caller]
    pub fn events_until(&mut self, is_last: impl Fn(&Value) -> bool) -> Vec<Value> {
        // Ticks keep the socket from timing out.
        let (mut payloads, started) = (Vec::new(), Instant::now());
        while !payloads.last().is_some_and(&is_last) {
            assert!(started.elapsed() < PATIENCE, "the event did not come: {payloads:?}");
            let mut frame = self.events.pop_front().unwrap_or_else(|| self.receive());
            frame["payload"]["event"] = frame["event"].take();
            payloads.push(frame["payload"].take());
        }
        payloads
    }

    /// The next event whose payload has this field with this value. Those before it are dropped.
    #[track_caller]
    pub fn event_with(&mut self, field: &str, value: &str) -> Value {
        self.events_until(|payload| payload[field] == value).pop().unwrap()
    }

    /// Reads on until the gateway ends the connection, and returns the close code if it gave one.
    pub fn closed(&mut self) -> Option<u16> {
        let started = Instant::now();
        loop {
            let frame = self.socket.read();
            assert!(started.elapsed() < PATIENCE, "the connection stays open");
            match frame {
                Ok(Message::Close(frame)) => return frame.map(|frame| frame.code.into()),
                Ok(_) => {}
                Err(_) => return None,
            }
        }
    }
}
