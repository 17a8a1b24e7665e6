//! Replays the cases in `tests/conformance`.

use std::fs;

use serde_json::{Value, json};
use thinkdial_tests::{Cli, Rpc, bundled_packages, plugin_dir, root};

#[test]
fn every_case_passes_with_the_linked_plugins() {
    replay(Cli::new().rpc(&[]));
}

#[test]
fn every_case_passes_with_the_built_libraries() {
    let (cli, libraries) = (Cli::new(), plugin_dir(bundled_packages()));
    let mut rpc = cli.rpc(&["--no-bundled", "--plugin-dir", libraries.path().to_str().unwrap()]);
    let listed = rpc.call("plugins.list", json!({}));
    let is_loaded = |plugin: &&Value| plugin["origin"] == "loaded" && plugin["status"] == "ok";
    assert_eq!(listed["plugins"].as_array().unwrap().iter().filter(is_loaded).count(), bundled_packages().len());
    replay(rpc);
}

fn replay(mut rpc: Rpc) {
    let read = |name| fs::read_to_string(root().join(format!("tests/conformance/{name}.jsonl"))).unwrap();
    let cases = ["policy", "wire", "directives"].map(read).concat();
    let failure = |line| {
        let case: Value = serde_json::from_str(line).unwrap();
        check(&mut rpc, &case).err().map(|problem| format!("{}: {problem}", case["id"]))
    };
    assert!(cases.lines().count() > 1000);
    assert_eq!(cases.lines().filter_map(failure).collect::<Vec<_>>(), [""; 0]);
}

fn check(rpc: &mut Rpc, case: &Value) -> Result<(), String> {
    let (method, expect) = (case["method"].as_str().unwrap(), &case["expect"]);
    let result = rpc.try_call(method, case["params"].clone())?;
    let fields = |object: &Value| object.as_object().cloned().unwrap_or_default();
    let holds = match method {
        "request.shape" => {
            let at = |pointer: &str| result["body"].pointer(pointer);
            let header = |name: &str| result["headers"][name].as_str().unwrap_or_default();
            fields(&expect["has"]).iter().all(|(pointer, value)| at(pointer) == Some(value))
                && expect["lacks"].as_array().unwrap().iter().all(|pointer| at(pointer.as_str().unwrap()).is_none())
                && fields(&expect["headers"]).iter().all(|(name, part)| header(name).contains(part.as_str().unwrap()))
        }
        _ => fields(expect).iter().all(|(key, value)| result.get(key) == Some(value)),
    };
    if !holds {
        return Err(format!("expected {expect}, got {result}"));
    }
    match (method == "reply.filter").then(|| streamed(rpc, case["params"].clone())) {
        Some(shown) if expect["text"] != shown => Err(format!("streamed as {shown:?}")),
        _ => Ok(()),
    }
}

/// What a reader is left with when the reply arrives three characters at a time.
fn streamed(rpc: &mut Rpc, mut params: Value) -> String {
    let text: Vec<char> = params["text"].take().as_str().unwrap().chars().collect();
    params["chunks"] = text.chunks(3).map(String::from_iter).collect();
    let result = rpc.call("reply.filter", params);
    result["events"].as_array().unwrap().iter().fold(String::new(), |shown, event| {
        match (event["type"].as_str().unwrap(), event["text"].as_str().unwrap()) {
            ("answer", more) => shown + more,
            ("replace", all) => all.into(),
            _ => shown,
        }
    })
}
