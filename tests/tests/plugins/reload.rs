//! A running host takes up changed files in one step, or not at all.

use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use serde_json::json;
use thinkdial::{Home, Host, Level, MenuSource, Result};
use thinkdial_tests::Cli;

use crate::rig::*;

/// A host that reloads from a home, with the home as a plugin folder too.
fn reloadable(home: &Folder) -> Host {
    home.builder().no_bundled().home(Home::at(home.path())).reloadable().build().unwrap()
}

/// Files that change within one tick of the file system's clock cannot be told apart.
fn after_a_tick() {
    let clock = Folder::new();
    let now = || clock.put("now", "x").metadata().unwrap().modified().unwrap();
    let start = now();
    while now() == start {
        thread::yield_now();
    }
}

#[test]
fn a_plugin_overwritten_in_place_keeps_working_until_the_reload_takes_up_the_new_one() {
    let home = Folder::new();
    home.put("lab.so", scripted("id=lab"));
    let host = reloadable(&home);
    assert_eq!(host.reload_if_changed(), Ok(false));

    after_a_tick();
    home.put("lab.so", "");
    assert_eq!(menu(&host, query("lab/not-cached")), "off low* high");
    home.put("lab.so", scripted("id=lab default=high"));
    assert_eq!([host.reload_if_changed(), host.reload_if_changed()], [Ok(true), Ok(false)]);
    assert_eq!(menu(&host, query("lab/steady")), "off low high*");
}

#[test]
fn added_and_removed_plugins_a_new_configuration_and_a_new_catalog_are_taken_up() {
    let home = Folder::new();
    let host = reloadable(&home);
    let change = |change: &dyn Fn()| {
        after_a_tick();
        change();
        assert_eq!(host.reload_if_changed(), Ok(true));
    };
    change(&|| drop(home.put("lab.so", scripted("id=lab"))));
    assert_eq!(menu(&host, query("lab/steady")), "off low* high");

    change(&|| drop(home.put("config.json5", "{ agents: { defaults: { thinkingMax: 'low' } } }")));
    assert_eq!(menu(&host, query("lab/steady")), "off low*");

    change(&|| {
        fs::create_dir(home.path().join("catalogs")).unwrap();
        home.put("catalogs/mine.json", r#"[{"provider": "other", "id": "plain", "reasoning": false}]"#);
    });
    assert_eq!(menu(&host, query("other/plain")), "off*");

    change(&|| fs::remove_file(home.path().join("lab.so")).unwrap());
    assert_eq!(host.resolve_thinking_policy(query("lab/steady")).unwrap().source(), MenuSource::Generic);
}

#[test]
fn a_failed_reload_keeps_all_of_the_old_state_until_the_fault_is_mended() {
    const CEILING: &str = "{ agents: { defaults: { thinkingMax: 'low' } } }";
    let home = Folder::new();
    home.put("lab.so", scripted("id=lab"));
    let config = home.put("config.json5", CEILING);
    let host = reloadable(&home);
    let fails_with = |cause| {
        assert_has(host.reload().unwrap_err(), cause);
        assert_eq!(host.reload_if_changed(), Ok(false));
        assert_eq!(menu(&host, query("lab/steady")), "off low*");
    };
    home.put("config.json5", "{ agents: ");
    fails_with("config.json5");
    home.put("config.json5", "");
    fails_with("has become empty");
    fs::remove_file(config).unwrap();
    fails_with("config.json5");

    home.put("config.json5", "{}");
    home.put("lab.so", &scripted("id=lab")[..4096]);
    fails_with("lab.so: the library is cut short");
    home.put("lab.so", scripted("start=panic"));
    fails_with("lab.so: it panicked while starting");

    after_a_tick();
    home.put("lab.so", scripted("id=lab default=high"));
    assert_eq!(host.reload_if_changed(), Ok(true));
    assert_eq!(menu(&host, query("lab/steady")), "off low high*");
}

#[test]
fn a_new_file_that_is_bad_is_reported_and_holds_nothing_up() {
    let home = Folder::new();
    let host = reloadable(&home);
    home.put("bad.so", "text");
    home.put("lab.so", scripted("id=lab"));
    host.reload().unwrap();
    assert_eq!((failures(&host).len(), menu(&host, query("lab/steady")).as_str()), (1, "off low* high"));
}

#[test]
fn readers_never_see_one_files_change_without_the_others() {
    let home = Folder::new();
    let versions = [("default=low", "{}"), ("default=off", "{ agents: { defaults: { thinkingMax: 'low' } } }")];
    let write = |round: usize| {
        let (script, config) = versions[round % 2];
        home.put("scripted.so", scripted(script));
        home.put("config.json5", config);
    };
    write(0);
    let (host, is_done) = (reloadable(&home), AtomicBool::new(false));
    let reload_often = || -> Result<()> {
        (1..=9).try_for_each(|round| {
            after_a_tick();
            write(round);
            host.reload()
        })
    };
    thread::scope(|scope| {
        for model in ["scripted/steady", "scripted/not-cached"] {
            let (host, is_done) = (&host, &is_done);
            scope.spawn(move || {
                while !is_done.load(Ordering::Relaxed) {
                    let menu = menu(host, query(model));
                    assert!(menu == "off low* high" || menu == "off* low", "{menu}");
                    thread::yield_now();
                }
            });
        }
        let reloaded = reload_often();
        is_done.store(true, Ordering::Relaxed);
        reloaded.unwrap();
    });
    assert_eq!(menu(&host, query("scripted/steady")), "off* low");
}

#[test]
fn a_call_in_flight_keeps_the_plugin_that_it_started_with() {
    let home = Folder::new();
    let file = home.put("lab.so", scripted("id=lab"));
    home.put("config.json5", "{ agents: { defaults: { model: 'lab/steady' } } }");
    let host = reloadable(&home);
    let call = call(&host, "/think high hello");
    fs::remove_file(file).unwrap();
    host.reload().unwrap();
    assert_eq!(call.shape("{}", &[]).unwrap().body, r#"{"depth":"high"}"#);
}

#[test]
fn a_host_that_maps_its_plugins_in_place_refuses_to_reload() {
    assert_has(Host::new().reload().unwrap_err(), "build it with HostBuilder::reloadable");
}

#[test]
fn a_running_rpc_takes_up_an_installed_plugin() {
    let (cli, folder) = (Cli::new(), Folder::new());
    let mut rpc = cli.rpc(&[]);
    let mut default =
        || rpc.call("thinking.policy", json!({"provider": "lab", "model": "steady"}))["defaultLevel"].take();
    assert_eq!(default(), json!(Level::Off));
    cli.run(["plugin", "install", folder.put("lab.so", scripted("id=lab")).to_str().unwrap()]).ok();
    let patience = Instant::now() + Duration::from_secs(60);
    while default() != json!(Level::Low) {
        assert!(Instant::now() < patience, "the plugin was not taken up");
        thread::sleep(Duration::from_millis(20));
    }
}
