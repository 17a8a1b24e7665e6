//! Runs, their events and their history.

use serde_json::{Value, json};
use thinkdial_tests::stand_in::{Gate, Reply};

use crate::rig::{Rig, hear, history, message, say, text_of, texts};

#[test]
fn a_reply_streams_to_every_client_and_is_kept() {
    let (rig, gate) = (Rig::new(), Gate::default());
    rig.server.then(Reply::new().reasoning("Add.").answer("Two and two").wait(&gate).answer(" make four."));
    let (mut writer, mut reader, params) =
        (rig.gateway.client("write"), rig.gateway.client("read"), message("/t high 2+2?"));
    let run_id = &params["idempotencyKey"];
    assert_eq!(writer.call("chat.send", params.clone()), json!({"runId": run_id, "status": "started"}));
    assert_eq!(reader.event_with("state", "delta")["deltaText"], "Two and two");
    assert_eq!(&history(&mut reader)["sessionInfo"]["activeRunId"], run_id);
    gate.open();
    assert_eq!(hear(&mut reader).answer(), "Two and two make four.");

    let heard = hear(&mut writer);
    let states: Vec<_> =
        heard.0.iter().filter(|it| it["event"] == "chat").map(|it| json!([it["seq"], it["state"]])).collect();
    assert_eq!(json!(states), json!([[1, "status"], [2, "delta"], [3, "delta"], [4, "final"]]));
    let last = heard.deltas()[1];
    assert_eq!((&last["deltaText"], text_of(&last["message"])), (&json!(" make four."), heard.answer()));
    assert_eq!(heard.stream("user"), [&json!({"text": "/t high 2+2?"})]);
    assert_eq!(heard.stream("notice"), [&json!({"text": "Thinking level set to high."})]);
    assert_eq!(heard.stream("call")[0]["fields"]["thinking"], rig.server.last().json()["thinking"]);

    let row = &writer.event_with("reason", "end")["session"];
    assert_eq!((row.get("activeRunId"), row.get("thinkingLevel")), (None, None));
    assert_eq!(texts(&history(&mut reader)), ["2+2?", "Two and two make four."]);
}

#[test]
fn text_that_turns_out_to_be_reasoning_is_replaced() {
    let (rig, gate) =
        (Rig::with(|config| config["agents"]["defaults"]["model"] = json!("completions/plain")), Gate::default());
    rig.server.then(Reply::text("sum is 9").wait(&gate).answer("</think>").answer("9"));
    let mut client = rig.gateway.client("write");
    client.call("chat.send", message("sum?"));
    assert_eq!(client.event_with("state", "delta")["deltaText"], "sum is 9");
    gate.open();
    let heard = hear(&mut client);
    assert!(heard.deltas()[0]["replace"] == true && !heard.shows("sum is") && heard.answer() == "9", "{heard:?}");
}

#[test]
fn a_long_reply_is_not_repeated_for_each_of_its_chunks() {
    let (rig, chunk) = (Rig::new(), "word ".repeat(40));
    rig.server.then((0..5000).fold(Reply::new(), |reply, _| reply.answer(&chunk)));
    let heard = say(&mut rig.gateway.client("write"), "go on");
    let joined: String = heard.deltas().iter().map(|delta| delta["deltaText"].as_str().unwrap()).collect();
    assert!(joined == heard.answer() && joined == chunk.repeat(5000).trim());
    assert!(heard.deltas().len() < 100, "{}", heard.deltas().len());
}

#[test]
fn a_repeated_idempotency_key_starts_no_second_run() {
    let (rig, gate) = (Rig::new(), Gate::default());
    rig.server.always(Reply::new().wait(&gate).answer("Once."));
    let (mut first, mut second, mut params) = (rig.gateway.client("write"), rig.gateway.client("write"), message("hi"));
    assert_eq!(first.call("chat.send", params.clone())["status"], "started");
    assert_eq!(second.call("chat.send", params.clone())["status"], "in_flight");
    gate.open();
    hear(&mut first);
    assert_eq!(first.call("chat.send", params.clone())["status"], "ok");
    params["sessionKey"] = json!("other");
    assert_eq!(first.try_call("chat.send", params).unwrap_err()["code"], "INVALID_REQUEST");
    assert_eq!(texts(&history(&mut first)), ["hi", "Once."]);
    assert_eq!(rig.server.requests().len(), 1);
}

#[test]
fn an_abort_stops_the_named_run_or_the_whole_session_and_keeps_what_was_said() {
    let rig = Rig::new();
    rig.server.always(Reply::text("So far").stall());
    let mut client = rig.gateway.client("write");
    let ids = ["one", "two", "three"].map(|text| client.call("chat.send", message(text))["runId"].clone());
    client.event_with("state", "delta");
    assert_eq!(client.call("chat.abort", json!({"sessionKey": "other", "runId": ids[0]}))["aborted"], false);
    let aborted = client.call("chat.abort", json!({"sessionKey": "main", "runId": ids[1]}));
    assert_eq!(aborted, json!({"ok": true, "aborted": true, "runIds": [ids[1]]}));
    assert_eq!(hear(&mut client).ending()["runId"], ids[1]);

    assert_eq!(client.call("chat.abort", json!({"sessionKey": "main"}))["runIds"], json!([ids[2], ids[0]]));
    let endings = [(); 2].map(|()| hear(&mut client).ending().clone());
    assert!(endings.iter().all(|ending| ending["state"] == "aborted"));
    assert!(endings.iter().any(|ending| text_of(&ending["message"]) == "So far"));
    assert_eq!(texts(&history(&mut client)), ["one", "So far", "The reply was stopped."]);
}

#[test]
fn a_run_ends_at_its_timeout() {
    let rig = Rig::new();
    rig.server.always(Reply::new().stall());
    let (mut client, mut params) = (rig.gateway.client("write"), message("hi"));
    params["timeoutMs"] = json!(50);
    client.call("chat.send", params.clone());
    assert!(client.event_with("state", "aborted")["errorMessage"].as_str().unwrap().contains("timeoutMs"));
    assert_eq!(client.call("chat.send", params)["status"], "aborted");
}

#[test]
fn a_run_outlives_the_connection_that_started_it() {
    let (rig, gate) = (Rig::new(), Gate::default());
    rig.server.then(Reply::new().wait(&gate).answer("Still here."));
    rig.gateway.client("write").call("chat.send", message("hi"));
    let mut returned = rig.gateway.client("read");
    gate.open();
    assert_eq!(hear(&mut returned).answer(), "Still here.");
}

#[test]
fn a_level_sent_with_a_message_outranks_its_directive_and_is_not_stored() {
    let rig = Rig::new();
    rig.server.always(Reply::text("Done."));
    let (mut client, mut params) = (rig.gateway.client("write"), message("/think high go"));
    params["thinking"] = json!("Min");
    client.call("chat.send", params);
    assert_eq!(hear(&mut client).stream("call")[0]["settings"]["thinking"]["level"], "minimal");
    assert_eq!(history(&mut client)["sessionInfo"].get("thinkingLevel"), None);
}

#[test]
fn a_message_that_cannot_be_sent_is_refused_at_once() {
    let rig = Rig::new();
    let mut client = rig.gateway.client("write");
    for (field, value, cause) in [
        ("message", json!(" \n"), "it is empty"),
        ("sessionKey", json!("k".repeat(1025)), "1 KiB"),
        ("idempotencyKey", json!(""), "idempotencyKey"),
        ("thinking", json!("lots"), "invalid thinking"),
        ("fastMode", json!("quick"), "invalid fastMode"),
    ] {
        let mut params = message("hi");
        params[field] = value;
        let error = client.try_call("chat.send", params).unwrap_err();
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
}

#[test]
fn refusals_failures_and_replies_without_an_answer_are_told_apart() {
    let rig = Rig::new();
    rig.server.then(Reply::status(401, json!({"error": {"message": "bad key"}})));
    rig.server.then(Reply::new().reasoning("Hmm.").out_of_tokens());
    let mut client = rig.gateway.client("write");
    for (text, cause) in [("/think xhigh go", "is not supported for messages/thinker"), ("go", "bad key")] {
        let heard = say(&mut client, text);
        assert!(heard.ending()["state"] == "error" && heard.shows(cause), "{heard:?}");
    }
    let heard = say(&mut client, "/think low go");
    assert!(heard.ending()["message"]["notice"] == true && !heard.shows("Hmm."), "{heard:?}");
}

#[test]
fn history_is_paged_from_the_newest_message() {
    let rig = Rig::new();
    rig.server.then(Reply::text("b")).then(Reply::text("d"));
    let mut client = rig.gateway.client("write");
    ["a", "/new", "c"].into_iter().for_each(|text| drop(say(&mut client, text)));
    let mut page =
        |offset: &Value| client.call("chat.history", json!({"sessionKey": "main", "limit": 3, "offset": offset}));
    let newest = page(&Value::Null);
    let oldest = page(&newest["nextOffset"]);
    assert_eq!((texts(&oldest), texts(&newest)), (vec!["a", "b"], vec!["New conversation started.", "c", "d"]));
    assert_eq!(json!([oldest["hasMore"], newest["hasMore"]]), json!([false, true]));
}
