//! The `llm-task` tool, loaded from its library.

use std::sync::Mutex;

use serde_json::{Value, json};
use thinkdial::{Completion, Host, Level, PluginOrigin, TurnRequest};

use crate::rig::*;

fn host(settings: Value) -> Host {
    let entries = json!({"llm-task": {"enabled": true, "config": settings}});
    let config = json!({"agents": {"defaults": {"model": "zai/glm-4.7"}}, "plugins": {"entries": entries}});
    let host = host_with(&["thinkdial-plugin-llm-task"], config);
    assert_eq!(host.plugins()[0].origin, PluginOrigin::Loaded);
    host
}

/// The tool's result when the model gives `reply`, and each completion that it asked for.
fn run(host: &Host, arguments: Value, reply: &str) -> (Result<String, String>, Vec<Completion>) {
    let asked = Mutex::new(Vec::new());
    let output = call(host, "hi").run_tool("llm-task", &arguments.to_string(), &|_, completion| {
        asked.lock().unwrap().push(completion.clone());
        Ok(reply.into())
    });
    (output.result.map_err(|error| error.to_string()), asked.into_inner().unwrap())
}

/// The error of a task that must not reach a model.
#[track_caller]
fn refusal(host: &Host, arguments: Value) -> String {
    let (result, asked) = run(host, arguments, "{}");
    assert_eq!(asked, []);
    result.unwrap_err()
}

#[test]
fn for_every_model_and_level_it_refuses_what_think_refuses_in_the_same_words() {
    let host = host(json!({}));
    let mut refusals = 0;
    for (model, level) in host.models().iter().flat_map(|model| Level::ALL.map(|level| (model, level))) {
        let text = format!("/think {level}");
        let request = TurnRequest { model: Some(model), dry_run: true, ..TurnRequest::new("test", &text) };
        let turn = host.prepare_turn(&request).unwrap();
        let task = json!({"prompt": "go", "provider": model.provider, "model": model.model, "thinking": level});
        if turn.is_error {
            assert_eq!(Some(refusal(&host, task)), turn.reply);
            refusals += 1;
        } else {
            assert_eq!(run(&host, task, "{}").1[0].thinking, Some(level));
        }
    }
    assert!(refusals > 0);
}

#[test]
fn thinking_is_normalised_blank_means_no_override_and_nonsense_is_refused() {
    let host = host(json!({}));
    let level = |word: Value| run(&host, json!({"prompt": "go", "thinking": word}), "1").1[0].thinking;
    assert_eq!([level(" ON ".into()), level(" ".into()), level(Value::Null)], [Some(Level::Low), None, None]);
    assert_eq!(refusal(&host, json!({"prompt": "go", "thinking": "banana"})), r#"Invalid thinking level "banana"."#);
}

#[test]
fn the_model_gets_the_task_the_input_and_the_schema() {
    let task = json!({"prompt": "Count.", "input": ["a", "b"], "schema": {"type": "integer"}});
    let (result, asked) = run(&host(json!({})), task, "2");
    assert_eq!(result.unwrap(), "2");
    assert_eq!(
        asked[0].prompt,
        "Count.\n\nInput:\n[\"a\",\"b\"]\n\nJSON Schema of the answer:\n{\"type\":\"integer\"}"
    );
    assert_has(asked[0].system.as_ref().unwrap(), "one JSON value");
}

#[test]
fn an_answer_keeps_its_digits_loses_its_fence_and_has_to_be_json() {
    let host = host(json!({}));
    let answer = |reply| run(&host, json!({"prompt": "go"}), reply).0;
    for reply in ["[123456789012345678901234567890]\n", "```JSON\r\n[123456789012345678901234567890]\r\n```"] {
        assert_eq!(answer(reply).unwrap(), "[123456789012345678901234567890]");
    }
    for reply in ["", "Sure! {}", "```", "{} {}"] {
        assert_has(answer(reply).unwrap_err(), "zai/glm-4.7 did not answer in JSON");
    }
}

#[test]
fn an_answer_is_held_to_the_schema() {
    let host = host(json!({}));
    let schema = json!({
        "type": "object",
        "required": ["tags"],
        "properties": {"tags": {"type": "array", "items": {"$ref": "#/$defs/tag"}}},
        "$defs": {"tag": {"type": "string", "pattern": "^[a-z]+$"}},
    });
    let answer = |reply| run(&host, json!({"prompt": "go", "schema": schema}), reply).0;
    assert_eq!(answer(r#"{"tags": ["ok"]}"#).unwrap(), r#"{"tags": ["ok"]}"#);
    assert_has(answer(r#"{"tags": ["ok", "NO"]}"#).unwrap_err(), "does not match the schema: at '/tags/1', ");
    assert_has(answer("{}").unwrap_err(), "missing properties 'tags'");
}

#[test]
fn a_recursive_schema_takes_the_deepest_answer_and_a_circular_one_is_an_error() {
    let host = host(json!({}));
    let lists = (0..8).fold(json!({"type": "array", "items": {"$ref": "#"}}), |inner, _| json!({"allOf": [inner]}));
    let deepest = "[".repeat(127) + &"]".repeat(127);
    assert_eq!(run(&host, json!({"prompt": "go", "schema": lists}), &deepest).0.unwrap(), deepest);
    assert!(run(&host, json!({"prompt": "go", "schema": {"$ref": "#"}}), "1").0.is_err());
}

#[test]
fn a_schema_that_is_invalid_too_large_or_reaches_outside_is_refused_before_the_call() {
    let (host, folder) = (host(json!({})), Folder::new());
    let refused = |schema| refusal(&host, json!({"prompt": "go", "schema": schema}));
    assert_has(refused(json!({"type": "text"})), "The schema is invalid: at '/type'");
    assert_has(refused(json!({"description": "x".repeat(70_000)})), "limited to 64 KiB");
    assert_has(refused(json!({"allOf": vec![json!({"$ref": "#"}); 33]})), "32 references");

    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let file = folder.put("schema.json", "{}");
    for url in [format!("http://{}/schema", server.local_addr().unwrap()), format!("file://{}", file.display())] {
        assert_has(refused(json!({"$ref": url})), "which is never fetched");
    }
    server.set_nonblocking(true).unwrap();
    assert!(server.accept().is_err());
}

#[test]
fn bad_arguments_are_refused_before_the_call() {
    let host = host(json!({}));
    assert_has(refusal(&host, json!({})), "missing field `prompt`");
    assert_has(refusal(&host, json!({"prompt": " "})), "The prompt is empty");
    assert_has(refusal(&host, json!({"prompt": "go", "thinking": 3})), "expected a string");
}

#[test]
fn the_operator_chooses_the_usual_model_and_the_allowed_ones() {
    let chosen = host(json!({"defaultProvider": "xai", "defaultModel": "grok-4.5", "allowedModels": ["xai/grok-4.5"]}));
    let asked = run(&chosen, json!({"prompt": "go", "provider": "", "model": ""}), "1").1;
    assert_eq!((asked[0].provider.as_deref(), asked[0].model.as_deref()), (Some("xai"), Some("grok-4.5")));
    assert_has(refusal(&chosen, json!({"prompt": "go", "model": "grok-4.7"})), "xai/grok-4.7 is not among");
    assert_has(
        refusal(&chosen, json!({"prompt": "go", "provider": "google"})),
        "No model is named for the provider google",
    );

    for mistake in [json!({"allowedModels": "xai/grok-4.5"}), json!({"allowedModel": []})] {
        assert_has(refusal(&host(mistake), json!({"prompt": "go"})), "plugins.entries.llm-task.config is invalid");
    }
}
