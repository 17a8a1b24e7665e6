//! A load generator for the built gateway, on loopback. It prints rows of name, figure and target.
//!
//! Run `cargo build --release --workspace`, then `cargo bench --workspace --bench gateway`. Memory is read from `/proc`.

use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt, future::join_all};
use serde_json::{Value, json};
use thinkdial::{
    Level,
    session::{Change, SessionPatch},
};
use thinkdial_tests::{
    Cli,
    gateway::{Gateway, connect_params, request},
    stand_in::{Reply, StandIn},
};
use tokio::{net::TcpStream, runtime::Builder};
use tokio_tungstenite::{WebSocketStream, client_async_with_config, tungstenite::protocol::WebSocketConfig};

type Socket = WebSocketStream<TcpStream>;

fn main() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let files = getrlimit(Resource::Nofile);
        setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).unwrap();
    }
    Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        crowd().await;
        policy_calls().await;
    });
    listing();
}

fn row(name: &str, figure: String, target: &str) {
    println!("{name:<72}{figure:>16}  {target}");
}

async fn connect(gateway: &Gateway) -> Socket {
    let stream = TcpStream::connect(("127.0.0.1", gateway.port)).await.unwrap();
    stream.set_nodelay(true).unwrap();
    let config = WebSocketConfig::default().read_buffer_size(16 << 10);
    let (mut socket, _) = client_async_with_config("ws://127.0.0.1", stream, Some(config)).await.unwrap();
    socket.send(request("connect", connect_params(gateway.token(), &["operator.write"]))).await.unwrap();
    while !next(&mut socket).await.contains("hello-ok") {}
    socket
}

async fn next(socket: &mut Socket) -> tokio_tungstenite::tungstenite::Utf8Bytes {
    let frame = socket.next().await.expect("the gateway keeps the connection").unwrap();
    frame.into_text().unwrap()
}

/// Every connection hears every run. Each reply is 2 kB, in 500 chunks over 10 s.
async fn crowd() {
    const CONNECTIONS: usize = 1000;
    const RUNS: usize = 100;
    let server = StandIn::start();
    server.always((0..500).fold(Reply::new(), |reply, _| reply.answer("word").pause(Duration::from_millis(20))));
    let defaults = json!({"model": "completions/plain"});
    let cli = Cli::with_config(json!({"models": {"providers": server.providers()}, "agents": {"defaults": defaults}}));
    let gateway = Gateway::start(&cli);
    let mut sockets = join_all((0..CONNECTIONS).map(|_| connect(&gateway))).await;

    let started = Instant::now();
    for (number, socket) in sockets[..RUNS].iter_mut().enumerate() {
        let key = number.to_string();
        let params = json!({"sessionKey": key, "message": "Go on.", "idempotencyKey": key});
        socket.send(request("chat.send", params)).await.unwrap();
    }
    let listen = |mut socket: Socket| async move {
        let (mut deltas, mut finals) = (0, 0);
        while finals < RUNS {
            let frame = next(&mut socket).await;
            let state = frame.split_once(r#""state":""#).map_or("", |(_, rest)| rest);
            assert!(!state.starts_with("error"), "{frame}");
            deltas += usize::from(state.starts_with("delta"));
            finals += usize::from(state.starts_with("final"));
        }
        (deltas, socket)
    };
    let heard = join_all(sockets.into_iter().map(listen).map(tokio::spawn)).await;
    let seconds = started.elapsed().as_secs_f64();
    let deltas: usize = heard.iter().map(|heard| heard.as_ref().unwrap().0).sum();

    let status = std::fs::read_to_string(format!("/proc/{}/status", gateway.child.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
    let megabytes = peak.map(|kibibytes: f64| kibibytes * 1024.0 / 1e6).unwrap();
    row(
        "peak memory, 1,000 connections that all hear 100 streaming runs",
        format!("{megabytes:.0} MB"),
        "under 100 MB",
    );
    row("  until all have heard every 10 s reply end", format!("{seconds:.1} s"), "");
    row("  updates that each hears of each run", (deltas / CONNECTIONS / RUNS).to_string(), "");
}

async fn policy_calls() {
    const CALLS: usize = 128_000;
    let cli = Cli::new();
    let gateway = Gateway::start(&cli);
    let call = request("thinking.policy", json!({"provider": "anthropic", "model": "claude-opus-4-7"}));
    for (name, connections, in_flight) in [
        ("thinking.policy, 1 connection, a call at a time", 1, 1),
        ("thinking.policy, 32 connections, a call at a time", 32, 1),
        ("thinking.policy, 1 connection, 32 calls at a time", 1, 32),
    ] {
        let sockets = join_all((0..connections).map(|_| connect(&gateway))).await;
        let ask = async |mut socket: Socket| {
            for _ in 0..CALLS / connections / in_flight {
                for _ in 0..in_flight {
                    socket.feed(call.clone()).await.unwrap();
                }
                socket.flush().await.unwrap();
                for _ in 0..in_flight {
                    let mut frame = next(&mut socket).await;
                    while frame.starts_with(r#"{"type":"event""#) {
                        frame = next(&mut socket).await;
                    }
                    assert!(frame.contains("defaultLevel"), "{frame}");
                }
            }
        };
        let started = Instant::now();
        join_all(sockets.into_iter().map(ask)).await;
        row(name, format!("{:.0}/s", CALLS as f64 / started.elapsed().as_secs_f64()), "20,000/s");
    }
}

/// A home with this many sessions. They go in as one transaction, since a patch each would take minutes.
fn home_with(sessions: usize) -> Cli {
    let cli = Cli::with_config(json!({"agents": {"defaults": {"model": "anthropic/claude-opus-4-7"}}}));
    cli.rpc(&[]).call("sessions.patch", json!({"key": "main", "thinkingLevel": "high"}));
    let mut database = rusqlite::Connection::open(cli.home().join("sessions.db")).unwrap();
    let filling = database.transaction().unwrap();
    let patch = SessionPatch { thinking_level: Change::Set(Level::High), ..SessionPatch::default() };
    for revision in 2..=sessions as i64 {
        let session = patch.apply(&format!("agent:main:web:direct:{revision}"), None);
        let values = (&session.key, session.agent(), revision, session.encode());
        filling.execute("INSERT INTO sessions VALUES (?, ?, ?, 0, ?)", values).unwrap();
    }
    filling.commit().unwrap();
    cli
}

fn listing() {
    const SIZES: [usize; 2] = [100, 100_000];
    let homes = SIZES.map(home_with);
    let gateways = homes.each_ref().map(Gateway::start);
    let mut clients = gateways.each_ref().map(|gateway| gateway.client("read"));
    let mut times = [Vec::new(), Vec::new()];
    // In turns, so that both meet the same noise.
    for which in (0..1000).map(|round| round % 2) {
        let (socket, started) = (&mut clients[which].socket, Instant::now());
        socket.send(request("sessions.list", json!({"limit": 100}))).unwrap();
        let frame = socket.read().unwrap();
        times[which].push(started.elapsed());
        let response: Value = serde_json::from_str(frame.to_text().unwrap()).unwrap();
        assert!(response["payload"]["count"] == 100 && response["payload"]["totalCount"] == SIZES[which]);
    }
    let [few, many] = times.map(|mut times| {
        times.sort_unstable();
        times[times.len() / 2].as_secs_f64() * 1e3
    });
    row("sessions.list, 100 rows of 100 sessions (median)", format!("{few:.2} ms"), "");
    row("sessions.list, 100 rows of 100,000 sessions (median)", format!("{many:.2} ms"), "");
    row("  the second over the first", format!("{:.2}", many / few), "at most 2");
}
