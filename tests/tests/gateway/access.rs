//! Tokens, scopes and origins.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
};

use serde_json::{Value, json};
use thinkdial_tests::{
    Cli,
    gateway::{Gateway, connect_params},
    root,
};

use crate::rig::{Rig, message, say};

const SCOPES: [&str; 3] = ["operator.read", "operator.write", "operator.admin"];

fn with_tokens() -> Rig {
    let tokens = json!([{"token": "reader", "scopes": [SCOPES[0]]}, {"token": "writer", "scopes": [SCOPES[1]]}]);
    Rig::with(|config| config["gateway"] = json!({"auth": {"token": "boss", "password": "sesame", "tokens": tokens}}))
}

fn refusal(gateway: &Gateway, params: Value) -> Value {
    let mut client = gateway.stranger();
    let error = client.try_call("connect", params).unwrap_err();
    assert_eq!(client.closed(), Some(1008));
    error
}

#[test]
fn the_first_start_makes_a_token_that_later_starts_keep() {
    let cli = Cli::new();
    let (first, second, elsewhere) = (Gateway::start(&cli), Gateway::start(&cli), Gateway::start(&Cli::new()));
    assert_eq!(first.link, format!("http://127.0.0.1:{}/#token={}", first.port, first.token()));
    assert!(first.token().len() == 32 && first.token() == second.token() && first.token() != elsewhere.token());
    assert_eq!(second.connect(first.token(), &SCOPES).hello["auth"], json!({"role": "operator", "scopes": SCOPES}));
}

#[cfg(unix)]
#[test]
fn the_token_file_is_its_owners_alone_or_is_refused() {
    use std::os::unix::fs::PermissionsExt;
    let cli = Cli::new();
    drop(Gateway::start(&cli));
    let file = cli.home().join("gateway.token");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);

    fs::write(&file, "\u{feff}typed\r\n").unwrap();
    assert_eq!(Gateway::start(&cli).token(), "typed");
    for (contents, mode, cause) in [("\n", 0o600, "it is empty"), ("typed", 0o644, "chmod 600")] {
        fs::write(&file, contents).and(fs::set_permissions(&file, PermissionsExt::from_mode(mode))).unwrap();
        let ran = cli.run(["serve", "--port", "0"]);
        assert!(ran.code == Some(1) && ran.err.contains(cause), "{ran:?}");
    }
}

#[test]
fn a_configured_token_is_encoded_in_the_link_and_no_other_is_made() {
    let cli = Cli::with_config(json!({"gateway": {"auth": {"tokens": [{"token": "a&b c", "scopes": [SCOPES[0]]}]}}}));
    assert_eq!(Gateway::start(&cli).token(), "a%26b%20c");
    assert!(!cli.home().join("gateway.token").exists());
}

#[test]
fn a_token_whose_variable_is_unset_stops_the_start() {
    let ran = Cli::with_config(json!({"gateway": {"auth": {"token": "${DIAL_TOKEN}"}}})).run(["serve", "--port", "0"]);
    assert!(ran.code == Some(1) && ran.err.contains("DIAL_TOKEN"), "{ran:?}");
}

#[test]
fn a_bad_connect_is_refused_with_its_cause() {
    let gateway = with_tokens().gateway;
    for (field, value, code) in [
        ("auth", json!({"token": "bos"}), json!("AUTH_TOKEN_MISMATCH")),
        ("auth", json!({"token": "boss2"}), json!("AUTH_TOKEN_MISMATCH")),
        ("auth", json!({"password": "open"}), json!("AUTH_PASSWORD_MISMATCH")),
        ("auth", json!({"token": " "}), json!("AUTH_TOKEN_MISSING")),
        ("auth", Value::Null, json!("AUTH_TOKEN_MISSING")),
        ("maxProtocol", json!(3), json!("PROTOCOL_MISMATCH")),
        ("minProtocol", json!("4"), Value::Null),
        ("role", json!("node"), Value::Null),
    ] {
        let mut params = connect_params("boss", &SCOPES);
        params[field] = value;
        let error = refusal(&gateway, params);
        assert_eq!((&error["code"], &error["details"]["code"]), (&json!("INVALID_REQUEST"), &code), "{error}");
    }
    let mut params = connect_params("", &SCOPES);
    params["auth"] = json!({"password": "sesame"});
    assert_eq!(gateway.stranger().call("connect", params)["auth"]["scopes"], json!(SCOPES));
}

#[test]
fn a_connection_gets_what_it_asks_for_and_its_token_grants() {
    let rig = with_tokens();
    let [read, write, admin] = SCOPES;
    for (token, asked, given) in [
        ("boss", &[read][..], &[read][..]),
        ("writer", &SCOPES, &[read, write]),
        ("reader", &[admin], &[read]),
        ("boss", &["operator.pairing"], &[]),
    ] {
        assert_eq!(rig.gateway.connect(token, asked).hello["auth"]["scopes"], json!(given));
    }
    let details = json!({"code": "MISSING_SCOPE", "missingScope": write, "requiredScopes": [write]});
    assert_eq!(
        rig.gateway.connect("reader", &SCOPES).try_call("chat.send", message("hi")),
        Err(json!({"code": "FORBIDDEN", "message": "missing scope: operator.write", "details": details}))
    );
}

#[test]
fn every_method_needs_the_scope_that_the_manual_gives_it() {
    let (rig, manual) = (Rig::new(), fs::read_to_string(root().join("docs/gateway.md")).unwrap());
    let mut clients =
        [&[][..], &SCOPES[..1], &SCOPES[..2], &SCOPES].map(|scopes| rig.gateway.connect(rig.gateway.token(), scopes));
    for method in clients[0].hello["features"]["methods"].as_array().unwrap().clone() {
        let method = method.as_str().unwrap();
        let is_forbidden = |error: Value| error["code"] == "FORBIDDEN";
        let refusals = clients.each_mut().map(|client| client.try_call(method, json!({})).is_err_and(is_forbidden));
        let scope = ["none", "read", "write", "admin"][refusals.iter().filter(|&&refused| refused).count()];
        assert!(manual.contains(&format!("| `{method}` | {scope} |")), "{method} needs {scope}");
    }
}

#[test]
fn some_parameters_need_more_than_their_method() {
    let rig = Rig::new();
    let (mut reader, mut writer) = (rig.gateway.client("read"), rig.gateway.client("write"));
    let missing = |answer: Result<Value, Value>| answer.unwrap_err()["details"]["missingScope"].clone();
    let patch = json!({"key": "main", "thinkingLevel": "high", "reasoningLevel": "on"});
    assert_eq!(missing(writer.try_call("sessions.patch", patch)), SCOPES[2]);
    assert_eq!(
        missing(writer.try_call("fast.default", json!({"provider": "a", "model": "b", "config": {}}))),
        SCOPES[2]
    );
    assert_eq!(missing(reader.try_call("models.list", json!({"discover": true}))), SCOPES[1]);
    let turn = writer.call("turn.prepare", json!({"sessionKey": "main", "text": "/trace on", "sender": "owner"}));
    assert_eq!((&turn["isError"], &reader.call("sessions.list", json!({}))["count"]), (&json!(true), &json!(0)));
}

#[test]
fn a_connection_with_no_scope_hears_of_no_run() {
    let rig = Rig::new();
    let mut outsider = rig.gateway.connect(rig.gateway.token(), &[]);
    say(&mut rig.gateway.client("write"), "/think high");
    (0..20).for_each(|_| drop(outsider.try_call("sessions.list", json!({}))));
    assert!(outsider.events.iter().all(|frame| frame["event"] == "tick"), "{:?}", outsider.events);
}

#[test]
fn a_reload_admits_new_tokens_and_closes_the_connections_of_withdrawn_ones() {
    let mut rig = with_tokens();
    let [mut boss, mut reader, mut writer] =
        ["boss", "reader", "writer"].map(|token| rig.gateway.connect(token, &SCOPES));
    let tokens = json!([
        {"token": "${UNSET}", "scopes": SCOPES},
        {"token": "writer", "scopes": [SCOPES[0]]},
        {"token": "newcomer", "scopes": SCOPES},
    ]);
    rig.reconfigure(|config| config["gateway"]["auth"]["tokens"] = tokens);
    boss.event_with("reason", "reload");
    assert_eq!((reader.closed(), writer.closed()), (Some(1008), Some(1008)));
    refusal(&rig.gateway, connect_params("reader", &SCOPES));
    rig.gateway.connect("newcomer", &SCOPES).call("plugins.list", json!({}));
}

#[test]
fn pages_of_other_origins_and_names_pointed_at_this_machine_are_refused() {
    let allowed = ["https://chat.example/", "app://panel"];
    let gateway = Rig::with(|config| config["gateway"] = json!({"controlUi": {"allowedOrigins": allowed}})).gateway;
    let status = |host: &str, headers: &str| {
        let mut socket = gateway.dial();
        let request =
            format!("GET / HTTP/1.1\r\nHost: {host}\r\n{headers}\r\n").replace("PORT", &gateway.port.to_string());
        socket.write_all(request.as_bytes()).unwrap();
        BufReader::new(socket).lines().next().unwrap().unwrap()[9..12].to_owned()
    };
    let upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
        Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";
    for (host, origin, expected) in [
        ("127.0.0.1:PORT", "http://127.0.0.1:PORT", "101"),
        ("localhost:PORT", "http://localhost:PORT", "101"),
        ("[::1]:PORT", "http://[::1]:PORT", "101"),
        ("127.0.0.1:PORT", "https://chat.example", "101"),
        ("chat.example", "https://chat.example", "101"),
        ("127.0.0.1:PORT", "app://panel", "101"),
        ("127.0.0.1:PORT", "http://127.0.0.1:1", "403"),
        ("127.0.0.1:PORT", "https://other.example", "403"),
        ("127.0.0.1:PORT", "http://chat.example", "403"),
        ("127.0.0.1:PORT", "null", "403"),
        ("rebound.example:PORT", "http://rebound.example:PORT", "403"),
        ("localhost.example:PORT", "http://localhost.example:PORT", "403"),
    ] {
        assert_eq!(status(host, &format!("{upgrade}Origin: {origin}\r\n")), expected, "{origin} at {host}");
    }
    assert_eq!([status("localhost:PORT", ""), status("rebound.example:PORT", "")], ["200", "403"]);
}
