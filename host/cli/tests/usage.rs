//! Usage, help and completions. This test also makes `cargo test` build the binary for the end-to-end tests.

use std::process::Command;

fn run(args: &[&str]) -> (Option<i32>, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_thinkdial")).args(args).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn wrong_usage_exits_2_and_says_what_is_wanted() {
    for (args, advice) in [
        (&[][..], "Usage: thinkdial"),
        (&["explian"], "'explain'"),
        (&["explain", "opus"], "provider/model"),
        (&["shape", "zai/glm-5"], "--think"),
        (&["shape", "zai/glm-5", "--think", "hard"], "xhigh"),
    ] {
        let (code, said) = run(args);
        assert_eq!(code, Some(2), "{args:?}");
        assert!(said.contains(advice), "{args:?} said {said}");
    }
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let (code, script) = run(&["completions", shell]);
        assert_eq!(code, Some(0));
        assert!(script.contains("explain") && script.contains("plugin-dir"), "{shell}");
    }
}
