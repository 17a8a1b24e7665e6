//! What later turns carry of earlier ones.

use serde_json::json;
use thinkdial_runtime::Ending;
use thinkdial_tests::stand_in::{Reply, SIGNATURE};

use crate::rig::{Rig, SESSION, thinkers};

const REASONING: &str = "  né \"quoted\"\n\n";

#[tokio::test]
async fn signed_reasoning_goes_back_to_its_author_byte_for_byte() {
    for (model, pointer, expected) in [
        (
            "messages/thinker",
            "/messages/1/content/0",
            json!({"type": "thinking", "thinking": REASONING, "signature": SIGNATURE}),
        ),
        ("responses/thinker", "/input/1/encrypted_content", json!(SIGNATURE)),
        ("gemini/thinker", "/contents/1/parts/2", json!({"text": "", "thoughtSignature": SIGNATURE})),
        ("completions/thinker", "/messages/1/reasoning_content", json!(REASONING)),
        ("local/thinker", "/messages/1/thinking", json!(REASONING)),
    ] {
        let rig = Rig::new();
        rig.server.always(Reply::new().reasoning(REASONING).answer("Four."));
        for text in ["/t high 2+2?", "/t high sure?"] {
            rig.say(model, text).await.answer();
        }
        assert_eq!(rig.server.last().json().pointer(pointer), Some(&expected), "{}", rig.server.last().text);
    }
}

#[tokio::test]
async fn another_model_gets_the_answer_alone_and_switching_back_restores_the_rest() {
    for author in thinkers() {
        for other in thinkers().into_iter().filter(|other| *other != author).chain([author.replace("thinker", "plain")])
        {
            let rig = Rig::new();
            rig.server.then(Reply::new().reasoning("secret").answer("Four.")).always(Reply::text("Yes."));
            rig.say(&author, "2+2?").await.answer();
            rig.say(&other, "sure?").await.answer();
            let sent = rig.server.last().text;
            assert!(sent.contains("Four.") && !sent.contains("secret") && !sent.contains(SIGNATURE), "{sent}");
            rig.say(&author, "really?").await.answer();
            assert!(rig.server.last().text.contains("secret"), "{author}");
        }
    }
}

#[tokio::test]
async fn deepseek_gets_reasoning_content_on_every_earlier_answer() {
    let rig = Rig::with(|config, url| {
        config["models"]["providers"]["deepseek"] = json!({"baseUrl": format!("{url}/v1"), "apiKey": "stand-in"});
    });
    rig.server.always(Reply::text("Four."));
    rig.say("messages/plain", "2+2?").await.answer();
    rig.say("deepseek/deepseek-v4-pro", "/t high sure?").await.answer();
    assert_eq!(rig.server.last().json()["messages"][1]["reasoning_content"], "");
}

#[tokio::test]
async fn new_forgets_the_conversation_and_keeps_the_settings_and_the_history() {
    let rig = Rig::new();
    rig.server.always(Reply::text("Four."));
    for text in ["/think low", "2+2?"] {
        rig.say("local/thinker", text).await;
    }
    assert!(matches!(rig.say("local/thinker", "/new").await.outcome.ending, Ending::Replied(_)));
    rig.say("local/thinker", "hello").await.answer();
    let sent = rig.server.last().json();
    assert_eq!((&sent["messages"], &sent["think"]), (&json!([{"role": "user", "content": "hello"}]), &json!("low")));
    assert_eq!(rig.replies().await.len(), 2);
}

#[tokio::test]
async fn a_long_conversation_is_sent_whole_and_a_foreign_entry_is_passed_over() {
    let rig = Rig::new();
    rig.server.always(Reply::text("Four."));
    let turn = [json!({"user": {"text": "q", "timestamp": 1}}), json!({"assistant": {"text": "a"}}), json!("other")];
    let entries: Vec<_> = turn.iter().cycle().take(900).map(ToString::to_string).collect();
    rig.runtime.host().sessions().append(SESSION, &entries).unwrap();
    rig.say("local/plain", "2+2?").await.answer();
    assert_eq!(rig.server.last().json()["messages"].as_array().unwrap().len(), 601);
}
