//! One message at a time, into pipes.

use std::process::Stdio;

use serde_json::json;
use thinkdial_tests::{
    Cli,
    stand_in::{KEY, Reply},
};

use crate::home;

fn reasoned() -> Reply {
    Reply::new().reasoning("Short waves scatter.").answer("Rayleigh").answer(" scattering.")
}

#[test]
fn a_local_model_needs_no_configuration_and_only_its_answer_is_the_result() {
    let (_, server) = home();
    server.then(reasoned());
    let cli = Cli::new();
    let mut command = cli.command(["chat", "--model", "ollama/qwen3", "/t high why is the sky blue"]);
    let ran = command.env("OLLAMA_HOST", server.url()).output().unwrap();
    assert_eq!((&*ran.stdout, &*ran.stderr), (&b"Rayleigh scattering.\n"[..], &b"Thinking level set to high.\n"[..]));
    assert_eq!(server.last().json()["think"], "high");
}

#[test]
fn settings_the_model_and_the_conversation_outlast_a_restart_each_in_its_session() {
    let (cli, server) = home();
    server.always(reasoned());
    let chosen = cli.run(["chat", "/model ollama/qwen3"]).ok();
    assert_eq!(chosen, "Model set to ollama/qwen3. Thinking levels: off, low, medium, high, max, ultra.\n");
    cli.run(["chat", "/think low /reasoning on"]).ok();
    assert_eq!(cli.run(["chat", "why?"]).ok(), "Thinking\n\n_Short waves scatter._\n\nRayleigh scattering.\n");
    cli.run(["chat", "and", "then?"]).ok();
    let sent = server.last().json();
    assert_eq!((&sent["think"], &sent["messages"][0]["content"]), (&json!("low"), &json!("why?")));
    assert_eq!(sent["messages"][2]["content"], "and then?");

    assert!(cli.run(["chat", "--session", "other", "hello"]).err.contains("no model is chosen"));
    cli.run(["chat", "--model", "messages/plain", "hello"]).ok();
    assert!(cli.run(["chat", "/model"]).ok().starts_with("Current model: ollama/qwen3."));
    assert_eq!(cli.run(["chat", "/model default"]).ok(), "Model reset. None is configured.\n");
}

#[test]
fn a_model_that_cannot_be_called_is_not_chosen() {
    let (cli, _server) = home();
    for (name, cause) in
        [("qwen3", "provider/model"), ("olama/qwen3", "did you mean ollama"), ("local/plain hi", "by itself")]
    {
        let ran = cli.run(["chat", &format!("/model {name}")]);
        assert!(ran.code == Some(1) && ran.err.contains(cause), "{ran:?}");
    }
    assert!(cli.run(["chat", "/model"]).ok().starts_with("No model is chosen."));
}

#[test]
fn standard_input_is_one_message_however_it_was_saved() {
    let (cli, server) = home();
    server.always(reasoned());
    let utf16: Vec<u8> = "\u{feff}/t high né\nwhy\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in ["/t high né\nwhy\n".as_bytes(), "\u{feff}/t high né\nwhy".as_bytes(), &utf16] {
        cli.pipe(["chat", "-m", "local/thinker"], input).ok();
        assert_eq!(server.last().json()["messages"].as_array().unwrap().last().unwrap()["content"], "né\nwhy");
    }
    for (input, cause) in [(b"n\xe9".to_vec(), "not UTF-8"), (vec![], "is empty"), (vec![b'x'; 17 << 20], "16 MiB")] {
        let ran = cli.pipe(["chat", "-m", "local/thinker"], input);
        assert!(ran.code == Some(1) && ran.err.contains(cause), "{ran:?}");
    }
}

#[test]
fn a_missing_key_names_its_variable_and_the_variable_is_then_used() {
    let (_, server) = home();
    server.then(reasoned());
    let cli = Cli::with_config(json!({"models": {"providers": {"anthropic": {"baseUrl": server.url()}}}}));
    let args = ["chat", "--model", "anthropic/claude-opus-4-7", "hello"];
    let ran = cli.run(args);
    assert!(ran.code == Some(1) && ran.err.contains("set ANTHROPIC_API_KEY"), "{ran:?}");
    assert!(cli.command(args).env("ANTHROPIC_API_KEY", KEY).output().unwrap().status.success());
    assert_eq!(server.last().headers["x-api-key"], KEY);
}

#[test]
fn whatever_is_not_an_answer_fails_and_stays_off_standard_output() {
    let (cli, server) = home();
    server.then(Reply::new().reasoning("secret").out_of_tokens()).then(Reply::status(400, "Unknown field"));
    for (message, cause) in
        [("hi", "output limit on thinking"), ("hi", "Unknown field"), ("/t high hi", "not supported")]
    {
        let ran = cli.run(["chat", "-m", "local/plain", message]);
        assert!(ran.code == Some(1) && ran.out.is_empty() && ran.err.contains(cause) && !ran.err.contains("secret"));
    }
}

#[test]
fn a_pipe_never_gets_text_that_turns_out_to_be_reasoning() {
    let (cli, server) = home();
    server.then(Reply::text("secret").answer("</think>Four."));
    assert_eq!(cli.run(["chat", "-m", "local/plain", "2+2?"]).ok(), "Four.\n");
}

#[test]
fn control_characters_from_a_model_are_never_printed() {
    let (cli, server) = home();
    let hostile = "a\u{1b}]0;title\u{7}\u{9b}2J\r\u{8}\u{7f}z";
    server.always(Reply::new().reasoning(hostile).answer(hostile).tool(hostile, json!({})));
    for args in [&["/reasoning on /v full hi"][..], &["/reasoning stream hi"], &["--json", "/reasoning on hi"]] {
        let ran = cli.run([&["chat", "-m", "local/thinker"], args].concat());
        assert!(ran.out.contains("title") && !(ran.out + &ran.err).contains(|c: char| c.is_control() && c != '\n'));
    }
}

#[test]
fn the_fullest_log_and_trace_hold_no_key() {
    let (cli, server) = home();
    server.then(Reply::status(401, format!("{KEY} is wrong")));
    let mut command = cli.command(["chat", "-m", "gemini/thinker", "/trace raw hi"]);
    let said = String::from_utf8(command.env("THINKDIAL_LOG", "trace").output().unwrap().stderr).unwrap();
    assert!(said.contains("[hidden] is wrong") && said.contains("🔎") && !said.contains(KEY), "{said}");
}

#[test]
fn json_has_the_answer_the_calls_and_only_visible_reasoning() {
    let (cli, server) = home();
    server.always(reasoned());
    let ask = |message| cli.run(["--json", "chat", "-m", "local/thinker", message]).json();
    let turn = ask("/t high why?");
    assert_eq!([&turn["status"], &turn["answer"], &turn["reasoning"]], ["answered", "Rayleigh scattering.", ""]);
    assert_eq!((&turn["calls"][0]["fields"], &turn["usage"]["output"]), (&json!({"think": "high"}), &json!(7)));
    assert_eq!(ask("/reasoning on why?")["reasoning"], "Short waves scatter.");
}

#[test]
fn a_reader_that_leaves_is_no_failure() {
    let (cli, server) = home();
    let gate = Default::default();
    server.then(reasoned().wait(&gate));
    let mut command = cli.command(["chat", "-m", "local/thinker", "why?"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    gate.open();
    let ran = child.wait_with_output().unwrap();
    assert_eq!((ran.status.code(), ran.stderr), (Some(0), vec![]));
}

#[test]
fn explain_and_rpc_ask_no_server() {
    let (cli, server) = home();
    cli.run(["explain", "ollama/qwen3", "hello"]).ok();
    cli.rpc(&[])
        .call("turn.prepare", json!({"sessionKey": "main", "text": "hi", "provider": "ollama", "model": "qwen3"}));
    assert_eq!(server.connections(), 0);
}

#[test]
fn a_catalog_is_imported_from_an_address() {
    let (cli, server) = home();
    server.page("/rows.json", Reply::status(200, json!([{"provider": "acme", "id": "large", "reasoning": true}])));
    assert!(cli.run(["catalog", "import", &(server.url() + "/rows.json")]).ok().starts_with("Imported 1 model"));
    assert!(cli.run(["models", "acme"]).ok().contains("large"));
    for (url, cause) in [(server.url() + "/gone.json", "HTTP 404"), ("ftp://127.0.0.1/x".into(), "http or https")] {
        let ran = cli.run(["catalog", "import", &url]);
        assert!(ran.code == Some(1) && ran.err.contains(cause), "{ran:?}");
    }
    assert!(cli.run(["catalog", "import", "--help"]).ok().contains("[default: https://models.dev/api.json]"));
}
