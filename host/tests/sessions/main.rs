//! Session keys, rows, and the stores of this crate.

#[macro_use]
#[cfg_attr(not(feature = "sqlite"), allow(dead_code))]
mod suite;
#[cfg(feature = "sqlite")]
mod sqlite;

use proptest::prelude::*;
use serde_json::json;
use thinkdial::{
    FastMode, Level, ModelRef,
    session::{self, Session},
};

mod memory {
    use std::sync::Arc;

    use thinkdial::session::MemoryStore;

    fn run(test: fn(crate::suite::Open)) {
        let store = Arc::new(MemoryStore::new());
        test(&|| store.clone());
    }

    store_tests!(run);
}

#[test]
fn a_row_holds_only_the_overrides_and_never_the_plugin_lines() {
    let session = Session {
        key: "a".into(),
        session_id: "id".into(),
        updated_at: 7,
        model: Some(ModelRef::new("acme", "large")),
        thinking_level: Some(Level::Off),
        fast_mode: Some(FastMode::On),
        plugin_lines: vec!["Debug: private".into()],
        ..Default::default()
    };
    let row = json!({
        "key": "a", "sessionId": "id", "updatedAt": 7,
        "modelProvider": "acme", "model": "large", "thinkingLevel": "off", "fastMode": true,
    });
    assert_eq!(json!(session), row);
}

#[test]
fn a_key_names_its_agent_and_keeps_the_case_of_the_sender() {
    let key = session::key(" Ops ", "Telegram", "Ann");
    assert_eq!(key, "agent:ops:telegram:direct:Ann");
    assert_eq!(session::agent_of(&key), Some("ops"));
    assert_eq!(session::agent_of("main"), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn moving_a_separator_between_channel_and_sender_gives_another_key(parts in ["[a:%3]{0,4}"; 3]) {
        let [first, middle, last] = parts;
        prop_assert_ne!(
            session::key("main", &format!("{first}:direct:{middle}"), &last),
            session::key("main", &first, &format!("{middle}:direct:{last}"))
        );
    }
}
