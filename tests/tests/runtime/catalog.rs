//! Discovery, and catalogs from the network.

use serde_json::json;
use thinkdial::{Home, Host, ModelRef};
use thinkdial_runtime::Ending;
use thinkdial_tests::stand_in::Reply;

use crate::rig::Rig;

fn ollama() -> Rig {
    Rig::with(|config, url| config["models"]["providers"]["ollama"] = json!({"baseUrl": url}))
}

fn capable_of(capabilities: &[&str]) -> Reply {
    Reply::status(200, json!({"capabilities": capabilities}))
}

#[tokio::test]
async fn a_server_is_asked_once_whether_a_model_can_think() {
    let rig = ollama();
    rig.server.page("/api/show", capable_of(&["completion", "thinking"])).always(Reply::text("Hi"));
    for _ in 0..2 {
        rig.say("ollama/qwen3", "/t high hello").await.answer();
    }
    let asked: Vec<_> = rig.server.requests_to("/api/show").iter().map(|probe| probe.json()).collect();
    assert_eq!((asked, &rig.server.last().json()["think"]), (vec![json!({"model": "qwen3"})], &json!("high")));

    rig.server.page("/api/show", capable_of(&["completion"]));
    assert!(matches!(rig.say("ollama/smol", "/t high hello").await.outcome.ending, Ending::Refused(_)));
}

#[tokio::test]
async fn a_refusal_says_when_the_server_could_not_tell_and_the_question_is_asked_again() {
    let rig = ollama();
    rig.server.page("/api/show", Reply::status(404, json!({"error": "model 'qwen3' not found"})));
    let notice = "cannot learn whether ollama/qwen3 can think: model 'qwen3' not found (HTTP 404)";
    assert_eq!(rig.say("ollama/qwen3", "/t high hello").await.all("notice"), [notice]);
    rig.server.page("/api/show", capable_of(&["thinking"]));
    assert!(matches!(rig.say("ollama/qwen3", "/t high").await.outcome.ending, Ending::Replied(_)));
}

#[tokio::test]
async fn a_fallback_is_discovered_too() {
    let rig = Rig::with(|config, url| {
        config["models"]["providers"]["ollama"] = json!({"baseUrl": url});
        config["agents"] =
            json!({"defaults": {"model": {"primary": "messages/thinker", "fallbacks": ["ollama/qwen3"]}}});
    });
    rig.server.page("/api/show", capable_of(&["thinking"])).then(Reply::status(401, "No")).then(Reply::text("Hi"));
    rig.say("messages/thinker", "/t high hello").await.answer();
    assert_eq!(rig.server.last().json()["think"], "high");
}

#[tokio::test]
async fn an_ollama_server_lists_its_models() {
    let rig = ollama();
    assert!(rig.runtime.served_models("ollama").await.unwrap_err().to_string().starts_with("cannot list"));
    rig.server.page("/api/tags", Reply::status(200, json!({"models": [{"name": "a:latest"}, {"name": "b:8b"}]})));
    assert_eq!(rig.runtime.served_models("ollama").await.unwrap(), ["a", "b:8b"].map(|id| ModelRef::new("ollama", id)));
    assert_eq!(rig.runtime.served_models("messages").await.unwrap(), []);
}

#[tokio::test]
async fn a_catalog_is_downloaded_with_progress_and_a_token_in_its_address_is_kept_nowhere() {
    let home = tempfile::tempdir().unwrap();
    let rig = Rig::on(Host::builder().home(Home::at(home.path())), |_, _| {});
    let catalog = json!([{"provider": "acme", "id": "large", "reasoning": true}]).to_string();
    rig.server.page("/old?token=secret", Reply::status(301, "").header("location", "/rows.json"));
    rig.server.page("/rows.json", Reply::status(200, &catalog));

    let (url, mut last) = (rig.server.url() + "/old?token=secret", None);
    let report = rig.runtime.import_catalog(&url, |bytes, total| last = Some((bytes, total))).await.unwrap();
    assert_eq!((report.models, last), (1, Some((catalog.len() as u64, Some(catalog.len() as u64)))));
    assert!(!report.path.to_string_lossy().contains("secret"));
    assert!(rig.runtime.host().models().contains(&ModelRef::new("acme", "large")));

    for (reply, cause) in [
        (Reply::status(403, "token secret is wrong"), "token [hidden] is wrong (HTTP 403)"),
        (Reply::status(200, "<html>"), "127.0.0.1/old"),
        (Reply::status(200, " ".repeat(65 << 20)), "64 MiB"),
    ] {
        rig.server.page("/rows.json", reply);
        let error = rig.runtime.import_catalog(&url, |_, _| {}).await.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(std::fs::read_to_string(report.path).unwrap(), catalog);
}
