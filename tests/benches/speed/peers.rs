//! Times OpenClaw and LiteLLM, through the harness that `THINKDIAL_BENCH_PEERS` names.

use std::{cell::OnceCell, fs, path::PathBuf, process::Command};

use serde_json::{Value, json};
use thinkdial_tests::root;

use crate::measure::Nanos;

pub(crate) struct Peers {
    harness: Option<PathBuf>,
    policy: OnceCell<Value>,
}

/// A peer's name, and its time if the peers are run.
pub(crate) type Theirs = (&'static str, Option<Nanos>);

impl Peers {
    pub(crate) fn from_env() -> Peers {
        Peers { harness: std::env::var_os("THINKDIAL_BENCH_PEERS").map(Into::into), policy: OnceCell::new() }
    }

    pub(crate) fn resolving(&self) -> Theirs {
        ("OpenClaw", self.policy()["resolveNs"].as_f64().map(Nanos))
    }

    pub(crate) fn starting(&self) -> Theirs {
        ("OpenClaw", self.policy()["coldStartMs"].as_f64().map(|millis| Nanos(millis * 1e6)))
    }

    pub(crate) fn shaping(&self) -> Theirs {
        ("LiteLLM", self.run("shape")["shapeNs"].as_f64().map(Nanos))
    }

    /// OpenClaw on the harness's own text workloads, by operation and name.
    pub(crate) fn on_their_texts(&self) -> impl Fn(&str, &str) -> Theirs + use<> {
        let results = self.run("text")["results"].as_array().cloned().unwrap_or_default();
        move |op, name| {
            let result = results.iter().find(|result| result["op"] == op && result["name"] == name);
            ("OpenClaw", result.and_then(|result| result["nsPerOp"].as_f64()).map(Nanos))
        }
    }

    /// OpenClaw on one text of ours.
    pub(crate) fn on_text(&self, op: &str, text: &str) -> Theirs {
        let time = self.harness.as_ref().map(|harness| {
            let input = tempfile::NamedTempFile::new().unwrap();
            fs::write(&input, json!({"op": op, "text": text}).to_string()).unwrap();
            let mut node = Command::new("bash");
            node.args(["-c", r#"eval "$("$0" env)" && exec node "$@""#]).arg(harness);
            node.arg(root().join("tests/benches/speed/openclaw.mjs")).arg(harness.with_file_name("upstream.mjs"));
            Nanos(output(node.arg(input.path())).as_f64().unwrap())
        });
        ("OpenClaw", time)
    }

    fn policy(&self) -> &Value {
        self.policy.get_or_init(|| {
            // The first start reads OpenClaw's files from the disk, and ours are in the page cache.
            self.run("policy");
            self.run("policy")
        })
    }

    fn run(&self, workload: &str) -> Value {
        self.harness.as_ref().map(|harness| output(Command::new(harness).arg(workload))).unwrap_or_default()
    }
}

fn output(command: &mut Command) -> Value {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}
