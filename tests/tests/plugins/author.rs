//! A new author's first five minutes.

use std::fs;

use thinkdial_tests::{Cli, root};

use crate::{nested, rig::*};

/// Writes, builds, tests, checks and installs a plugin, in an empty folder outside the repository.
fn make(cli: &Cli, name: &str, flags: &[&str]) {
    let api = root().join("plugin-api");
    let advice = cli.run([&["plugin", "new", name, "--api-path", api.to_str().unwrap()], flags].concat()).ok();
    let (folder, file) = (cli.home().join(name), format!("libthinkdial_plugin_{}.so", name.replace('-', "_")));
    assert_has(advice, &format!("thinkdial plugin install target/debug/{file}"));

    nested::cargo(&folder, "build", &[]);
    let library = nested::built(&file);
    assert_has(cli.run(["plugin", "check", library.to_str().unwrap()]).ok(), "keeps the contract");
    cli.run(["plugin", "install", library.to_str().unwrap()]).ok();
    assert_has(nested::cargo(&folder, "test", &["--tests"]), "test it_keeps_the_contract ... ok");
}

#[test]
fn a_new_provider_builds_passes_its_tests_installs_and_answers() {
    let cli = Cli::new();
    assert_has(cli.run(["explain", "acme/large"]).ok(), "generic fallback");
    make(&cli, "acme", &[]);
    let explained = cli.run(["explain", "acme/large", "/think high"]).ok();
    assert_has(&explained, "plugin acme");
    assert_has(&explained, r#"{"reasoning_effort":"high"}"#);
    let refused = cli.run(["explain", "acme/small", "/think high"]);
    assert_eq!(refused.code, Some(1));
    assert_has(refused.out + &refused.err, "Use one of: off, on");

    cli.run(["plugin", "remove", "acme"]).ok();
    assert_has(cli.run(["explain", "acme/large"]).ok(), "generic fallback");
}

#[test]
fn a_new_tool_builds_passes_its_tests_installs_and_is_off_until_enabled() {
    let cli = Cli::new();
    make(&cli, "second-opinion", &["--tool"]);
    let report = || cli.run(["plugin", "list", "--json", "--no-bundled"]).json()["plugins"][0].take();
    assert_eq!((&report()["tool"], &report()["enabled"]), (&"second-opinion".into(), &false.into()));
    cli.write("config.json5", r#"{ plugins: { entries: { "second-opinion": { enabled: true } } } }"#);
    assert_eq!(report()["enabled"], true);
}

#[test]
fn the_api_is_found_in_a_checkout_named_by_a_flag_or_asked_for() {
    let cli = Cli::new();
    let manifest = |folder: &str| fs::read_to_string(cli.home().join(folder).join("Cargo.toml")).unwrap();
    let ran = cli.run(["plugin", "new", "lost"]);
    assert!(ran.code == Some(1) && !cli.home().join("lost").exists());
    assert_has(ran.err, "pass --api-path DIR with a checkout of thinkdial, or --api-git URL");
    assert_has(cli.run(["plugin", "new", "lost", "--api-path", "."]).err, "does not hold the plugin API");

    cli.run(["plugin", "new", "remote", "--api-git", "file:///srv/\"quoted\""]).ok();
    assert_has(manifest("remote"), r#"thinkdial-plugin-api = { git = "file:///srv/\"quoted\"" }"#);

    // A checkout with the API alone, so the crate's tests cannot ask for the host.
    let api = cli.write("checkout/plugin-api/Cargo.toml", fs::read(root().join("plugin-api/Cargo.toml")).unwrap());
    let inside = cli.write("checkout/docs/page.md", "");
    assert!(
        cli.command(["plugin", "new", "near"]).current_dir(inside.parent().unwrap()).output().unwrap().status.success()
    );
    assert_has(manifest("checkout/docs/near"), &format!("path = {:?}", api.parent().unwrap().canonicalize().unwrap()));
    assert!(!manifest("checkout/docs/near").contains("dev-dependencies"));
}

#[test]
fn a_bad_name_is_refused_and_an_existing_folder_is_left_alone() {
    let cli = Cli::new();
    let new = |name| cli.run(["plugin", "new", name, "--api-path", root().to_str().unwrap()]);
    for name in ["", "Acme", "../up", "9lives", "two words", "api"] {
        assert_eq!(new(name).code, Some(2), "{name}");
    }
    let kept = cli.write("mine/src/lib.rs", "my work");
    assert_has(new("mine").err, "./mine is already there");
    assert_eq!(fs::read_to_string(kept).unwrap(), "my work");
}
