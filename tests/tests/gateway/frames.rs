//! Bad frames and bad readers, which affect their own connection alone.

use std::io::{Read, Write};

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed, TestRunner},
};
use serde_json::{Value, json};
use thinkdial_tests::gateway::{Client, connect_params, request};
use tokio_tungstenite::tungstenite::{Message, protocol::CloseFrame};

use crate::rig::{Rig, hear, message};

#[track_caller]
fn assert_served(client: &mut Client) {
    assert_eq!(client.call("thinking.normalize", json!({"value": "mid"})), json!({"level": "medium"}));
}

#[test]
fn a_request_before_connect_is_refused_and_does_nothing() {
    let rig = Rig::new();
    let mut stranger = rig.gateway.stranger();
    let error = stranger.try_call("sessions.patch", json!({"key": "main", "thinkingLevel": "low"})).unwrap_err();
    assert_eq!((&error["message"], stranger.closed()), (&json!("the first request must be connect"), Some(1008)));
    assert_eq!(rig.gateway.client("read").call("sessions.list", json!({}))["totalCount"], 0);
}

#[test]
fn a_client_that_never_connects_is_closed() {
    let rig = Rig::new();
    let (mut connected, mut silent, mut stranger) =
        (rig.gateway.client("read"), rig.gateway.dial(), rig.gateway.stranger());
    silent.write_all(b"GET / HTTP/1.1\r\n").unwrap();
    assert_eq!(stranger.closed(), Some(1008));
    silent.read_to_end(&mut Vec::new()).unwrap();
    assert_served(&mut connected);
}

#[test]
fn a_frame_that_cannot_be_answered_closes_its_connection_alone() {
    let rig = Rig::new();
    let mut bystander = rig.gateway.client("read");
    let [broken, list, nameless] = ["{\"id\": \"1\"", r#"["req", "1", "plugins.list", {}]"#, "{}"].map(Message::text);
    for (frame, code) in [(broken, 1008), (list, 1008), (nameless, 1008), (Message::binary(vec![1]), 1003)] {
        let mut client = rig.gateway.client("admin");
        client.socket.send(frame).unwrap();
        assert_eq!(client.closed(), Some(code));
    }
    let too_long = [[0x81, 0xff].as_slice(), &((25_u64 << 20) + 1).to_be_bytes(), &[0; 4]].concat();
    for (bytes, code) in [(&too_long[..], 1009), (&[0x81, 0x81, 0, 0, 0, 0, 0xff], 1007), (b"\x81\x08unmasked", 1002)] {
        let mut client = rig.gateway.client("admin");
        client.socket.get_mut().write_all(bytes).unwrap();
        assert_eq!(client.closed(), Some(code));
    }
    assert_served(&mut bystander);
}

#[test]
fn a_bad_request_with_an_id_gets_an_error_and_the_connection_goes_on() {
    let rig = Rig::new();
    let mut client = rig.gateway.client("write");
    let deep = format!(
        r#"{{"type":"req","id":"1","method":"sessions.patch","params":{{"model":{}{}}}}}"#,
        "[".repeat(9999),
        "]".repeat(9999)
    );
    for (frame, cause) in [
        (Message::text(r#"{"type": "res", "id": "1", "method": "sessions.list"}"#), "invalid frame"),
        (request("connect", connect_params(rig.gateway.token(), &["operator.admin"])), "only the first"),
        (request("chat.sned", json!({})), "did you mean chat.send?"),
        (request("sessions.list", json!([])), "must be an object"),
        (request("sessions.list", json!({"limit": "all"})), "invalid limit"),
        (Message::text(deep), "128 levels of nesting"),
    ] {
        client.socket.send(frame).unwrap();
        let error = client.response().unwrap_err();
        assert!(error["code"] == "INVALID_REQUEST" && error["message"].as_str().unwrap().contains(cause), "{error}");
    }
    client.socket.send(Message::Ping("there?".into())).unwrap();
    assert_eq!(client.socket.read().unwrap(), Message::Pong("there?".into()));
    assert_served(&mut client);
    client.socket.close(Some(CloseFrame { code: 4000.into(), reason: "".into() })).unwrap();
    assert_eq!(client.closed(), Some(4000));
}

#[test]
fn a_long_frame_is_taken_only_after_connect() {
    let (rig, text) = (Rig::new(), "é猫".repeat(40_000));
    let (mut stranger, mut params) = (rig.gateway.stranger(), connect_params(rig.gateway.token(), &[]));
    params["locale"] = json!(text);
    stranger.socket.send(request("connect", params)).unwrap();
    assert_eq!(stranger.closed(), Some(1009));
    assert_eq!(rig.gateway.client("read").call("directives.parse", json!({"text": text}))["text"], text);
}

#[test]
fn requests_sent_together_are_answered_in_order() {
    let rig = Rig::new();
    let mut client = rig.gateway.stranger();
    client.socket.write(request("connect", connect_params(rig.gateway.token(), &["operator.write"]))).unwrap();
    client.socket.write(request("sessions.patch", json!({"key": "main", "thinkingLevel": "low"}))).unwrap();
    client.socket.send(request("chat.send", message("/think"))).unwrap();
    let [hello, patched, started] = [(); 3].map(|()| client.response().unwrap());
    assert_eq!(json!([hello["type"], patched["ok"], started["status"]]), json!(["hello-ok", true, "started"]));
    assert!(client.events.iter().all(|frame| frame["payload"]["runId"].is_null()), "the answer precedes the run");
    assert!(hear(&mut client).answer().starts_with("Current thinking level: low."));
}

#[test]
fn a_client_that_stops_reading_is_dropped_alone() {
    let rig = Rig::new();
    let (mut stalled, mut talker) = (rig.gateway.client("read"), rig.gateway.client("write"));
    // Every client is told the message, and the run ends at once: there is no such agent.
    let text = "x".repeat(4 << 20);
    for _ in 0..16 {
        let mut params = message(&text);
        params["agentId"] = json!("nobody");
        talker.call("chat.send", params);
        assert_eq!(hear(&mut talker).ending()["state"], "error");
    }
    assert!(matches!(stalled.closed(), None | Some(1008)));
    assert_served(&mut talker);
}

#[test]
fn no_parameters_make_a_method_fail_inside_the_host() {
    const NAMES: [&str; 16] = [
        "key",
        "sessionKey",
        "message",
        "idempotencyKey",
        "agentId",
        "thinking",
        "thinkingLevel",
        "fastMode",
        "fastAutoOnSeconds",
        "timeoutMs",
        "limit",
        "offset",
        "search",
        "runId",
        "model",
        "provider",
    ];
    let rig = Rig::new();
    let client = std::cell::RefCell::new(rig.gateway.client("admin"));
    let odd = json!([
        null,
        true,
        0,
        -1,
        1.5,
        u64::MAX,
        "",
        " ",
        "\0",
        "/",
        "main",
        "agent:x:y",
        "messages/plain",
        "high",
        [],
        {}
    ]);
    let fields = prop::collection::vec(
        (prop::sample::select(&NAMES[..]), prop::sample::select(odd.as_array().unwrap().clone())),
        1..3,
    );
    let sound = [
        ("chat.send", message("/think")),
        ("chat.abort", json!({"sessionKey": "main"})),
        ("chat.history", json!({"sessionKey": "main"})),
        ("sessions.list", json!({})),
        ("sessions.patch", json!({"key": "main"})),
    ];
    let config = Config { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    let calls = (prop::sample::select(sound.to_vec()), fields);
    let check = |((method, mut params), fields): ((&str, Value), Vec<(&str, Value)>)| {
        if method == "chat.send" {
            params = message("/think");
        }
        fields.into_iter().for_each(|(name, value)| params[name] = value);
        let code = client.borrow_mut().try_call(method, params).err().map(|error| error["code"].clone());
        prop_assert!(code.is_none_or(|code| code == "INVALID_REQUEST"));
        Ok(())
    };
    TestRunner::new(config).run(&calls, check).unwrap();
    assert!(!rig.gateway.log().contains("panicked"), "{}", rig.gateway.log());
}
