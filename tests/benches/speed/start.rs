//! The command line, from the start of the process to its end.

use std::process::Command;

use serde_json::json;
use thinkdial_tests::{Cli, binary, bundled_packages, plugin_dir};

use crate::{
    Peers,
    measure::{megabytes, time},
    report::{Target, compare, figure, limit},
};

const EXPLAIN: [&str; 3] = ["explain", "anthropic/claude-opus-4-7", "/think xhigh prove it"];

pub(crate) fn run(peers: &Peers) {
    let (theirs, cli, libraries) = (peers.starting(), Cli::new(), plugin_dir(bundled_packages()));
    let run = |args: &[&str]| time(|_| assert!(cli.command(args).output().unwrap().status.success()));
    compare("`explain`, linked plugins", run(&EXPLAIN), theirs, Target::Faster(50.0));
    let loading = [&EXPLAIN[..], &["--no-bundled", "--plugin-dir", libraries.path().to_str().unwrap()]].concat();
    compare("`explain`, every plugin loaded from its library", run(&loading), theirs, Target::Faster(50.0));
    if let Some(megabytes) = peak_memory(&cli, &loading) {
        limit("the same, peak memory", format!("{megabytes:.1} MB"), "under 15 MB", megabytes < 15.0);
    }
    if let Some(megabytes) = own_memory(&cli, &loading[EXPLAIN.len()..]) {
        figure("`rpc` with the same plugins, memory that is not a clean page of a file", format!("{megabytes:.1} MB"));
    }
    figure("`models`", run(&["models"]));
    let Ok(catalog) = std::env::var("THINKDIAL_BENCH_CATALOG") else { return };
    compare(
        "`explain --catalog`, all of models.dev",
        run(&[&EXPLAIN[..], &["--catalog", &catalog]].concat()),
        theirs,
        Target::None,
    );
    figure("`catalog import`, all of models.dev", run(&["catalog", "import", &catalog]));
    compare("`explain`, all of models.dev imported", run(&EXPLAIN), theirs, Target::Faster(25.0));
    figure("`models`, all of models.dev imported", run(&["models"]));
}

/// By GNU time, if it is installed. A child of ours would start with this process's peak.
fn peak_memory(cli: &Cli, args: &[&str]) -> Option<f64> {
    let mut time = Command::new("time");
    let output = time.args(["-f", "%M"]).arg(binary()).args(args).env("THINKDIAL_HOME", cli.home()).output().ok()?;
    Some(String::from_utf8(output.stderr).ok()?.trim().parse::<f64>().ok()? * 1024.0 / 1e6)
}

fn own_memory(cli: &Cli, flags: &[&str]) -> Option<f64> {
    let mut rpc = cli.rpc(flags);
    rpc.call("models.describe", json!({"provider": "anthropic", "model": "claude-opus-4-7"}));
    megabytes(&rpc.child, "RssAnon")
}
