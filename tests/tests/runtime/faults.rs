//! Missing keys, errors, retries and broken streams.

use std::time::Duration;

use serde_json::json;
use thinkdial::Error;
use thinkdial_runtime::{CancellationToken, Ending, Event};
use thinkdial_tests::stand_in::{KEY, PROVIDERS, Reply, StandIn};

use crate::rig::{Rig, request, thinkers};

pub(crate) fn error(status: u16, words: &str) -> Reply {
    Reply::status(status, json!({"error": {"message": words}}))
}

pub(crate) fn busy() -> Reply {
    error(503, "Busy").header("retry-after", "0")
}

#[tokio::test]
async fn a_key_that_is_not_set_is_named_before_anything_is_sent() {
    let rig = Rig::with(|config, _| config["models"]["providers"]["messages"]["apiKey"] = json!("${STAND_IN_UNSET}"));
    assert!(rig.say("messages/plain", "hello").await.failure().contains("STAND_IN_UNSET"));
    assert!(matches!(rig.runtime.readiness(&"messages/plain".parse().unwrap()), Err(Error::Secret(_))));
    assert_eq!((rig.runtime.readiness(&"local/plain".parse().unwrap()), rig.server.connections()), (Ok(()), 0));
}

#[tokio::test]
async fn routes_that_can_only_be_shaped_say_so() {
    let rig = Rig::with(|config, url| {
        let providers = &mut config["models"]["providers"];
        providers["amazon-bedrock"] = json!({"baseUrl": url});
        providers["subscription"] = json!({"baseUrl": url, "api": "openai-chatgpt-responses"});
        providers["openai"] = json!({"baseUrl": url, "agentRuntime": {"id": "codex"}});
    });
    for model in ["amazon-bedrock/anthropic.claude-opus-4-7", "subscription/gpt-5.5", "openai/gpt-5.5"] {
        assert!(rig.say(model, "hello").await.failure().contains("only shapes requests"), "{model}");
    }
    assert_eq!(rig.server.connections(), 0);
}

#[tokio::test]
async fn a_providers_error_is_shown_in_its_own_words_and_is_not_retried() {
    for (reply, words) in [
        (error(400, "Unknown parameter."), "Unknown parameter. (HTTP 400)"),
        (Reply::status(404, json!({"error": "model 'x' not found"})), "model 'x' not found (HTTP 404)"),
        (Reply::status(403, json!([{"error": {"message": "Line\none\u{1b}"}}])), "Line one (HTTP 403)"),
        (Reply::status(401, "go away"), "go away (HTTP 401)"),
        (Reply::status(403, "<html>A proxy's page</html>"), "Forbidden (HTTP 403)"),
        (error(500, "Hopeless").header("x-should-retry", "false"), "Hopeless (HTTP 500)"),
    ] {
        let rig = Rig::new();
        rig.server.always(reply);
        assert_eq!(rig.say("completions/plain", "hello").await.failure(), format!("completions/plain: {words}"));
        assert_eq!(rig.server.requests().len(), 1);
    }
}

#[tokio::test]
async fn a_busy_provider_is_asked_three_times_at_most() {
    let rig = Rig::new();
    rig.server.then(error(429, "Slow down").header("retry-after", "0")).then(busy()).then(Reply::text("Hi"));
    let heard = rig.say("messages/plain", "hello").await;
    assert_eq!((heard.answer(), heard.all("notice").len()), ("Hi", 2));
    rig.server.always(busy());
    assert_eq!(rig.say("messages/plain", "hello").await.failure(), "messages/plain: Busy (HTTP 503)");
    assert_eq!(rig.server.requests().len(), 6);
}

#[tokio::test]
async fn retry_after_is_waited_out_unless_it_is_too_long() {
    let rig = Rig::new();
    rig.server.then(error(429, "Slow down").header("retry-after", "1")).then(Reply::text("Hi"));
    let heard = rig.say("local/plain", "hello").await;
    assert_eq!(heard.all("notice"), ["local/plain: Slow down (HTTP 429). Trying again in 1.0 s."]);
    let sent = rig.server.requests();
    assert!(sent[1].at - sent[0].at >= Duration::from_secs(1));

    for wait in ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"] {
        rig.server.then(error(429, "Slow down").header("retry-after", wait));
        assert!(rig.say("local/plain", "hello").await.failure().contains("Slow down (HTTP 429); try again in"));
    }
}

#[tokio::test]
async fn a_wait_for_a_retry_can_be_cancelled() {
    let rig = Rig::new();
    rig.server.always(error(429, "Slow down").header("retry-after", "59"));
    let stop = |event: Event, cancel: &CancellationToken| {
        if let Event::Notice(_) = event {
            cancel.cancel();
        }
    };
    assert_eq!(rig.watch(request("local/plain", "hello"), stop).await.outcome.ending, Ending::Aborted);
    assert_eq!(rig.server.requests().len(), 1);
}

#[tokio::test]
async fn an_overload_inside_a_stream_is_retried_only_before_any_output() {
    let overloaded =
        "data: {\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\",\"message\":\"Overloaded\"}}\n\n";
    let rig = Rig::new();
    rig.server.then(Reply::verbatim(overloaded)).then(Reply::text("Half").raw(overloaded));
    let heard = rig.say("messages/plain", "hello").await;
    assert_eq!((heard.failure(), &*heard.outcome.answer), ("messages/plain: Overloaded", "Half"));
    assert_eq!(rig.server.requests().len(), 2);
}

#[tokio::test]
async fn a_broken_stream_fails_the_run_and_leaves_a_transcript_that_the_next_turn_can_use() {
    let half = || Reply::new().reasoning("secret").answer("Half").tool("lookup", json!({}));
    for model in thinkers() {
        for (reply, cause) in [
            (half().cut(), "ended early"),
            (half().unfinished(), "ended early"),
            (half().raw("data: {oops\n\n"), "malformed"),
            (half().raw(b"data: \xff\n\n".as_slice()), "not UTF-8"),
        ] {
            let rig = Rig::new();
            rig.server.then(reply).then(Reply::text("Whole"));
            let heard = rig.say(&model, "first").await;
            assert!(heard.failure().contains(cause) && !heard.shows("secret"), "{heard:?}");
            assert_eq!(rig.say(&model, "second").await.answer(), "Whole");
            let sent = rig.server.last().text;
            assert!(sent.contains("Half") && !sent.contains("lookup") && !sent.contains("secret"), "{sent}");
        }
    }
}

#[tokio::test]
async fn a_stream_that_stalls_ends_at_the_providers_timeout() {
    let rig = Rig::with(|config, _| config["models"]["providers"]["responses"]["timeoutSeconds"] = json!(0.1));
    rig.server.then(Reply::text("Half").stall()).then(Reply::text("Whole"));
    assert!(rig.say("responses/plain", "first").await.failure().contains("nothing came for 0.1 s"));
    assert_eq!(rig.say("messages/plain", "second").await.answer(), "Whole");
}

#[tokio::test]
async fn untagged_text_that_broke_off_while_thinking_was_asked_for_stays_hidden() {
    let rig = Rig::new();
    rig.server.then(Reply::text("secret, with its closing tag still to come").cut());
    let heard = rig.say("completions/thinker", "/t high hello").await;
    assert!(heard.failure().contains("ended early") && !heard.shows("secret"), "{heard:?}");
}

#[tokio::test]
async fn a_page_that_is_no_stream_is_named_as_such() {
    for model in thinkers() {
        let rig = Rig::new();
        rig.server.then(Reply::status(200, "<html>\nLog in\n</html>\n"));
        assert!(rig.say(&model, "hello").await.failure().contains("check the provider's `baseUrl`"), "{model}");
    }
}

#[tokio::test]
async fn a_turn_that_the_provider_rejects_is_left_out_of_later_ones() {
    let rig = Rig::new();
    rig.server.then(error(400, "Too long")).then(Reply::text("Hi"));
    rig.say("messages/plain", "poison").await.failure();
    rig.say("messages/plain", "hello").await.answer();
    assert!(!rig.server.last().text.contains("poison") && rig.stored().contains("poison"));
}

#[tokio::test]
async fn a_key_that_the_provider_echoes_is_shown_and_stored_nowhere() {
    let rig = Rig::with(|config, url| {
        config["models"]["providers"]["messages"]["headers"] = json!({"x-proxy": "Token proxy-secret"});
        config["models"]["providers"]["messages"]["baseUrl"] = json!(url.replace("//", "//me:url-secret@"));
    });
    let echo = format!("Bad: {KEY} proxy-secret url-secret");
    let in_stream = format!("data: {}\n\n", json!({"error": {"message": echo}}));
    rig.server.then(error(503, &echo).header("retry-after", "0")).then(error(401, &echo));
    rig.server.then(Reply::verbatim(in_stream));
    for _ in 0..2 {
        let heard = rig.say("messages/plain", "/trace raw hello").await;
        assert!(heard.failure().contains("Bad: [hidden] [hidden] [hidden]") && !heard.shows("secret"), "{heard:?}");
    }
    assert!(!rig.stored().contains("secret"));
}

#[tokio::test]
async fn a_key_never_follows_a_redirect() {
    let (rig, elsewhere) = (Rig::new(), StandIn::start());
    rig.server.always(Reply::status(307, "").header("location", &format!("{}/v1/messages", elsewhere.url())));
    for (provider, _) in PROVIDERS {
        assert!(rig.say(&format!("{provider}/plain"), "hello").await.failure().contains("never follows a redirect"));
    }
    assert_eq!(elsewhere.connections(), 0);
}

#[tokio::test]
async fn a_key_that_cannot_be_a_header_is_not_repeated() {
    let rig = Rig::with(|config, _| config["models"]["providers"]["messages"]["apiKey"] = json!("sec\nret: x"));
    let heard = rig.say("messages/plain", "hello").await;
    assert!(heard.failure().contains("\"x-api-key\" has a character that cannot be sent") && !heard.shows("ret: x"));
}
