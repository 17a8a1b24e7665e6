//! The ABI's promise: old and new mix, and what cannot mix is turned away.

use std::path::PathBuf;

use serde_json::{Value, json};
use thinkdial::{Auth, Host, Level, ModelRef, ShapeOptions};
use thinkdial_tests::root;

use crate::{
    nested::{self, Patch},
    rig::*,
};

fn frozen_host() -> Host {
    let plugins = json!({"entries": {"frozen": {"enabled": true, "config": {"cold": true}}}});
    host_with(&["fixture-frozen"], json!({"agents": {"defaults": {"model": "frozen/steady"}}, "plugins": plugins}))
}

#[test]
fn a_plugin_from_the_first_api_gives_its_menu_and_its_edits() {
    let host = frozen_host();
    assert_eq!(host.plugins()[0].version.as_deref(), Some("7.0.0"));
    assert_eq!(menu(&host, query("frozen/steady").runtime("sledge")), "off on high* ultra");
    assert_eq!(menu(&host, query("frozen/other")), "off* minimal low medium high");

    let options = ShapeOptions { fast: Some(true), auth: Some(Auth::OAuth), ..ShapeOptions::level(Level::Max) };
    let body = r#"{"turns":[{"role":"user","stripped":0}],"heat":1}"#;
    let shaped = host.shape_request(query("frozen/steady"), &options, body).unwrap();
    assert_eq!(shaped.body, r#"{"turns":[{"role":"user","filled":2}],"seen":[5,7,2,1,"user",true],"list":[1]}"#);
    assert_eq!(json!(shaped.headers), json!([["x-set", "a,b"]]));
    assert_has(shaped.notes.join(" "), "A note. It still thinks.");
}

#[test]
fn a_plugin_from_the_first_api_discovers_launches_and_asks_the_host() {
    let (host, model) = (frozen_host(), ModelRef::new("frozen", "steady"));
    let launch = host.shape_launch(&model, Some(Level::High), vec!["-v".into()]).unwrap();
    assert_eq!(json!([launch.args, launch.env]), json!([[r#"["high",["-v"]]"#], [["COLD", null]]]));

    let output = call(&host, "hello")
        .run_tool("frozen", "{}", &|call, asked| Ok(format!("{} at {}", asked.prompt, call.settings.thinking.level)));
    let replies: Value = serde_json::from_str(&output.result.unwrap()).unwrap();
    assert_eq!(
        [&replies[0]["provider"], &replies[0]["model"], &replies[0]["default_level"]],
        ["frozen", "steady", "high"]
    );
    assert_eq!(json!([replies[0]["levels"][1]["id"], replies[0]["levels"][1]["label"]]), json!(["low", "on"]));
    assert_eq!(
        replies.as_array().unwrap()[1..],
        [json!("low"), json!("hello at low"), json!(null), json!({"cold": true})]
    );
    assert_eq!(output.trace, ["🔎 frozen: a line"]);

    assert_eq!(host.discovery(&model).unwrap().unwrap().url, "http://127.0.0.1:1/about");
    assert!(host.read_discovery(&model, "{}").unwrap());
    assert_eq!(menu(&host, &model), "off*");
}

/// The API's next version. Its new hook adds max to a menu, and its new context field adds xhigh.
const GROWTH: [Patch<'_>; 7] = [
    ("plugin-api/Cargo.toml", "version.workspace = true", "version = \"0.1.999\""),
    (
        "plugin-api/src/abi/layout.rs",
        "}\n\nimpl RootModule",
        "pub extra_level: extern \"C\" fn() -> u8,\n}\n\nimpl RootModule",
    ),
    ("plugin-api/src/abi/layout.rs", "pub ceiling: u8,", "pub ceiling: u8,\npub extra_level: u8,"),
    ("plugin-api/src/abi/context.rs", "config: lend(model.config),", "config: lend(model.config), extra_level: 6,"),
    (
        "plugin-api/src/abi/export.rs",
        "call_tool: no_tool,",
        "call_tool: no_tool, extra_level: { extern \"C\" fn max() -> u8 { 7 } max },",
    ),
    (
        "plugin-api/src/abi/export.rs",
        "*place = profile.0",
        "*place = profile.with(model.extra_level().and_then(super::decode_level).as_slice()).0",
    ),
    (
        "plugin-api/src/abi/hooks.rs",
        ".map(Profile)",
        ".map(|profile| Profile(profile).with(self.0.extra_level().and_then(|hook| decode_level(hook())).as_slice()))",
    ),
];

fn app() -> PathBuf {
    root().join("tests/fixtures/app/src/main.rs")
}

fn scripted_source() -> PathBuf {
    root().join("tests/fixtures/scripted/src/lib.rs")
}

#[test]
fn hosts_and_plugins_from_before_and_after_a_new_hook_and_field_mix_in_every_order() {
    let parts = ["Cargo.toml", "plugin-api", "host"];
    let grown = nested::copy(root(), &parts, "grown", &GROWTH);
    let grown_plugin = std::fs::read(nested::build("grown_plugin", &scripted_source(), &grown, &[])).unwrap();
    let folder = Folder::new();
    let plugins = [
        folder.copy("fixture-frozen"),
        folder.put("today.so", scripted("id=today")),
        folder.put("grown.so", fixture_scripted::rewrite(grown_plugin, "id=grown")),
    ];
    let hosts = [
        (nested::build("today_app", &app(), root(), &[]), ""),
        (nested::build("grown_app", &app(), &grown, &[]), " xhigh max"),
    ];
    for (host, gained) in hosts {
        let menus = ["frozen: off on high\n", "today: off low high\n", &format!("grown: off low high{gained}\n")];
        for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
            let printed = nested::run_app(&host, &order.map(|index| plugins[index].as_path()));
            assert_eq!(printed, format!("{}linked: off on{gained}\n", order.map(|index| menus[index]).concat()));
        }
    }
}

#[test]
fn a_library_whose_layout_has_changed_is_refused_with_the_difference() {
    let widened = [("src/layout.rs", "pub operation: u8", "pub operation: u16")];
    let source = nested::copy(&root().join("tests/fixtures/frozen"), &["build.rs", "src"], "widened", &widened);
    let library = nested::build("widened", &source.join("src/lib.rs"), root(), &[]);
    let [line] = &failures(&Host::builder().plugin_path(&library).build().unwrap())[..] else { panic!() };
    assert!(line.starts_with(&format!("{}: its ABI differs from this host's (", library.display())), "{line}");
    assert!(line.contains("u16") && line.contains("); rebuild it with") && !line.contains('\n'), "{line}");
}

#[test]
fn a_library_built_to_abort_on_panic_is_refused() {
    let library = nested::build("aborting_plugin", &scripted_source(), root(), &["-Cpanic=abort"]);
    let cause = "it was built with panic = \"abort\", so a panic would stop the host";
    let expected = format!("{}: {cause}; rebuild it with panic = \"unwind\"", library.display());
    assert_eq!(failures(&Host::builder().plugin_path(&library).build().unwrap()), [expected]);
}

#[test]
fn an_application_built_to_abort_keeps_its_linked_plugin_and_survives_a_loaded_ones_panic() {
    let folder = Folder::new();
    let plugins = [folder.copy("fixture-scripted"), folder.put("sick.so", scripted("start=panic"))];
    let app = nested::build("aborting_app", &app(), root(), &["-Cpanic=abort"]);
    let printed = nested::run_app(&app, &[&plugins[0], &plugins[1]]);
    assert!(printed.starts_with("scripted: off low high\n") && printed.ends_with("linked: off on\n"), "{printed}");
    assert_has(printed, "sick.so: it panicked while starting");
}
