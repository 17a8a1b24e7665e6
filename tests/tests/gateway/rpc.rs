//! Chat over standard input and output.

use serde_json::{Value, json};
use thinkdial_tests::{
    Cli,
    stand_in::{Reply, StandIn},
};

use crate::rig::{Heard, config, is_ending, message, texts};

/// Everything that `rpc` writes for these calls.
fn output(cli: &Cli, calls: &[(&str, Value)]) -> Vec<Value> {
    let line = |(method, params): &(&str, Value)| {
        format!("{}\n", json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params}))
    };
    let out = cli.pipe(["rpc"], calls.iter().map(line).collect::<String>()).ok();
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn runs_under_way_finish_before_rpc_ends_and_their_events_are_notifications() {
    let server = StandIn::start();
    server.then(Reply::text("b")).then(Reply::text("d"));
    let cli = Cli::with_config(config(&server));
    let lines = output(&cli, &[("chat.send", message("a")), ("chat.send", message("c"))]);
    assert_eq!(lines[0]["result"]["status"], "started");
    let finals =
        lines.iter().filter(|line| line["method"] == "chat" && line.get("id").is_none() && is_ending(&line["params"]));
    let mut answers: Vec<_> = finals.map(|line| Heard(vec![line["params"].clone()]).answer().to_owned()).collect();
    answers.sort();
    assert_eq!(answers, ["b", "d"]);
    assert_eq!(
        texts(&output(&cli, &[("chat.history", json!({"sessionKey": "main"}))])[0]["result"]),
        ["a", "b", "c", "d"]
    );
}

#[test]
fn a_program_that_starts_no_run_gets_only_responses_and_causes_no_request() {
    let server = StandIn::start();
    let calls = [
        ("sessions.patch", json!({"key": "main", "model": "ollama/deep"})),
        ("chat.history", json!({"sessionKey": "main"})),
        ("models.list", json!({})),
    ];
    let lines = output(&Cli::with_config(config(&server)), &calls);
    assert!(lines.len() == 3 && lines.iter().all(|line| line["result"].is_object()), "{lines:?}");
    assert_eq!(server.connections(), 0);
}

#[test]
fn a_run_streams_while_rpc_waits_for_input_and_can_be_aborted() {
    let server = StandIn::start();
    server.then(Reply::text("So far").stall());
    let cli = Cli::with_config(config(&server));
    let mut rpc = cli.rpc(&[]);
    rpc.call("chat.send", message("go"));
    while rpc.receive()["params"]["deltaText"] != "So far" {}
    assert_eq!(rpc.call("chat.abort", json!({"sessionKey": "main"}))["aborted"], true);
    while rpc.receive()["params"]["state"] != "aborted" {}
}
