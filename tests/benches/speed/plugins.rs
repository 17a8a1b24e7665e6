//! Loading plugins, calling them through the ABI, and having many of them.

use std::{fs, hint::black_box, time::Instant};

use example_provider::{Nimbus, PLUGIN};
use tempfile::TempDir;
use thinkdial::{Host, HostBuilder, ModelQuery, PluginStatus};
use thinkdial_plugin_api::{Model, Provider};
use thinkdial_tests::{bundled_packages, library, plugin_dir};

use crate::{
    Peers,
    measure::{Nanos, median, time},
    report::{Target, compare, limit},
};

pub(crate) fn run(_: &Peers) {
    let bundled = || plugin_dir(bundled_packages());
    for (what, folder) in [("the bundled ones", &bundled as &dyn Fn() -> TempDir), ("100 small ones", &|| small(100))] {
        let (in_place, copied) = (loading(folder, |builder| builder), loading(folder, HostBuilder::reloadable));
        limit(format_args!("loading a plugin, {what}"), in_place, "under 0.5 ms", in_place.0 < 0.5e6);
        limit("the same, from a private copy", copied, "under 1.5 ms", copied.0 < 1.5e6);
    }

    // The table hides its functions from the optimiser, so a linked plugin is called as a loaded one is.
    let (hooks, model) = (black_box(PLUGIN.hooks()), Model::new("nimbus", "storm-2"));
    let direct = time(|_| Nimbus::resolve_thinking_profile(black_box(&model)));
    let through = time(|_| hooks.resolve_thinking_profile(black_box(&model)));
    let extra = Nanos(through.0 - direct.0);
    limit(
        "a hook through the ABI, over a direct call",
        format!("{extra} over {direct}"),
        "under 20 ns",
        extra.0 < 20.0,
    );

    let [one, many] = [1, 100].map(|count| load(&small(count), |builder| builder));
    for (what, id) in [("a catalogued model", "steady"), ("a model with no row", "unlisted")] {
        let lookup = |host: &Host| time(|_| host.resolve_thinking_policy(black_box(ModelQuery::new("lab-0", id))));
        let beside = ("one plugin", Some(lookup(&one)));
        compare(format_args!("the policy of {what}, 100 plugins"), lookup(&many), beside, Target::Within(1.2));
    }
}

fn small(count: usize) -> TempDir {
    let (folder, bytes) = (tempfile::tempdir().unwrap(), fs::read(library("fixture-scripted")).unwrap());
    for index in 0..count {
        let plugin = fixture_scripted::rewrite(bytes.clone(), &format!("id=lab-{index}"));
        fs::write(folder.path().join(format!("lab-{index}.so")), plugin).unwrap();
    }
    folder
}

fn load(folder: &TempDir, options: fn(HostBuilder) -> HostBuilder) -> Host {
    let host = options(Host::builder().no_bundled().plugin_path(folder.path())).build().unwrap();
    assert!(host.plugins().iter().all(|plugin| plugin.status == PluginStatus::Ok));
    host
}

/// The time to build a host, for each of its plugins. Every round has new files, because a library is mapped only once.
fn loading(folder: &dyn Fn() -> TempDir, options: fn(HostBuilder) -> HostBuilder) -> Nanos {
    let round = |_| {
        let (folder, started) = (folder(), Instant::now());
        let plugins = load(&folder, options).plugins().len();
        Nanos(Nanos::from(started.elapsed()).0 / plugins as f64)
    };
    median((0..5).map(round).collect())
}
