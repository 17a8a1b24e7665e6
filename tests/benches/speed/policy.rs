//! Resolving a model's policy and fitting a level to it.

use serde_json::json;
use thinkdial::{Host, HostBuilder, Level, ModelQuery};
use thinkdial_tests::{Cli, bundled_packages, plugin_dir};

use crate::{
    Peers,
    measure::{Nanos, time, time_rpc},
    report::{Target, compare},
};

/// The models that the peers' harness resolves.
const MODELS: [(&str, &str); 5] = [
    ("anthropic", "claude-opus-4-7"),
    ("openai", "gpt-5.4"),
    ("google", "gemini-2.5-pro"),
    ("minimax", "MiniMax-M3"),
    ("acme", "model-1"),
];

pub(crate) fn run(peers: &Peers) {
    let (theirs, cli, libraries) = (peers.resolving(), Cli::new(), plugin_dir(bundled_packages()));
    let with_rows = |builder: HostBuilder, count: usize| {
        let row =
            |n| json!({"provider": "acme", "id": format!("model-{n}"), "api": "openai-completions", "reasoning": true});
        let rows = cli.write("rows.json", json!((1..=count).map(row).collect::<Vec<_>>()).to_string());
        builder.catalog_file(rows).build().unwrap()
    };
    let host = with_rows(Host::builder(), 1);
    let linked = resolve(&host, &MODELS);
    compare("library, linked plugins", linked, theirs, Target::Faster(50.0));
    let loaded = with_rows(Host::builder().no_bundled().plugin_path(libraries.path()), 1);
    compare("library, loaded plugins", resolve(&loaded, &MODELS), theirs, Target::Faster(50.0));
    let large = resolve(&with_rows(Host::builder(), 50_000), &MODELS);
    compare("library, 50,000 rows", large, ("built-in rows", Some(linked)), Target::Within(1.5));
    let unknown = [("anthropic", "claude-opus-9-1"), ("openai", "gpt-7"), ("google", "gemini-5-pro"), ("nobody", "x")];
    compare("library, models in no catalog", resolve(&host, &unknown), theirs, Target::Faster(10.0));

    let (mut rpc, params) = (cli.rpc(&[]), json!({"provider": "anthropic", "model": "claude-opus-4-7"}));
    compare("rpc, one call at a time", time_rpc(&mut rpc, "thinking.policy", params.clone(), 1), theirs, Target::None);
    compare("rpc, 50 calls at a time", time_rpc(&mut rpc, "thinking.policy", params, 50), theirs, Target::None);
}

fn resolve(host: &Host, models: &[(&str, &str)]) -> Nanos {
    time(|call| {
        let (provider, model) = models[call % models.len()];
        let policy = host.resolve_thinking_policy(ModelQuery::new(provider, model)).unwrap();
        (policy.offers(Level::XHigh), policy.remap(Level::XHigh))
    })
}
