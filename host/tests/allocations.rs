//! What the hot paths ask of the allocator. It counts the whole process, so this runs without the threads of a harness.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use thinkdial::{Host, Level, ModelQuery, ShapeOptions};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn main() {
    let host = Host::new();
    resolving_a_catalogued_model_allocates_nothing(&host);
    shaping_copies_a_conversation_once(&host);
}

fn resolving_a_catalogued_model_allocates_nothing(host: &Host) {
    let models = host.models();
    let validate = || {
        let offers = |model| {
            host.resolve_thinking_policy(ModelQuery::from(model).runtime("embedded")).unwrap().offers(Level::XHigh)
        };
        models.iter().filter(|&model| offers(model)).count()
    };
    let first = validate();
    let region = Region::new(ALLOCATOR);
    assert_eq!(validate(), first);
    assert_eq!(region.change().allocations, 0);
}

fn shaping_copies_a_conversation_once(host: &Host) {
    let message = format!(r#"{{"role":"user","content":"{}"}}"#, "word ".repeat(200));
    let body = format!(r#"{{"max_tokens":4096,"messages":[{}]}}"#, vec![message; 4000].join(","));
    let region = Region::new(ALLOCATOR);
    host.shape_request(ModelQuery::new("anthropic", "claude-sonnet-4-5"), &ShapeOptions::level(Level::High), &body)
        .unwrap();
    assert!(region.change().bytes_allocated < body.len() * 5 / 4, "{:?}", region.change());
}
