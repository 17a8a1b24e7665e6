//! The bundled providers' requests, and imported catalogs.

mod constraints;
mod imports;
mod manual;
mod requests;

use serde_json::Value;
use thinkdial::{Host, ModelRef, ShapeOptions, Shaped, config::Config};

fn model(name: &str) -> ModelRef {
    name.parse().unwrap()
}

/// The labels on a model's menu, with a space between them.
#[track_caller]
fn menu(host: &Host, name: &str) -> String {
    let policy = host.resolve_thinking_policy(&model(name)).unwrap();
    policy.levels().map(|offer| offer.label).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn shape(host: &Host, name: &str, options: &ShapeOptions<'_>, body: Value) -> Shaped<Value> {
    host.shape_value(&model(name), options, body).unwrap()
}

#[track_caller]
fn config(text: impl ToString) -> Config {
    Config::parse(&text.to_string()).unwrap()
}
