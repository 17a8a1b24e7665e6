//! The framing of `rpc`, and the methods that the conformance cases leave out.

use std::io::Write;

use serde_json::{Value, json};
use thinkdial::limits;
use thinkdial_tests::Cli;

const GOOD: &str = r#"{"jsonrpc":"2.0","id":"next","method":"thinking.normalize","params":{"value":"MAX"}}"#;

fn responses(input: impl AsRef<[u8]>) -> Vec<Value> {
    Cli::new().pipe(["rpc"], input).ok().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_bad_line_gets_an_error_and_the_next_is_served() {
    let deep = format!(
        r#"{{"id":1,"method":"thinking.default","params":{{"provider":"a","model":"b","config":{}}}}}"#,
        "[".repeat(9999) + &"]".repeat(9999)
    );
    for (line, code, cause) in [
        (&b"{\"id\":"[..], -32700, "one JSON-RPC request a line"),
        (b"\xff", -32700, "UTF-8"),
        (b"7", -32600, "a JSON-RPC request object"),
        (b"[]", -32600, "a JSON-RPC request object"),
        (br#"{"id":1}"#, -32600, "no method"),
        (br#"{"id":1,"method":"thinking.polcy"}"#, -32601, "did you mean thinking.policy?"),
        (br#"{"id":1,"method":"thinking.policy","params":{"provider":"zai"}}"#, -32602, "missing field `model`"),
        (br#"{"id":1,"method":"thinking.policy","params":{"provider":1}}"#, -32602, "invalid provider"),
        (br#"{"id":1,"method":"thinking.policy","params":["zai","glm-5"]}"#, -32602, "named fields"),
        (deep.as_bytes(), -32602, "128 levels of nesting"),
    ] {
        let [bad, next] = responses([line, b"\n", GOOD.as_bytes()].concat()).try_into().unwrap();
        assert_eq!(bad["error"]["code"], code, "{bad}");
        assert!(bad["error"]["message"].as_str().unwrap().contains(cause), "{bad}");
        assert_eq!(next, json!({"jsonrpc": "2.0", "id": "next", "result": {"level": "max"}}));
    }
}

#[test]
fn any_parameter_may_be_nested_up_to_the_limit_and_no_further() {
    let response = |depth| {
        let (unused, brackets) = ("[".repeat(depth) + &"]".repeat(depth), "[".repeat(200));
        let params = format!(r#"{{"text":"\"{brackets}","unused":{unused}}}"#);
        responses(format!(r#"{{"id":1,"method":"directives.parse","params":{params}}}"#)).remove(0)
    };
    assert_eq!(response(limits::DEPTH)["result"]["directiveOnly"], false);
    assert!(response(limits::DEPTH + 1)["error"]["message"].as_str().unwrap().contains("128 levels of nesting"));
}

#[test]
fn an_oversized_line_is_refused_before_it_ends() {
    let cli = Cli::new();
    let mut rpc = cli.rpc(&[]);
    rpc.input.write_all(&vec![b'x'; limits::REQUEST.bytes + 1]).unwrap();
    assert_eq!(rpc.receive()["error"]["message"], "a request is limited to 128 MiB; use a smaller one");
    writeln!(rpc.input, "and the rest\n{GOOD}").unwrap();
    assert_eq!(rpc.receive()["id"], "next");
}

#[test]
fn notifications_and_blank_lines_get_no_response_and_a_batch_gets_one() {
    let notification = r#"{"jsonrpc":"2.0","method":"plugins.list"}"#;
    let input = format!("\u{feff}{notification}\r\n\r\n[{notification}]\n[{GOOD},{notification},1]\r\n");
    let [batch] = responses(input).try_into().unwrap();
    assert_eq!(batch.as_array().unwrap().len(), 2);
    assert_eq!((&batch[0]["id"], &batch[1]["error"]["code"]), (&json!("next"), &json!(-32600)));
}

#[test]
fn an_id_and_a_body_keep_their_bytes() {
    let (id, body) = ("18446744073709551617", r#"{"z":1.50,"a":"\ud83d\u00e9","n":123456789012345678901234567890"#);
    let params = format!(r#"{{"provider":"zai","model":"glm-4.7","level":"off","body":{body}}}}}"#);
    let said = Cli::new().pipe(["rpc"], format!(r#"{{"id":{id},"method":"request.shape","params":{params}}}"#)).ok();
    assert!(said.contains(id) && said.contains(&format!(r#"{body},"thinking":"#)), "{said}");
}

#[test]
fn a_launch_gets_the_effort_and_the_budget_in_place_of_inherited_ones() {
    let cli = Cli::new();
    let mut rpc = cli.rpc(&[]);
    let mut launch = |level| {
        let args = ["-p", "--effort=max"];
        let env = json!({"MAX_THINKING_TOKENS": "5", "CLAUDE_CODE_EFFORT_LEVEL": "max", "KEPT": "1"});
        let params =
            json!({"provider": "claude-cli", "model": "claude-sonnet-4-6", "level": level, "args": args, "env": env});
        let result = rpc.call("launch.shape", params);
        json!([result["args"], result["env"]])
    };
    let env = json!({"MAX_THINKING_TOKENS": "8192", "CLAUDE_CODE_DISABLE_ADAPTIVE_THINKING": "1", "KEPT": "1"});
    assert_eq!(launch("medium"), json!([["-p", "--effort", "medium"], env]));
    assert_eq!(launch("adaptive"), json!([["-p"], {"KEPT": "1"}]));
}

#[test]
fn a_reply_that_is_all_reasoning_comes_with_a_notice() {
    let cli = Cli::new();
    let split =
        cli.rpc(&[]).call("reply.filter", json!({"text": "First", "startsInReasoning": true, "stopReason": "length"}));
    assert_eq!([&split["text"], &split["reasoning"]], ["", "First"]);
    assert!(split["notice"].as_str().unwrap().contains("output limit"));
}
