//! A load generator for the built gateway, on loopback. Memory is read from `/proc`.

use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt, future::join_all};
use serde_json::{Value, json};
use thinkdial_tests::{
    Cli,
    gateway::{Gateway, connect_params, request},
    stand_in::{Reply, StandIn},
};
use tokio::{net::TcpStream, runtime::Builder};
use tokio_tungstenite::{WebSocketStream, client_async_with_config, tungstenite::protocol::WebSocketConfig};

use crate::{
    Peers,
    measure::{Nanos, median, megabytes},
    report::{Target, compare, figure, limit},
    turn::with_sessions,
};

type Socket = WebSocketStream<TcpStream>;

pub(crate) fn run(_: &Peers) {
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

    let megabytes = megabytes(&gateway.child, "VmHWM").unwrap();
    let workload = "1,000 connections that all hear 100 streaming runs, peak memory";
    limit(workload, format!("{megabytes:.0} MB"), "under 100 MB", megabytes < 100.0);
    figure("the same, until all have heard every 10 s reply end", format!("{seconds:.1} s"));
    figure("the same, updates that each hears of each run", deltas / CONNECTIONS / RUNS);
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
        let rate = CALLS as f64 / started.elapsed().as_secs_f64();
        limit(name, format!("{rate:.0} a second"), 20_000, rate >= 20_000.0);
    }
}

fn listing() {
    const SIZES: [usize; 2] = [100, 100_000];
    let homes = SIZES.map(with_sessions);
    let gateways = homes.each_ref().map(Gateway::start);
    let mut clients = gateways.each_ref().map(|gateway| gateway.client("read"));
    let mut times = [Vec::new(), Vec::new()];
    // In turns, so that both meet the same noise.
    for which in (0..1000).map(|round| round % 2) {
        let (socket, started) = (&mut clients[which].socket, Instant::now());
        socket.send(request("sessions.list", json!({"limit": 100}))).unwrap();
        let frame = socket.read().unwrap();
        times[which].push(Nanos::from(started.elapsed()));
        let response: Value = serde_json::from_str(frame.to_text().unwrap()).unwrap();
        assert!(response["payload"]["count"] == 100 && response["payload"]["totalCount"] == SIZES[which]);
    }
    let [few, many] = times.map(median);
    compare("sessions.list, 100 rows of 100,000 sessions", many, ("of 100", Some(few)), Target::Within(2.0));
}
