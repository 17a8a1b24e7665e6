//! The Claude CLI backend.

use serde_json::json;
use thinkdial_runtime::{CancellationToken, Ending, Event};
use thinkdial_tests::stand_in::Claude;

use crate::rig::{Rig, request};

const MODEL: &str = "claude-cli/claude-opus-4-7";

fn rig(command: &str) -> Rig {
    let env = json!({"STAND_IN_KEY": "cli-secret", "MAX_THINKING_TOKENS": "99999"});
    let backend = json!({"command": command, "args": ["--effort", "low", "--fallback-model=haiku"], "env": env});
    Rig::with(|config, _| config["agents"] = json!({"defaults": {"cliBackends": {"claude-cli": backend}}}))
}

#[tokio::test]
async fn claude_gets_shaped_arguments_and_environment_and_the_prompt_on_its_input() {
    let claude = Claude::saying("Add them.", "Four.");
    let (rig, prompt) = (rig(&claude.command()), "--help; $(echo hi) 'two' + \"two\"?");
    let heard = rig.say(MODEL, &format!("/t high /reasoning on {prompt}")).await;
    assert_eq!((heard.answer(), heard.all("reasoning")), ("Four.", vec!["Add them."]));

    let launched = claude.launched();
    let ending = ["--model=claude-opus-4-7", "--fallback-model=haiku", "--effort", "high"].map(String::from);
    assert!(launched.args.ends_with(&ending) && launched.args.contains(&"--tools=".into()), "{:?}", launched.args);
    assert_eq!((&*launched.env["MAX_THINKING_TOKENS"], &*launched.env["STAND_IN_KEY"]), ("16384", "cli-secret"));
    assert_eq!(launched.env["CLAUDE_CODE_DISABLE_ATTACHMENTS"], "1");
    assert_eq!(launched.input["message"]["content"], prompt);

    assert!(!rig.say(MODEL, "/t adaptive sure?").await.shows("Add them."));
    let launched = claude.launched();
    assert!(!launched.args.contains(&"--effort".into()) && !launched.env.contains_key("MAX_THINKING_TOKENS"));
    let input = launched.input.to_string();
    assert!(input.contains("Four.") && !input.contains("Add them."), "{input}");
}

#[tokio::test]
async fn a_claude_that_fails_is_quoted_without_its_keys() {
    for (commands, cause) in [
        ("echo \"bad key $STAND_IN_KEY\" >&2; exit 3", "exit status: 3; bad key [hidden]"),
        (r#"echo '{"type":"result","is_error":true,"result":"Not logged in"}'"#, "Not logged in"),
        ("echo '{oops'", "malformed"),
        ("true", "ended early"),
    ] {
        let claude = Claude::running(commands);
        let heard = rig(&claude.command()).say(MODEL, "hello").await;
        assert!(heard.failure().contains(cause), "{heard:?}");
    }
}

#[tokio::test]
async fn a_claude_that_is_not_installed_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let heard = rig(folder.path().join("claude").to_str().unwrap()).say(MODEL, "hello").await;
    assert!(heard.failure().contains("install it, or set `command`"), "{heard:?}");
}

#[tokio::test]
async fn cancelling_a_run_ends_the_process() {
    let say_pid = r#"printf '{"type":"stream_event","event":{"delta":{"text":"%s"}}}\n' $$; exec sleep 600"#;
    let claude = Claude::running(say_pid);
    let stop = |event: Event, cancel: &CancellationToken| {
        if let Event::Answer { .. } = event {
            cancel.cancel();
        }
    };
    let outcome = rig(&claude.command()).watch(request(MODEL, "hello"), stop).await.outcome;
    assert_eq!(outcome.ending, Ending::Aborted);
    let wait = format!("for _ in $(seq 600); do kill -0 {} || exit 0; sleep 0.1; done; exit 1", outcome.answer);
    assert!(tokio::process::Command::new("sh").args(["-c", &wait]).output().await.unwrap().status.success());
}
