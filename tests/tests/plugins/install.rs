//! `plugin install` and `plugin remove`.

use std::{fs, os::unix::fs::MetadataExt};

use thinkdial_tests::{Cli, Ran, root};

use crate::{nested, rig::*};

const INSTALLED: &str = "libthinkdial_plugin_lab.so";

fn install(cli: &Cli, script: &str) -> Ran {
    cli.run(["plugin", "install", Folder::new().put("download", scripted(script)).to_str().unwrap()])
}

/// Puts a file into the home's plugin folder, as a person with `cp` would.
fn place(cli: &Cli, name: &str, script: &str) {
    let file = cli.write(&format!("plugins/{name}"), scripted(script));
    chmod(&file, 0o644);
    chmod(file.parent().unwrap(), 0o755);
}

/// Everything in the plugin folder, hidden or not.
fn files(cli: &Cli) -> Vec<String> {
    let entries = fs::read_dir(cli.home().join("plugins")).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

fn default_level(cli: &Cli) -> serde_json::Value {
    cli.run(["models", "lab/steady", "--json"]).json()["models"][0]["defaultLevel"].take()
}

#[test]
fn a_new_version_replaces_the_old_one_by_rename_and_remove_takes_it_away() {
    let cli = Cli::new();
    let file = cli.home().join("plugins").join(INSTALLED);
    let expected = format!("✓ lab 1.2.3 keeps the contract.\nInstalled {}\n", file.display());
    assert_eq!(install(&cli, "id=lab").ok(), expected);
    assert_eq!(default_level(&cli), "low");

    let old = fs::File::open(&file).unwrap();
    install(&cli, "id=lab default=high").ok();
    assert_ne!(old.metadata().unwrap().ino(), file.metadata().unwrap().ino());
    assert_eq!((default_level(&cli), files(&cli)), ("high".into(), vec![INSTALLED.into()]));

    assert_eq!(cli.run(["plugin", "remove", "Lab"]).ok(), format!("Removed {}\n", file.display()));
    assert_eq!(files(&cli), [""; 0]);
}

#[test]
fn a_plugin_that_fails_the_check_leaves_the_installed_one_alone() {
    let cli = Cli::new();
    install(&cli, "id=lab").ok();
    for script in ["id=lab default=max", "id=lab start=crash"] {
        let ran = install(&cli, script);
        assert!(ran.code == Some(1) && ran.out.ends_with("breaks the contract.\nNothing was installed.\n"), "{ran:?}");
        assert_eq!((default_level(&cli), files(&cli)), ("low".into(), vec![INSTALLED.into()]));
    }
}

#[test]
fn a_copy_under_another_name_is_replaced_and_a_rival_for_the_provider_is_refused() {
    let cli = Cli::new();
    place(&cli, "by-hand.so", "id=lab");
    install(&cli, "id=lab default=high").ok();
    assert_has(install(&cli, "id=rival provider=lab").err, "the installed plugin lab owns the provider lab; remove it");
    assert_eq!((default_level(&cli), files(&cli)), ("high".into(), vec![INSTALLED.into()]));
}

#[test]
fn a_library_that_also_exports_the_plugin_it_builds_on_keeps_the_name_that_tells_them_apart() {
    let base = "export_provider!(Scripted);
        #[unsafe(export_name = \"thinkdial_plugin_v1_base\")]
        pub static BASE: abi::Entry = abi::Entry::provider::<Scripted>(\"0.0.0\", true);";
    let patch = [("src/lib.rs", "export_provider!(Scripted);", base)];
    let source = nested::copy(&root().join("tests/fixtures/scripted"), &["src"], "derived", &patch);
    let (cli, library) = (Cli::new(), nested::build("derived", &source.join("src/lib.rs"), root(), &[]));
    assert_has(cli.run(["plugin", "install", library.to_str().unwrap()]).ok(), "scripted 0.1.0 keeps the contract");
    assert_eq!(files(&cli), ["libderived.so"]);

    let folder = Folder::new();
    folder.put("renamed.so", fs::read(library).unwrap());
    assert_has(&failures(&folder.host())[0], "it holds several plugins");
}

#[test]
fn nothing_is_installed_from_a_missing_or_open_file_or_into_an_open_folder() {
    let (cli, folder) = (Cli::new(), Folder::new());
    assert_has(cli.run(["plugin", "install", "gone.so"]).err, "gone.so: cannot be read: No such file");
    assert_has(cli.run(["plugin", "install", "."]).err, "this is not a file");
    let file = folder.put("a.so", scripted(""));
    chmod(&file, 0o666);
    assert_has(cli.run(["plugin", "install", file.to_str().unwrap()]).err, "refused, because other users can write");

    fs::create_dir(cli.home().join("plugins")).unwrap();
    chmod(&cli.home().join("plugins"), 0o777);
    assert_has(install(&cli, "id=lab").err, "plugins; run chmod go-w on it");
    assert_eq!(files(&cli), [""; 0]);
}

#[test]
fn a_plugin_that_crashes_the_host_can_still_be_replaced_or_removed() {
    let cli = Cli::new();
    place(&cli, INSTALLED, "start=crash");
    install(&cli, "id=lab").ok();
    place(&cli, INSTALLED, "start=crash");
    place(&cli, "nameless.so", "start=crash");
    cli.run(["plugin", "remove", "lab"]).ok();
    cli.run(["plugin", "remove", "nameless.so"]).ok();
    assert_eq!(files(&cli), [""; 0]);
}

#[test]
fn remove_finds_a_renamed_file_and_touches_nothing_outside_the_folder() {
    let cli = Cli::with_config("{}");
    place(&cli, "by-hand.so", "id=lab");
    assert_has(cli.run(["plugin", "remove", "zai"]).err, "set plugins.entries.zai.enabled to false");
    assert_eq!(cli.run(["plugin", "remove", "../config.json5"]).code, Some(1));
    assert!(cli.home().join("config.json5").exists());
    cli.run(["plugin", "remove", "lab"]).ok();
    assert_eq!(files(&cli), [""; 0]);
}
