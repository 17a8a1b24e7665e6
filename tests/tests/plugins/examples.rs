//! The two example providers, loaded from their libraries.

use thinkdial::{Level, ShapeOptions};

use crate::rig::*;

#[test]
fn the_third_party_provider_gives_menus_and_requests_from_one_table() {
    let host = host_with(&["example-provider"], "{}");
    let menus = ["nimbus/storm-2", "nimbus/storm-1", "nimbus/breeze-1"].map(|model| menu(&host, query(model)));
    assert_eq!(menus, ["off low medium* high", "off low medium*", "off* on"]);

    let options = ShapeOptions { fast: Some(true), ..ShapeOptions::level(Level::Max) };
    let shaped = host.shape_request(query("nimbus/storm-1"), &options, r#"{"temperature":1}"#).unwrap();
    assert_eq!(shaped.body, r#"{"thinking":{"budget":16384},"lane":"fast"}"#);
    assert_has(shaped.notes.concat(), "Nimbus takes none while it thinks");

    let host = host_with(&["example-provider"], "{ agents: { defaults: { fastModeAllowed: false } } }");
    let shaped = host.shape_request(query("nimbus/breeze-1"), &options, r#"{"lane":"fast"}"#).unwrap();
    assert_eq!(shaped.body, r#"{"thinking":{"budget":2048}}"#);
}

#[test]
fn the_legacy_provider_gets_menus_from_its_hooks_and_requests_from_its_dialect() {
    let host = host_with(&["example-legacy-provider"], "{}");
    let menus = ["relic/sage-mini", "relic/sage", "relic/sage-pro"].map(|model| menu(&host, query(model)));
    assert_eq!(menus, ["off on*", "off minimal low* medium high", "off minimal low medium high* xhigh"]);
    let shaped = host.shape_request(query("relic/sage-pro"), &ShapeOptions::level(Level::XHigh), "{}").unwrap();
    assert_eq!(shaped.body, r#"{"reasoning_effort":"xhigh"}"#);
    let shaped = host.shape_request(query("relic/sage-mini"), &ShapeOptions::level(Level::XHigh), "{}").unwrap();
    assert_eq!(shaped.body, r#"{"enable_thinking":true}"#);
}
