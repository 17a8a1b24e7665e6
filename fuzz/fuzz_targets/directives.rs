//! Parsing never panics, and removes nothing but directives.

#![no_main]

#[path = "../../host/tests/directives_invariants/mod.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|data: &[u8]| invariants::check(&String::from_utf8_lossy(data)));
