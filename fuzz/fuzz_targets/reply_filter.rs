//! Filtering never panics, and gives one result however the reply is cut.

#![no_main]

#[path = "../../host/tests/reply_invariants/mod.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let [call, first_size, second_size, reply @ ..] = data {
        let sizes = [usize::from(first_size % 8), usize::from(*second_size)];
        invariants::check(&String::from_utf8_lossy(reply), &sizes, invariants::call(*call));
    }
});
