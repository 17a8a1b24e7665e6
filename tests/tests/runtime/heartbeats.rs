//! Heartbeats.

use serde_json::{Value, json};
use thinkdial::delivery::HEARTBEAT_PROMPT;
use thinkdial_runtime::{Alert, CancellationToken};
use thinkdial_tests::stand_in::Reply;

use crate::rig::{Rig, SESSION};

fn beating(heartbeat: Value) -> Rig {
    Rig::with(|config, _| config["agents"] = json!({"defaults": {"model": "local/thinker", "heartbeat": heartbeat}}))
}

async fn beat(rig: &Rig) -> Vec<String> {
    let alert = rig.runtime.heartbeat("main", CancellationToken::new()).await.unwrap();
    alert.into_iter().flat_map(|alert| alert.payloads).map(|payload| payload.text).collect()
}

#[tokio::test]
async fn there_is_no_heartbeat_without_an_interval() {
    let rig = beating(json!({"prompt": "Anything?"}));
    assert_eq!((beat(&rig).await, rig.server.connections()), (vec![], 0));
}

#[tokio::test]
async fn a_quiet_heartbeat_delivers_and_stores_nothing() {
    let rig = beating(json!({"every": "30m", "includeReasoning": true}));
    for quiet in ["NO_REPLY", "**HEARTBEAT_OK** all is well", ""] {
        rig.server.then(Reply::new().reasoning("Checking.").answer(quiet));
        assert_eq!(beat(&rig).await, [""; 0]);
    }
    assert_eq!(rig.server.last().json()["messages"], json!([{"role": "user", "content": HEARTBEAT_PROMPT}]));
    assert_eq!(rig.runtime.host().sessions().get(SESSION).unwrap(), None);
}

#[tokio::test]
async fn a_probes_directives_hold_for_its_run_and_never_change_the_session() {
    for (prompt, calls) in [("/think high Anything?", 1), ("/think high /verbose on", 0)] {
        let rig = beating(json!({"every": "30m", "prompt": prompt}));
        rig.server.always(Reply::text("The disk is full."));
        assert_eq!(beat(&rig).await.len(), calls);
        assert!(rig.server.requests().iter().all(|sent| sent.json()["think"] == "high"));
        let session = rig.runtime.host().sessions().get(SESSION).unwrap().unwrap_or_default();
        assert_eq!((session.thinking_level, session.verbose_level, session.reasoning_level), (None, None, None));
    }
}

#[tokio::test]
async fn reasoning_goes_beside_an_alert_only_under_include_reasoning() {
    for (included, expected) in [(false, &["Full."][..]), (true, &["Thinking\n\n_Checking._", "Full."])] {
        let rig = beating(json!({"every": "30m", "includeReasoning": included}));
        rig.say("local/thinker", "/reasoning on").await;
        rig.server.then(Reply::new().reasoning("Checking.").answer("Full."));
        assert_eq!(beat(&rig).await, expected);
        assert_eq!(rig.replies().await[0].text, "Full.");
    }
}

#[tokio::test]
async fn the_timer_keeps_beating_after_a_failure_until_it_is_cancelled() {
    let (rig, cancel) = (beating(json!({"every": "10ms"})), CancellationToken::new());
    rig.server.then(Reply::status(401, "No")).then(Reply::text("NO_REPLY")).then(Reply::text("Full."));
    let mut alerts = Vec::new();
    let deliver = |alert: Alert| {
        alerts.push((alert.session_key, alert.payloads[0].text.clone()));
        cancel.cancel();
    };
    rig.runtime.heartbeats(cancel.clone(), deliver).await;
    assert_eq!((alerts, rig.server.requests().len()), (vec![(SESSION.into(), "Full.".into())], 3));
}
