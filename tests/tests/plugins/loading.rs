//! The loader: bad files, panics, conflicts and logs.

use std::{fs, sync::Mutex};

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;
use thinkdial::{Error, Host, Level, MenuSource, ModelRef, PluginOrigin, ShapeOptions};
use thinkdial_plugin_api::abi::API_VERSION;
use thinkdial_tests::{Cli, bundled_packages};

use crate::rig::*;

/// Why these bytes do not load. The plugins before and after them have to.
#[track_caller]
fn refusal(bytes: impl AsRef<[u8]>) -> String {
    let folder = Folder::new();
    folder.put("a.so", scripted("id=before"));
    let bad = folder.put("b.so", bytes);
    folder.put("c.so", scripted("id=after"));
    let host = folder.host();
    assert_eq!([menu(&host, query("before/steady")), menu(&host, query("after/steady"))], ["off low* high"; 2]);
    let [line] = &failures(&host)[..] else { panic!("{host:?}") };
    line.strip_prefix(&format!("{}: ", bad.display())).expect("the line starts with the file").into()
}

fn with_api_version(version: &str) -> Vec<u8> {
    let stamp = |version: &str| format!("{version:\0<31}\x01").into_bytes();
    patched(scripted(""), &stamp(API_VERSION), &stamp(version))
}

#[test]
fn a_text_file_and_an_empty_file_are_no_libraries() {
    for text in ["INPUT(-lplugin)\n", ""] {
        assert_eq!(refusal(text), "this is not a library; remove it from the plugin folder");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_library_cut_anywhere_is_refused_before_it_is_opened(share in 0.0..1.0f64, power in 1..8) {
        let (folder, whole) = (Folder::new(), scripted(""));
        let cut = folder.put("cut.so", &whole[..4 + ((whole.len() - 5) as f64 * share.powi(power)) as usize]);
        let expected = format!("{}: the library is cut short or damaged; build or copy it again", cut.display());
        prop_assert_eq!(failures(&folder.host()), [expected]);
    }
}

#[test]
fn a_library_that_is_no_plugin_is_refused() {
    let stranger = patched(scripted(""), b"thinkdial_plugin_v1_", b"some_other_library__");
    assert_eq!(refusal(stranger), "this library is no thinkdial plugin; remove it, or call export_provider! in it");
}

#[test]
fn a_library_for_another_processor_is_refused() {
    const MACHINE: usize = 18;
    const RISC_V: u8 = 243;
    let mut foreign = scripted("");
    foreign[MACHINE] = RISC_V;
    assert_eq!(refusal(foreign), format!("it was built for Riscv64; rebuild it for {}", std::env::consts::ARCH));
}

#[test]
fn a_library_that_needs_a_missing_one_gets_the_systems_reason() {
    let line = refusal(patched(scripted(""), b"libgcc_s.so.1", b"libgone_.so.1"));
    assert!(
        line.starts_with("the system cannot open it (libgone_.so.1") && line.ends_with("on this machine"),
        "{line}"
    );
}

#[test]
fn another_api_version_is_refused_with_both_versions() {
    for version in ["0.0.9", "0.99.0", "9.0.0", "junk"] {
        let cause = format!("it was built for plugin API {version}, and this host has {API_VERSION}");
        let expected = format!("{cause}; rebuild it with thinkdial-plugin-api {API_VERSION}");
        assert_eq!(refusal(with_api_version(version)), expected);
    }
    let next = patched(scripted(""), b"thinkdial_plugin_v1_", b"thinkdial_plugin_v2_");
    assert_has(refusal(next), "thinkdial_plugin_v2_fixture_scripted of another ABI; rebuild it");
}

#[test]
fn a_panic_or_a_bad_id_at_the_start_fails_that_plugin_alone() {
    let expected = "it panicked while starting (no licence file); report this to its author";
    assert_eq!(refusal(scripted("start=panic")), expected);
    assert_eq!(refusal(scripted("id=../up")), "its id \"../up\" is invalid; use letters, digits, -, _ and .");
}

#[test]
fn only_visible_libraries_are_tried_and_a_missing_path_is_reported() {
    let folder = Folder::new();
    for name in ["README.md", "libplugin.d", "libplugin.rlib", "._libplugin.so"] {
        folder.put(name, "text");
    }
    assert_eq!(folder.host().plugins(), []);
    let host = Host::builder().plugin_path(folder.path().join("gone")).build().unwrap();
    assert_has(&failures(&host)[0], "gone: cannot be read: No such file");
}

#[test]
fn a_renamed_file_loads() {
    let folder = Folder::new();
    folder.put("my plugin (2).so", scripted(""));
    assert_eq!(menu(&folder.host(), query("scripted/steady")), "off low* high");
}

#[test]
fn a_provider_whose_file_is_broken_gets_an_error_and_not_the_generic_menu() {
    let folder = Folder::new();
    folder.put("libthinkdial_plugin_my_lab.so", scripted("start=panic"));
    let error = folder.host().resolve_thinking_policy(query("my-lab/any")).unwrap_err();
    assert_has(error, "plugin my-lab failed to load: ");
}

#[test]
fn a_hook_that_panics_names_its_plugin_and_the_next_call_works() {
    let host = host_with(&["fixture-scripted"], "{}");
    let (high, name) = (ShapeOptions::level(Level::High), |id| ModelRef::new("scripted", id));
    let errors = [
        ("the profile hook broke", host.resolve_thinking_policy(&name("profile")).unwrap_err()),
        ("the legacy hook broke", host.resolve_thinking_policy(&name("legacy")).unwrap_err()),
        ("the shape hook broke", host.shape_request(&name("shape"), &high, "{}").unwrap_err()),
        ("the shape hook broke", host.fast_mode_applies(&name("shape"), &high).unwrap_err()),
        ("the discovery hook broke", host.discovery(&name("discovery")).unwrap_err()),
        ("the launch hook broke", host.shape_launch(&name("launch"), high.level, Vec::new()).unwrap_err()),
        ("no message", host.resolve_thinking_policy(&name("payload")).unwrap_err()),
    ];
    for (message, error) in errors {
        let problem = format!("panicked ({message}); report this to its author");
        assert_eq!(error, Error::Plugin { plugin: "scripted".into(), problem });
    }
    assert_eq!(host.shape_request(&name("steady"), &high, "{}").unwrap().body, r#"{"depth":"high"}"#);
}

#[test]
fn of_two_loaded_plugins_with_one_provider_or_id_the_first_wins_and_the_other_is_reported() {
    let folder = Folder::new();
    let first = folder.put("a.so", scripted("id=one provider=lab default=high"));
    let rival = folder.put("b.so", scripted("id=two provider=lab default=off"));
    let twin = folder.put("c.so", scripted("id=one provider=other"));
    let conflict = |file: &std::path::Path, claim| {
        format!("{}: conflict: {claim} is taken by {}; remove one of the two", file.display(), first.display())
    };
    let host = folder.host();
    assert_eq!(failures(&host), [conflict(&rival, "the provider lab"), conflict(&twin, "the id one")]);
    assert_eq!(menu(&host, query("lab/steady")), "off low high*");

    let host = Host::builder().plugin_path(&rival).plugin_path(folder.path()).build().unwrap();
    assert_eq!(menu(&host, query("lab/steady")), "off* low high");
    assert_eq!(host.plugins().iter().filter(|plugin| plugin.id.as_deref() == Some("two")).count(), 1);
}

#[test]
fn a_loaded_plugin_replaces_the_linked_one_with_its_id() {
    let folder = Folder::new();
    folder.put("mine.so", scripted("id=zai"));
    let host = folder.builder().build().unwrap();
    let origins = host.plugins().into_iter().filter(|plugin| plugin.id.as_deref() == Some("zai"));
    assert_eq!(origins.map(|plugin| plugin.origin).collect::<Vec<_>>(), [PluginOrigin::Loaded]);
    assert_eq!(menu(&host, query("zai/glm-4.7")), "off low* high");
    assert_eq!(host.resolve_thinking_policy(query("z.ai/glm-4.7")).unwrap().source(), MenuSource::Generic);
}

#[test]
fn every_bundled_plugin_answers_from_its_library_as_it_does_linked_in() {
    let folder = Folder::new();
    bundled_packages().iter().for_each(|package| drop(folder.copy(package)));
    let (loaded, linked) = (folder.host(), Host::new());
    assert_eq!(failures(&loaded), [""; 0]);
    assert_eq!(loaded.models(), linked.models());
    for model in linked.models() {
        assert_eq!(json!(loaded.overview(&model).unwrap()), json!(linked.overview(&model).unwrap()));
    }
}

#[test]
fn a_plugin_gets_its_own_config_and_can_be_switched_off() {
    let with = |entry| host_with(&["fixture-scripted"], json!({"plugins": {"entries": {"scripted": entry}}}));
    let host = with(json!({"config": {"levels": ["Maximum", "none", "unheard-of"]}}));
    assert_eq!(menu(&host, query("scripted/configured")), "off* max");

    let host = with(json!({"enabled": false}));
    assert!(!host.plugins()[0].enabled);
    assert_eq!(host.resolve_thinking_policy(query("scripted/steady")).unwrap().source(), MenuSource::Generic);
}

#[test]
fn a_loaded_plugins_log_records_reach_the_hosts_logger_at_its_current_level() {
    struct Recorder(Mutex<Vec<String>>);

    impl log::Log for Recorder {
        fn enabled(&self, about: &log::Metadata<'_>) -> bool {
            about.target() == "scripted"
        }

        fn log(&self, record: &log::Record<'_>) {
            if self.enabled(record.metadata()) {
                self.0.lock().unwrap().push(format!("{} {}", record.level(), record.args()));
            }
        }

        fn flush(&self) {}
    }

    static RECORDER: Recorder = Recorder(Mutex::new(Vec::new()));
    let host = host_with(&["fixture-scripted"], "{}");
    log::set_logger(&RECORDER).unwrap();
    for level in [log::LevelFilter::Warn, log::LevelFilter::Trace, log::LevelFilter::Off] {
        log::set_max_level(level);
        menu(&host, query("scripted/loud"));
    }
    assert_eq!(*RECORDER.0.lock().unwrap(), ["WARN asked about loud", "WARN asked about loud", "TRACE a detail"]);
}

#[test]
fn the_command_line_lists_a_bad_file_and_reports_a_panic_in_one_line() {
    let (cli, folder) = (Cli::new(), Folder::new());
    fs::copy(folder.put("good.so", scripted("")), cli.home().join("here.so")).unwrap();
    let run = |args: &[&str]| cli.run([&["--plugin-dir", folder.path().to_str().unwrap()], args].concat());

    let ran = run(&["explain", "scripted/profile"]);
    let expected = "error: plugin scripted panicked (the profile hook broke); report this to its author\n";
    assert_eq!((ran.code, ran.err.as_str()), (Some(1), expected));

    folder.put("bad.so", "text");
    for args in [&["plugin", "list"][..], &["explain", "scripted/steady"]] {
        let ran = run(args);
        assert_eq!(ran.code, Some(0));
        assert_eq!((ran.out + &ran.err).matches("bad.so: this is not a library; remove it").count(), 1);
    }
    let plugins = &run(&["plugin", "list", "--json", "--no-bundled"]).json()["plugins"];
    // The library in the current folder is not among them.
    assert_eq!(
        plugins.as_array().unwrap().iter().map(|plugin| &plugin["status"]).collect::<Vec<_>>(),
        ["failed", "ok"]
    );
    assert_eq!([&plugins[1]["id"], &plugins[1]["version"], &plugins[1]["origin"]], ["scripted", "1.2.3", "loaded"]);
}
