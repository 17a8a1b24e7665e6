//! `explain`, `models` and `shape`.

use serde_json::json;
use thinkdial_tests::Cli;

const OPUS: &str = "anthropic/claude-opus-4-7";

#[track_caller]
fn holds(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in:\n{text}"));
}

#[test]
fn explain_shows_the_menu_its_sources_the_directive_and_the_request_and_stores_nothing() {
    let cli = Cli::new();
    let said = cli.run(["explain", OPUS, "/think xhigh prove it"]).ok();
    holds(
        &said,
        &["from plugin anthropic", "reasoning=true", "> xhigh", "/think xhigh", "(inline)", r#""effort":"xhigh""#],
    );
    holds(&cli.run(["explain", OPUS, "/think xhigh"]).ok(), &["Thinking level set to xhigh."]);
    assert_eq!(cli.home().read_dir().unwrap().count(), 0);
}

#[test]
fn explain_refuses_a_level_that_the_model_lacks_or_that_is_none() {
    let ran = Cli::new().run(["explain", "zai/glm-4.7", "/think xhigh prove it"]);
    assert_eq!(ran.code, Some(1));
    holds(&ran.out, &[r#"Thinking level "xhigh" is not supported for zai/glm-4.7. Use one of: off, on, ultra."#]);
    let ran = Cli::new().run(["--json", "explain", OPUS, "/think hihg"]);
    assert_eq!(ran.code, Some(1));
    holds(&ran.out, &[r#""isError": true"#, "Unrecognized thinking level"]);
}

#[test]
fn explain_names_the_layer_that_decided_and_the_source_of_each_fact() {
    let cli = Cli::with_config(json!({
        "agents": {"defaults": {"thinkingDefault": "max", "thinkingMax": "medium"}},
        "models": {"providers": {"anthropic": {"models": [{"id": "claude-opus-4-7", "maxTokens": 9000}]}}},
    }));
    let explained = cli.run(["explain", OPUS, "--json"]).json();
    assert_eq!(explained["thinking"], json!({"requested": "max", "level": "medium", "source": "global"}));
    assert_eq!(explained["notes"][0], "Thinking at medium (max is above the operator's limit, medium).");
    let source =
        |name| &explained["facts"].as_array().unwrap().iter().find(|fact| fact["name"] == name).unwrap()["source"];
    assert_eq!([source("reasoning"), source("maxTokens")], ["plugin anthropic", "configuration"]);
}

#[test]
fn a_mistyped_name_gets_a_suggestion_and_a_generic_menu_says_so() {
    let cli = Cli::new();
    holds(
        &cli.run(["explain", "antropic/claude-opus-4-7"]).ok(),
        &[&format!("Did you mean {OPUS}?"), "generic fallback"],
    );
    holds(&cli.run(["explain", "anthropic/claude-opsu-4-7"]).ok(), &[&format!("Did you mean {OPUS}?")]);
    let ran = cli.run(["models", "antropic"]);
    assert_eq!(ran.code, Some(1));
    holds(&ran.err, &["did you mean anthropic?"]);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let cli = Cli::with_config(json!({"models": {"providers": {"lab": {"models": [{"id": "a\u{1b}]0;b\u{7}"}]}}}}));
    for args in [&["explain", OPUS, "hi \u{1b}[2J\u{9b}"][..], &["models", "lab"]] {
        let output = cli.command(args).env("CLICOLOR_FORCE", "1").output().unwrap();
        let said = String::from_utf8(output.stdout).unwrap();
        holds(&said, &["\\u{1b}"]);
        assert!(!["\u{1b}[2J", "\u{1b}]", "\u{9b}", "\u{7}"].iter().any(|raw| said.contains(raw)), "{said:?}");
    }
}

#[test]
fn models_lists_levels_and_fields() {
    let cli = Cli::new();
    holds(&cli.run(["models"]).ok(), &["xhigh", OPUS, "zai/glm-4.7"]);
    holds(&cli.run(["models", "GLM", "--fields"]).ok(), &[r#"{"thinking":{"type":"disabled"}}"#]);
    let listed = cli.run(["--json", "models", "zai/glm-4.7-flash"]).json();
    assert_eq!(listed["models"][0]["levels"][1]["label"], "on");
}

#[test]
fn shape_prints_the_body_alone_with_its_own_bytes_and_notes_go_to_standard_error() {
    let body = "\u{feff}{\r\n  \"seed\": 123456789012345678901234567890,\r\n  \"temperature\": 0.20,\r\n  \"system\": \"\\u00e9\"\r\n}\r\n";
    let ran = Cli::new().pipe(["shape", OPUS, "--think", "x-high"], body);
    holds(&ran.err, &["Removed temperature (0.20)"]);
    let shaped = ran.ok();
    assert!(
        shaped.starts_with("{\r\n  \"seed\": 123456789012345678901234567890,\r\n  \"system\": \"\\u00e9\","),
        "{shaped}"
    );
    holds(&shaped, &[r#""effort":"xhigh""#]);
}

#[test]
fn shape_prints_nothing_for_a_bad_body_or_an_unknown_agent() {
    for (extra, body, cause) in [
        (&[][..], r#"{"messages": ["#, "is cut short"),
        (&[], "[]", "must be a JSON object"),
        (&[], r#"{"output_config": 1}"#, "has a number at /output_config (line 1 column 19)"),
        (&["--agent", "opps"], "{}", r#"there is no agent "opps""#),
    ] {
        let ran = Cli::new().pipe(["shape", OPUS, "--think", "high"].iter().chain(extra), body);
        assert_eq!((ran.code, ran.out.as_str()), (Some(1), ""));
        holds(&ran.err, &[cause]);
    }
}

#[test]
fn a_broken_configuration_stops_every_command_with_its_place() {
    let ran = Cli::with_config("{\n  agents: {,\n}").run(["explain", OPUS]);
    assert_eq!(ran.code, Some(1));
    holds(&ran.err, &["config.json5", "line 2"]);
}
