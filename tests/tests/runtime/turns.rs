//! One turn: what is sent, and what the sender gets to see.

use serde_json::json;
use thinkdial::{Sender, reply::Pace, session::Page};
use thinkdial_runtime::{CancellationToken, Ending, Event, Request, Runtime, transcript::Usage};
use thinkdial_tests::stand_in::{Gate, KEY, Reply};

use crate::rig::{Rig, SESSION, request, thinkers};

fn reasoned() -> Reply {
    Reply::new().reasoning("Add ").reasoning("them.").answer("It is").answer(" four.")
}

#[test]
fn the_runtime_can_be_shared_between_threads() {
    fn is_shareable<T: Clone + Send + Sync + 'static>() {}
    is_shareable::<Runtime>();
}

#[tokio::test]
async fn every_dialect_streams_its_answer_and_hides_its_reasoning_by_default() {
    for model in thinkers() {
        let rig = Rig::new();
        rig.server.then(reasoned());
        let heard = rig.say(&model, "2+2?").await;
        assert_eq!(heard.events(), [("answer", "It is"), ("answer", " four.")], "{model}");
        assert_eq!((heard.answer(), heard.outcome.usage), ("It is four.", Usage { input: 11, output: 7 }));
        assert!(rig.stored().contains("Add them.") && !format!("{:?}", rig.replies().await).contains("Add them."));
    }
}

#[tokio::test]
async fn every_dialect_gets_the_level_and_the_key_in_its_own_spelling() {
    let bearer = format!("Bearer {KEY}");
    for (model, field, value, header, key) in [
        ("completions/thinker", "/reasoning_effort", json!("high"), "authorization", &*bearer),
        ("responses/thinker", "/reasoning/effort", json!("high"), "authorization", &bearer),
        ("messages/thinker", "/thinking/type", json!("enabled"), "x-api-key", KEY),
        (
            "gemini/gemini-3-flash",
            "/generationConfig/thinkingConfig/thinkingLevel",
            json!("HIGH"),
            "x-goog-api-key",
            KEY,
        ),
        ("local/thinker", "/think", json!("high"), "authorization", &bearer),
    ] {
        let rig = Rig::new();
        rig.server.then(reasoned());
        assert_eq!(rig.say(model, "/t high 2+2?").await.all("notice"), ["Thinking level set to high."]);
        let sent = rig.server.last();
        assert_eq!((sent.json().pointer(field), &*sent.headers[header]), (Some(&value), key), "{}", sent.text);
        assert!(sent.text.contains(r#""2+2?""#) && !sent.path.contains(KEY));
    }
}

#[tokio::test]
async fn an_oauth_token_goes_in_authorization_and_configured_headers_win() {
    let rig = Rig::with(|config, _| {
        config["models"]["providers"]["messages"]["auth"] = json!("oauth");
        config["models"]["providers"]["messages"]["headers"] = json!({"Anthropic-Version": "2099-01-01"});
    });
    rig.server.then(Reply::text("Hi"));
    rig.say("messages/plain", "hello").await.answer();
    let headers = rig.server.last().headers;
    assert_eq!((&headers["authorization"], headers.get("x-api-key")), (&format!("Bearer {KEY}"), None));
    assert_eq!((&*headers["anthropic-version"], &*headers["anthropic-beta"]), ("2099-01-01", "oauth-2025-04-20"));
}

#[tokio::test]
async fn reasoning_on_is_one_message_before_the_answer_and_stream_is_a_preview() {
    for model in thinkers() {
        let rig = Rig::new();
        rig.server.always(reasoned());
        let answer = [("answer", "It is"), ("answer", " four.")];
        rig.say(&model, "/reasoning stream").await;
        assert_eq!(
            rig.say(&model, "2+2?").await.events(),
            [[("preview", "Add"), ("preview", " them.")], answer].concat()
        );
        assert_eq!(rig.replies().await[0].reasoning, "");
        rig.say(&model, "/reasoning on").await;
        assert_eq!(rig.say(&model, "2+2?").await.events(), [&[("reasoning", "Add them.")][..], &answer].concat());
        assert_eq!(rig.replies().await[0].reasoning, "Add them.");
    }
}

#[tokio::test]
async fn an_unauthorised_sender_has_no_directives_and_never_sees_reasoning() {
    let rig = Rig::new();
    rig.server.always(reasoned());
    rig.say("messages/thinker", "/reasoning on").await;
    for text in ["/t high 2+2?", "/new"] {
        let heard = rig.send(Request { sender: Sender::Unauthorized, ..request("messages/thinker", text) }).await;
        assert!(rig.server.last().text.contains(text) && !heard.shows("them."));
    }
    let history = |viewer| rig.runtime.history(SESSION, Page::ALL, viewer);
    assert!(!format!("{:?}", history(Sender::Unauthorized).await).contains("them."));
    assert!(!format!("{:?}", history(Sender::Owner).await).contains("c2ln"), "a signature is shown");
}

#[tokio::test]
async fn reasoning_in_tags_is_hidden_too_and_text_that_was_reasoning_is_taken_back() {
    let rig = Rig::new();
    rig.server.then(Reply::text("<thi").answer("nk>secret</th").answer("ink>Four."));
    assert_eq!(rig.say("completions/plain", "2+2?").await.events(), [("answer", "Four.")]);

    rig.server.always(Reply::text("secret").answer("</think>").answer("Four."));
    let live = rig.say("completions/plain", "2+2?").await;
    assert_eq!(live.events(), [("answer", "secret"), ("replace", ""), ("answer", "Four.")]);
    let held = rig.send(Request { pace: Pace::AtEnd, ..request("completions/plain", "2+2?") }).await;
    assert_eq!((held.events(), live.answer()), (vec![("answer", "Four.")], "Four."));
}

#[tokio::test]
async fn a_reply_that_is_all_reasoning_says_so_and_why() {
    for model in thinkers() {
        let rig = Rig::new();
        rig.server.then(Reply::new().reasoning("secret").out_of_tokens()).then(Reply::new().reasoning("secret"));
        for why in ["spent its whole output limit on thinking", "finished thinking but gave no answer"] {
            let heard = rig.say(&model, "2+2?").await;
            assert!(matches!(&heard.outcome.ending, Ending::Unanswered(said) if said.contains(why)), "{heard:?}");
            assert!(!heard.shows("secret"));
        }
    }
}

#[tokio::test]
async fn an_empty_reply_and_a_cut_answer_are_not_silent() {
    let rig = Rig::new();
    rig.server.then(Reply::new()).then(Reply::text("It is").out_of_tokens());
    let empty = rig.say("local/plain", "2+2?").await.outcome.ending;
    assert_eq!(empty, Ending::Unanswered("The model gave an empty reply. Ask again.".into()));
    let cut = rig.say("local/plain", "2+2?").await;
    assert_eq!(
        (cut.answer(), cut.all("notice")),
        ("It is", vec!["The reply was cut off at the model's output limit."])
    );
}

#[tokio::test]
async fn directives_and_refusals_call_no_model() {
    let rig = Rig::new();
    let stored = rig.say("completions/thinker", "/think low").await.outcome.ending;
    assert_eq!(stored, Ending::Replied("Thinking level set to low.".into()));
    assert!(matches!(rig.say("completions/plain", "/t high hi").await.outcome.ending, Ending::Refused(_)));
    assert_eq!(rig.say("completions/plain", " \n").await.failure(), "the message is empty; write something");
    assert_eq!((rig.server.requests().len(), rig.stored()), (0, String::new()));
}

#[tokio::test]
async fn a_remapped_level_is_reported() {
    let rig = Rig::new();
    rig.server.always(Reply::text("Hi"));
    rig.say("completions/thinker", "/think high").await;
    let notices = ["Thinking at off (high not supported for completions/plain)."];
    assert_eq!(rig.say("completions/plain", "hello").await.all("notice"), notices);
}

#[tokio::test]
async fn ultra_adds_guidance_for_its_run_alone_and_is_never_sent_as_an_effort() {
    let rig = Rig::new();
    rig.server.always(Reply::text("Hi"));
    rig.say("completions/thinker", "/t ultra hello").await.answer();
    let sent = rig.server.last().json();
    assert_eq!((&sent["messages"][0]["role"], &sent["reasoning_effort"]), (&json!("system"), &json!("high")));
    assert!(sent["messages"][0]["content"].as_str().unwrap().contains("Make a plan"));
    rig.say("completions/thinker", "again").await.answer();
    assert!(!rig.server.last().text.contains("Make a plan"));
}

#[tokio::test]
async fn raw_trace_shows_the_layers_and_the_edits() {
    let rig = Rig::new();
    rig.server.always(Reply::text("Hi"));
    assert_eq!(rig.say("completions/thinker", "/t low hello").await.outcome.trace, None);
    let trace = rig.say("completions/thinker", "/trace raw /t low hello").await.outcome.trace.unwrap();
    assert!(trace.contains("think low (inline)") && trace.contains(r#"{"reasoning_effort":"low"}"#), "{trace}");
}

#[tokio::test]
async fn a_cancelled_run_keeps_what_was_said_and_the_next_turn_works() {
    for model in thinkers() {
        let rig = Rig::new();
        rig.server.then(Reply::new().reasoning("Hm.").answer("Once upon").stall()).then(Reply::text("Yes."));
        let stop = |event: Event, cancel: &CancellationToken| {
            if let Event::Answer { .. } = event {
                cancel.cancel();
            }
        };
        let stopped = rig.watch(request(&model, "a story"), stop).await.outcome;
        assert_eq!((stopped.ending, &*stopped.answer), (Ending::Aborted, "Once upon"));
        assert_eq!(rig.say(&model, "still there?").await.answer(), "Yes.");
        let sent = rig.server.last().text;
        assert!(sent.contains("Once upon") && !sent.contains("Hm."), "{sent}");
    }
}

#[tokio::test]
async fn a_sessions_runs_keep_their_order_and_directives_do_not_wait_for_a_reply() {
    let (rig, gate) = (Rig::new(), Gate::default());
    rig.server.then(Reply::new().wait(&gate).answer("one")).then(Reply::text("two"));
    let [first, second] =
        ["first", "second"].map(|text| rig.runtime.run(request("local/plain", text), CancellationToken::new(), |_| {}));
    let (second, first) = (tokio::spawn(second), tokio::spawn(first));
    assert!(matches!(rig.say("local/plain", "/verbose on").await.outcome.ending, Ending::Replied(_)));
    gate.open();
    assert_eq!([first.await.unwrap().answer, second.await.unwrap().answer], ["one", "two"]);
    let texts = rig.server.last().json()["messages"].as_array().unwrap().iter().map(|m| m["content"].clone()).collect();
    assert_eq!(serde_json::Value::Array(texts), json!(["first", "one", "second"]));
}

#[tokio::test]
async fn turns_share_a_connection() {
    let rig = Rig::new();
    rig.server.always(reasoned());
    for _ in 0..20 {
        rig.say("messages/thinker", "2+2?").await.answer();
    }
    assert!(rig.server.connections() < 20);
}
