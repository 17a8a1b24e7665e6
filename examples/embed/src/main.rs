//! An application that embeds the host: it draws a model's menu, checks a typed level and shapes a request.

use thinkdial::{Host, ModelQuery, ShapeOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let host = Host::new();
    let model = ModelQuery::new("anthropic", "claude-opus-4-7");

    let policy = host.resolve_thinking_policy(model)?;
    let labels: Vec<_> = policy.levels().map(|offer| offer.label).collect();
    println!("Levels: {}", labels.join(", "));

    let typed = std::env::args().nth(1).unwrap_or("extra-high".into());
    let level = host.normalize_thinking_level(&typed).filter(|&level| policy.offers(level));
    let level = level.ok_or(format!("{typed} is not on the menu"))?;

    let body = r#"{"max_tokens":4096,"temperature":0.2,"messages":[{"role":"user","content":"Prove it."}]}"#;
    let shaped = host.shape_request(model, &ShapeOptions::level(level), body)?;
    println!("Request: {}", shaped.body);
    shaped.notes.iter().for_each(|note| println!("Note: {note}"));
    Ok(())
}
