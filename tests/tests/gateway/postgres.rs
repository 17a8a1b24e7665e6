//! Gateways that share a database. These run when `THINKDIAL_TEST_POSTGRES` names a server.

#[expect(dead_code, reason = "the store's own tests use the rest")]
#[path = "../../../host/runtime/tests/postgres/cluster.rs"]
mod cluster;

use cluster::{Database, Proxy};
use serde_json::json;
use thinkdial_tests::stand_in::Reply;

use crate::rig::{Rig, history, say, texts};

fn gateway_on(url: &str) -> Rig {
    Rig::with(|config| config["session"] = json!({"store": url}))
}

#[test]
fn two_gateways_on_one_database_see_each_others_patches_and_chats() {
    let Some(database) = Database::create() else { return };
    let rigs = [(); 2].map(|()| gateway_on(database.url().as_str()));
    let [mut here, mut there] = rigs.each_ref().map(|rig| rig.gateway.client("write"));
    assert_eq!(here.call("sessions.patch", json!({"key": "main", "thinkingLevel": "high"}))["path"], "postgres");
    assert_eq!(there.event_with("reason", "external")["session"]["thinkingLevel"], "high");
    there.call("sessions.patch", json!({"key": "main", "fastMode": "auto"}));
    let row = &here.event_with("reason", "external")["session"];
    assert_eq!(json!([row["thinkingLevel"], row["fastMode"]]), json!(["high", "auto"]));

    rigs[1].server.then(Reply::text("Hello."));
    assert_eq!(say(&mut there, "hi").stream("call")[0]["settings"]["thinking"]["level"], "high");
    assert_eq!(texts(&history(&mut here)), ["hi", "Hello."]);
}

#[test]
fn a_lost_database_is_an_error_and_never_a_confirmation() {
    let Some(database) = Database::create() else { return };
    let proxy = Proxy::to(&database);
    let rig = gateway_on(proxy.url.as_str());
    let mut client = rig.gateway.client("write");
    client.call("sessions.patch", json!({"key": "main", "thinkingLevel": "low"}));

    proxy.close();
    let error = client.try_call("sessions.patch", json!({"key": "main", "thinkingLevel": "high"})).unwrap_err();
    let heard = say(&mut client, "/think high");
    assert_eq!(json!([error["code"], heard.ending()["state"]]), json!(["UNAVAILABLE", "error"]));
    for place in ["127.0.0.1", "thinkdial_test"] {
        assert!(!error.to_string().contains(place) && !heard.shows(place), "{error} {heard:?}");
    }
    assert_eq!(client.call("thinking.normalize", json!({"value": "max"}))["level"], "max");

    proxy.open();
    assert_eq!(history(&mut client)["thinkingLevel"], "low");
}
