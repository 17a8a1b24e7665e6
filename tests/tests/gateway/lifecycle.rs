//! Starting, reloading, heartbeats and stopping.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use serde_json::json;
use thinkdial_tests::{Cli, stand_in::Reply};

use crate::rig::{Rig, hear, history, texts};

#[test]
fn serve_prints_a_link_with_its_port_and_token() {
    let cli = Cli::with_config(json!({"gateway": {"auth": {"token": "sesame"}}}));
    let mut child = cli.command(["serve", "--port", "0"]).stdout(Stdio::piped()).spawn().unwrap();
    let link = BufReader::new(child.stdout.take().unwrap()).lines().next();
    child.kill().and_then(|()| child.wait()).unwrap();
    let link = link.unwrap().unwrap();
    let port = link.strip_prefix("http://127.0.0.1:").and_then(|rest| rest.strip_suffix("/#token=sesame"));
    assert!(port.is_some_and(|port| port.parse::<std::num::NonZeroU16>().is_ok()), "{link}");
}

#[test]
fn a_port_in_use_is_an_error_that_says_how_to_choose_another() {
    let rig = Rig::new();
    let ran = rig.cli.run(["serve", "--port", &rig.gateway.port.to_string()]);
    assert!(ran.code == Some(1) && ran.err.contains("choose another port with --port"), "{ran:?}");
}

#[test]
fn a_changed_configuration_or_catalog_is_taken_up_and_told() {
    let mut rig = Rig::new();
    let mut client = rig.gateway.client("read");
    rig.reconfigure(|config| config["agents"]["defaults"]["thinkingDefault"] = json!("high"));
    assert_eq!(client.event_with("reason", "reload").get("sessionKey"), None);
    assert_eq!(history(&mut client)["thinkingLevel"], "high");

    let catalog =
        rig.cli.write("acme.json", json!([{"provider": "acme", "id": "large", "reasoning": true}]).to_string());
    rig.cli.run(["catalog", "import", catalog.to_str().unwrap()]).ok();
    client.event_with("reason", "reload");
    assert!(
        client.call("models.list", json!({}))["models"]
            .as_array()
            .unwrap()
            .iter()
            .any(|model| model["provider"] == "acme")
    );
}

#[test]
fn a_heartbeats_alert_is_told_and_a_quiet_one_is_not() {
    let mut rig = Rig::new();
    rig.server.then(Reply::text("NO_REPLY")).then(Reply::new().reasoning("Checking.").answer("The disk is full."));
    rig.server.always(Reply::text("NO_REPLY"));
    let mut client = rig.gateway.client("read");
    rig.reconfigure(|config| config["agents"]["defaults"]["heartbeat"] = json!({"every": "1s"}));
    let heard = hear(&mut client);
    assert_eq!((heard.answer(), &heard.ending()["sessionKey"]), ("The disk is full.", &json!("main")));
    assert!(!heard.shows("Checking.") && !heard.shows("NO_REPLY"));
    assert_eq!(texts(&history(&mut client)).last(), Some(&"The disk is full."));
}

#[cfg(unix)]
#[test]
fn sigterm_stops_the_runs_keeps_what_they_said_and_tells_the_clients() {
    use rustix::process::{Pid, Signal, kill_process};
    use thinkdial_tests::gateway::Gateway;

    let mut rig = Rig::new();
    rig.server.then(Reply::text("So far").stall());
    let (mut client, _stranger) = (rig.gateway.client("write"), rig.gateway.stranger());
    client.call("chat.send", crate::rig::message("go"));
    client.event_with("state", "delta");
    kill_process(Pid::from_child(&rig.gateway.child), Signal::TERM).unwrap();
    assert!(client.event_with("state", "aborted")["errorMessage"].as_str().unwrap().contains("shutting down"));
    client.event_with("event", "shutdown");
    assert_eq!(client.closed(), Some(1012));
    drop(client);
    assert_eq!(rig.gateway.child.wait().unwrap().code(), Some(0));
    assert_eq!(texts(&history(&mut Gateway::start(&rig.cli).client("read")))[..2], ["go", "So far"]);
}
