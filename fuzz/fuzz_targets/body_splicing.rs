//! Shaping never panics, takes only JSON objects, and changes nothing the second time.

#![no_main]

#[path = "../../host/tests/shape_invariants/mod.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let [model, settings, body @ ..] = data {
        invariants::check(body, [*model, *settings]);
    }
});
