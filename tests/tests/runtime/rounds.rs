//! Tools, fallbacks and fast mode's `auto`.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use thinkdial::{
    Host, Verbosity,
    session::{Change, SessionPatch},
};
use thinkdial_runtime::{CancellationToken, Ending, Event};
use thinkdial_tests::stand_in::{Reply, SIGNATURE};

use crate::{
    faults::{busy, error},
    rig::{Rig, SESSION, request, thinkers},
};

fn enable_tool(config: &mut Value, _: &str) {
    config["plugins"] = json!({"entries": {"llm-task": {"enabled": true}}});
}

fn task() -> Reply {
    Reply::new().tool("llm-task", json!({"prompt": "Count"}))
}

#[tokio::test]
async fn a_tool_is_neither_offered_nor_run_until_it_is_enabled() {
    let rig = Rig::new();
    rig.server.then(task()).then(Reply::text("Sorry."));
    assert_eq!(
        rig.say("completions/plain", "go").await.events(),
        [("tool", "⚠️ Llm Task blocked"), ("answer", "Sorry.")]
    );
    assert_eq!(rig.server.requests()[0].json().get("tools"), None);
    assert!(rig.server.last().text.contains("a tool is off until"));
}

#[tokio::test]
async fn every_dialect_calls_a_tool_that_gets_a_completion_of_its_own() {
    for model in thinkers() {
        let rig = Rig::with(enable_tool);
        let arguments = json!({"prompt": "Count", "provider": "local", "model": "thinker", "thinking": "low"});
        rig.server.then(Reply::new().reasoning("Delegate.").answer("Counting.").tool("llm-task", arguments));
        rig.server.then(Reply::new().reasoning("inner secret").answer("[731]")).then(Reply::text("Done."));
        let heard = rig.say(&model, "/t high /reasoning on go").await;
        assert_eq!((heard.answer(), heard.outcome.usage.input), ("Counting.\n\nDone.", 22));
        assert!(!heard.shows("inner secret") && !rig.stored().contains("inner secret"));

        let [first, inner, last] = &rig.server.requests()[..] else { panic!("{heard:?}") };
        assert!(first.json()["tools"].to_string().contains("llm-task"));
        assert_eq!((&inner.json()["think"], inner.json().get("tools")), (&json!("low"), None));
        assert!(last.text.contains("[731]") && last.text.contains("Delegate."), "{}", last.text);
    }
}

#[tokio::test]
async fn tool_calls_are_respelt_for_a_model_that_did_not_make_them() {
    let rig = Rig::with(enable_tool);
    rig.server.then(task().reasoning("Delegate.")).then(Reply::text("[731]")).always(Reply::text("Done."));
    rig.say("messages/thinker", "go").await.answer();
    rig.say("gemini/thinker", "and?").await.answer();
    let sent = rig.server.last();
    assert_eq!(sent.json()["contents"][1]["parts"][0]["thoughtSignature"], "skip_thought_signature_validator");
    assert_eq!(sent.json()["contents"][2]["parts"][0]["functionResponse"]["response"], json!({"output": "[731]"}));
    assert!(!sent.text.contains(SIGNATURE));
}

#[tokio::test]
async fn verbose_and_trace_decide_what_is_shown_of_a_tool() {
    for (directives, messages, is_traced) in [("", 0, false), ("/v on", 1, false), ("/v full /trace on", 2, true)] {
        let rig = Rig::with(enable_tool);
        rig.server.then(task()).then(Reply::text("[731]")).then(Reply::text("Done."));
        let heard = rig.say("completions/plain", &format!("{directives} go")).await;
        assert_eq!((heard.all("tool").len(), heard.shows("[731]")), (messages, messages == 2), "{heard:?}");
        assert_eq!(heard.outcome.trace.is_some_and(|trace| trace.starts_with("🔎 llm-task: ")), is_traced);
        assert_eq!(rig.replies().await[0].tools[0].output, "");
    }
}

#[tokio::test]
async fn a_change_of_verbose_takes_effect_in_mid_run() {
    let rig = Rig::with(enable_tool);
    rig.server.then(task()).then(Reply::text("[731]")).then(Reply::text("Done."));
    let full = SessionPatch { verbose_level: Change::Set(Verbosity::Full), ..SessionPatch::default() };
    let change = |event: Event, _: &CancellationToken| {
        if let Event::ToolStarted { .. } = event {
            rig.runtime.host().patch_session(SESSION, &full).unwrap();
        }
    };
    let heard = rig.watch(request("completions/plain", "go"), change).await;
    assert!(matches!(heard.all("tool")[..], [result] if result.ends_with("[731]")), "{heard:?}");
}

#[tokio::test]
async fn a_tool_that_fails_tells_the_model_why() {
    let rig = Rig::with(enable_tool);
    rig.server.then(Reply::new().tool("llm-task", json!({"prompt": "Count", "thinking": "high"})));
    rig.server.then(Reply::text("Sorry."));
    assert_eq!(rig.say("messages/plain", "go").await.all("tool"), ["⚠️ Llm Task failed"]);
    let result = &rig.server.last().json()["messages"][2]["content"][0];
    assert!(result["is_error"] == true && result["content"].as_str().unwrap().contains("not supported"), "{result}");
}

#[tokio::test]
async fn tool_rounds_are_bounded_and_the_next_turn_has_no_call_without_a_result() {
    let rig = Rig::new();
    rig.server.always(task());
    assert!(rig.say("completions/plain", "go").await.failure().contains("after 16 rounds"));
    rig.server.then(Reply::text("Hi"));
    rig.say("completions/plain", "hello").await.answer();
    let sent = rig.server.last().text;
    assert_eq!([sent.matches("\"tool_calls\"").count(), sent.matches("\"tool_call_id\"").count()], [16, 16]);
}

#[tokio::test]
async fn cancelling_a_run_stops_its_tool() {
    let rig = Rig::with(enable_tool);
    rig.server.then(task()).always(Reply::new().stall());
    let stop = |event: Event, cancel: &CancellationToken| {
        if let Event::ToolStarted { .. } = event {
            cancel.cancel();
        }
    };
    assert_eq!(rig.watch(request("messages/plain", "go"), stop).await.outcome.ending, Ending::Aborted);
    assert!(rig.replies().await[0].tools[0].failed);
}

fn falling_back(config: &mut Value, _: &str) {
    let model = json!({"primary": "completions/thinker", "fallbacks": ["nowhere/model", "local/plain"]});
    config["agents"] = json!({"defaults": {"model": model}});
}

#[tokio::test]
async fn each_fallback_gets_a_fresh_resolution_and_the_session_keeps_its_choice() {
    let rig = Rig::with(falling_back);
    rig.say("completions/thinker", "/think high").await;
    rig.server.then(error(401, "No")).always(Reply::text("Hi"));
    let heard = rig.say("completions/thinker", "hello").await;
    assert_eq!((heard.answer(), &rig.server.last().json()["think"]), ("Hi", &json!(false)));
    let [first, second, remap] = heard.all("notice")[..] else { panic!("{heard:?}") };
    assert_eq!(first, "completions/thinker: No (HTTP 401). Falling back to nowhere/model.");
    assert!(second.ends_with("Falling back to local/plain."));
    assert_eq!(remap, "Thinking at off (high not supported for local/plain).");
    assert_eq!(rig.replies().await[0].model, "local/plain");
    rig.say("completions/thinker", "again").await.answer();
    assert_eq!(rig.server.last().json()["reasoning_effort"], "high");
}

#[tokio::test]
async fn there_is_no_fallback_after_output_and_every_failure_is_told_when_all_fail() {
    let rig = Rig::with(falling_back);
    rig.server.then(Reply::new().reasoning("Hm.").cut()).always(error(401, "No"));
    rig.say("completions/thinker", "hello").await.failure();
    assert_eq!(rig.server.requests().len(), 1);
    let heard = rig.say("completions/thinker", "hello").await;
    assert!(["completions/thinker", "nowhere/model", "local/plain"].iter().all(|name| heard.failure().contains(name)));
}

#[tokio::test]
async fn fast_auto_is_decided_for_each_call_and_a_tools_call_is_never_fast() {
    let (start, seconds) = (Instant::now(), Arc::new(AtomicU64::new(0)));
    let clock = seconds.clone();
    let host = Host::builder().clock(move || start + Duration::from_secs(clock.load(Ordering::SeqCst)));
    let rig = Rig::on(host, |config, url| {
        enable_tool(config, url);
        config["models"]["providers"]["minimax"] = json!({"baseUrl": url, "apiKey": "stand-in"});
    });
    rig.server.then(task()).then(Reply::text("[]")).then(busy()).then(Reply::text("Done."));
    let wait = |event: Event, _: &CancellationToken| {
        if matches!(event, Event::Notice(notice) if notice.contains("Trying again")) {
            seconds.store(75, Ordering::SeqCst);
        }
    };
    let heard = rig.watch(request("minimax/MiniMax-M2.7", "/fast auto go"), wait).await;
    assert_eq!(heard.all("notice").last(), Some(&"💨Fast: auto-off(75s>=60s)"));
    let are_fast: Vec<_> = rig.server.requests().iter().map(|sent| sent.text.contains("-highspeed")).collect();
    assert_eq!(are_fast, [true, false, true, false]);
}
