//! What a loaded tool gets from the host.

use serde_json::{Value, json};
use thinkdial::{Call, Host, Level, ToolOutput};

use crate::rig::*;

fn host(mut defaults: Value) -> Host {
    defaults["model"] = "scripted/steady".into();
    let entries = json!({"echo": {"enabled": true, "config": {"greeting": "hi"}}});
    let config = json!({"agents": {"defaults": defaults}, "plugins": {"entries": entries}});
    host_with(&["fixture-tool", "fixture-scripted"], config)
}

/// Runs the tool. A completion is answered with the model and the request that would be sent to it.
fn echo(call: &Call, arguments: Value) -> ToolOutput {
    call.run_tool("echo", &arguments.to_string(), &|call, _| {
        Ok(format!("{} {}", call.model, call.shape("{}", &[])?.body))
    })
}

fn answers(call: &Call, arguments: Value) -> Vec<Value> {
    serde_json::from_str(&echo(call, arguments).result.unwrap()).unwrap()
}

fn levels(call: &Call, query: Value) -> String {
    let policy = &answers(call, json!({"policy": query}))[0];
    policy["levels"].as_array().unwrap().iter().map(|level| level["id"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_tool_is_off_until_it_is_enabled() {
    let off = host_with(&["fixture-tool"], "{ agents: { defaults: { model: 'any/model' } } }");
    assert_eq!(off.tools(), []);
    assert_has(echo(&call(&off, "hi"), json!({})).result.unwrap_err(), "there is no tool \"echo\"");
    assert_eq!(host(json!({})).tools()[0].name, "echo");
}

#[test]
fn a_tool_reads_its_config_normalises_a_word_and_leaves_trace_lines() {
    let output = echo(&call(&host(json!({})), "hi"), json!({}));
    assert_eq!(output.result.unwrap(), r#"[[{"greeting":"hi"},"xhigh"]]"#);
    assert_eq!(output.trace, ["🔎 echo: one thread"]);
}

#[test]
fn a_policy_query_defaults_to_the_calling_run_and_can_name_a_runtime_or_a_catalog() {
    let call = call(&host(json!({"models": {"zai/glm-4.7": {"agentRuntime": {"id": "other"}}}})), "hi");
    assert_eq!(levels(&call, json!({})), "off low high ultra");
    assert_eq!(levels(&call, json!({"agent_runtime": "other"})), "off low high");
    assert_eq!(levels(&call, json!({"provider": "ZAI", "model": "glm-4.7"})), "off low");
    let rows = json!([{"provider": "scripted", "id": "steady", "thinkingLevelMap": {"high": null}}]);
    assert_eq!(levels(&call, json!({"catalog": rows})), "off low ultra");
    assert_has(echo(&call, json!({"policy": {"provider": "zai"}})).result.unwrap_err(), "No model is named for");
}

#[test]
fn a_tool_re_enters_the_host_from_many_threads_even_while_it_reloads() {
    let folder = Folder::new();
    folder.copy("fixture-tool");
    folder.copy("fixture-scripted");
    let config =
        "{ agents: { defaults: { model: 'scripted/steady' } }, plugins: { entries: { echo: { enabled: true } } } }";
    let host = folder.builder().config_file(folder.put("config.json5", config)).reloadable().build().unwrap();
    let arguments = json!({"threads": 8, "complete": {"prompt": "hi"}}).to_string();
    let output = call(&host, "hi").run_tool("echo", &arguments, &|call, _| {
        host.reload()?;
        Ok(levels(call, json!({"model": "not-cached"})))
    });
    assert_eq!(output.result.unwrap(), json!(vec!["off low high ultra"; 8]).to_string());
    assert_eq!(output.trace.len(), 8);
}

#[test]
fn a_tool_cannot_flood_the_trace() {
    assert_eq!(echo(&call(&host(json!({})), "hi"), json!({"threads": 120})).trace.len(), 100);
}

#[test]
fn the_operators_ceiling_binds_a_tool_that_does_not_ask_first() {
    let call = call(&host(json!({"thinkingMax": "low", "thinkingDefault": "high"})), "hi");
    assert_eq!(levels(&call, json!({})), "off low");
    assert_eq!(answers(&call, json!({"complete": {}})), [r#"scripted/steady {"depth":"low"}"#]);
    let refusal = echo(&call, json!({"complete": {"thinking": Level::High}})).result.unwrap_err();
    assert_eq!(
        refusal.to_string(),
        r#"Thinking level "high" is not supported for scripted/steady. Use one of: off, low."#
    );
}

#[test]
fn a_tools_completion_never_gets_a_paid_tier() {
    let params = json!({"fastMode": true, "serviceTier": "priority"});
    let host = host(json!({"fastModeDefault": true, "models": {"openai/gpt-5.5": {"params": params}}}));
    let run = host.prepare_turn(&thinkdial::TurnRequest::new("test", "/fast on hi")).unwrap().run;
    let call = run.call(&"openai/gpt-5.5".parse().unwrap()).unwrap();
    assert_has(call.shape("{}", &[]).unwrap().body, "priority");
    let sent = answers(&call, json!({"complete": {"fast": true, "service_tier": "priority"}}))[0].to_string();
    assert!(sent.contains("openai/gpt-5.5") && !sent.contains("priority"), "{sent}");
}

#[test]
fn bad_arguments_and_a_panic_on_either_side_are_errors() {
    let call = call(&host(json!({})), "hi");
    let error =
        |arguments: &str| call.run_tool("echo", arguments, &|_, _| panic!("the application broke")).result.unwrap_err();
    for arguments in ["", "[]", "{\"cut", &"{\"a\":".repeat(200)] {
        assert_has(error(arguments), "the arguments are not a JSON object");
    }
    assert_has(error(r#"{"panic": true}"#), "plugin echo panicked (the tool broke)");
    assert_has(error(r#"{"complete": {}}"#), "the application broke");
    assert_has(error(r#"{"policy": {"model": "profile"}}"#), "plugin scripted panicked (the profile hook broke)");
}
