//! What holds for any bytes given as a request body. The property tests and the fuzz target share it.

use std::{collections::HashMap, sync::LazyLock};

use serde_json::{Value, value::RawValue};
use thinkdial::{Error, Host, Level, ModelRef, ReasoningVisibility, ShapeOptions};

static HOST: LazyLock<(Host, Vec<ModelRef>)> = LazyLock::new(|| (Host::new(), Host::new().models()));

/// `choice` picks the model and the options.
pub(crate) fn check(body: &[u8], [model, settings]: [u8; 2]) {
    let (host, models) = &*HOST;
    let model = &models[usize::from(model) * models.len() / 256];
    let options = ShapeOptions {
        level: Level::ALL.get(usize::from(settings % 10)).copied(),
        fast: [None, Some(true), Some(false)][usize::from(settings / 10 % 3)],
        reasoning: if settings >= 128 { ReasoningVisibility::On } else { ReasoningVisibility::Off },
        ..ShapeOptions::default()
    };
    let text = str::from_utf8(body).unwrap_or_default().trim_start_matches('\u{feff}');
    let is_object = serde_json::from_str::<&RawValue>(text).is_ok_and(|json| json.get().starts_with('{'));
    let shaped = match host.shape_request(model, &options, body) {
        Ok(shaped) => shaped,
        Err(Error::Refused(_)) => return,
        Err(Error::Body(problem)) => {
            let is_excused = problem.starts_with("has ") || problem.starts_with("is nested");
            return assert!(!is_object || is_excused, "a valid object {problem}");
        }
        Err(other) => panic!("{model}: {other}"),
    };
    assert!(is_object, "{model} took a body that is no object");
    serde_json::from_str::<&RawValue>(&shaped.body).expect("the result is JSON");

    let again = host.shape_request(model, &ShapeOptions { headers: &shaped.headers, ..options }, &shaped.body).unwrap();
    assert_eq!((&again.body, &again.headers), (&shaped.body, &shaped.headers), "{model} with {options:?}");

    // No plugin knows a field whose name starts with `x`.
    let members = |text| serde_json::from_str::<HashMap<String, &RawValue>>(text).unwrap_or_default();
    let after = members(&shaped.body);
    for (key, value) in members(text).iter().filter(|(key, _)| key.starts_with('x')) {
        assert_eq!(after[key].get(), value.get());
    }
    if let (Ok(before), Ok(after)) = (serde_json::from_str::<Value>(text), serde_json::from_str::<Value>(&shaped.body))
    {
        let was_there = |key: &&String| !before[key].is_null() && after[key] != before[key];
        let is_scalar = |key: &&String| !before[key].is_object() && !before[key].is_array();
        for key in before.as_object().unwrap().keys().filter(was_there).filter(is_scalar) {
            assert!(shaped.notes.iter().any(|note| note.contains(key)), "{model} changed {key} with no note");
        }
    }
}
