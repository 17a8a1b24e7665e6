//! A stand-in for the `claude` program: a shell script that records how it was started.

use std::{collections::BTreeMap, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Records its start beside itself, then runs the commands in `reply`.
const SCRIPT: &str = r#"cd "$(dirname "$0")"
printf '%s\0' "$@" >args
env | grep -E '^(MAX_THINKING|CLAUDE_CODE|STAND_IN)' >env
cat >input
. ./reply
"#;

/// A `claude` that says what it is told to.
pub struct Claude(TempDir);

/// How [`Claude`] was last started.
pub struct Launched {
    /// Its arguments.
    pub args: Vec<String>,
    /// Its variables that bear on thinking, and those that start with `STAND_IN`.
    pub env: BTreeMap<String, String>,
    /// Its standard input.
    pub input: Value,
}

impl Claude {
    /// One that streams this reasoning and this answer.
    pub fn saying(reasoning: &str, answer: &str) -> Claude {
        let event = |event| json!({"type": "stream_event", "parent_tool_use_id": null, "event": event});
        let delta = |delta| event(json!({"type": "content_block_delta", "index": 0, "delta": delta}));
        let usage = json!({"input_tokens": 11, "output_tokens": 7});
        let lines = [
            json!({"type": "system", "subtype": "init", "tools": []}),
            event(json!({"type": "message_start", "message": {"role": "assistant", "content": []}})),
            delta(json!({"type": "thinking_delta", "thinking": reasoning})),
            delta(json!({"type": "text_delta", "text": answer})),
            json!({"type": "assistant", "parent_tool_use_id": null, "message": {"content": [{"type": "text", "text": answer}]}}),
            json!({"type": "result", "subtype": "success", "is_error": false, "result": answer, "usage": usage}),
        ];
        Claude::running(&format!("cat <<'END'\n{}END\n", lines.map(|line| format!("{line}\n")).concat()))
    }

    /// One that reads its input and then runs these shell commands.
    pub fn running(commands: &str) -> Claude {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("script"), SCRIPT).unwrap();
        fs::write(folder.path().join("reply"), commands).unwrap();
        // Written by another process: a file that this one has open for writing cannot be run by a parallel test.
        let install = "(echo '#!/bin/sh'; cat script) >claude && chmod +x claude";
        assert!(
            std::process::Command::new("sh").args(["-c", install]).current_dir(&folder).status().unwrap().success()
        );
        Claude(folder)
    }

    /// The program's path, for `cliBackends`.
    pub fn command(&self) -> String {
        self.0.path().join("claude").display().to_string()
    }

    /// How it was last started.
    pub fn launched(&self) -> Launched {
        let read = |name| fs::read_to_string(self.0.path().join(name)).unwrap();
        let variable = |line: &str| line.split_once('=').map(|(name, value)| (name.into(), value.into()));
        Launched {
            args: read("args").split_terminator('\0').map(Into::into).collect(),
            env: read("env").lines().filter_map(variable).collect(),
            input: serde_json::from_str(&read("input")).unwrap(),
        }
    }
}
