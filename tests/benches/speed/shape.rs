//! Putting a level into a request.

use serde_json::{Value, json};
use thinkdial::{Host, Level, ModelQuery, ShapeOptions};
use thinkdial_tests::Cli;

use crate::{
    Peers,
    measure::{time, time_rpc},
    report::{Target, compare, figure},
};

/// The models that the peers' harness shapes for, each with a small request of its own dialect.
const SMALL: [(&str, &str, &str); 3] = [
    (
        "anthropic",
        "claude-opus-4-7",
        r#"{"model":"claude-opus-4-7","max_tokens":4096,"messages":[{"role":"user","content":"hi"}]}"#,
    ),
    ("openai", "gpt-5.4", r#"{"model":"gpt-5.4","input":[{"role":"user","content":"hi"}]}"#),
    ("google", "gemini-2.5-pro", r#"{"contents":[{"role":"user","parts":[{"text":"hi"}]}]}"#),
];

/// A request whose messages all have this content.
fn conversation(content: &Value, bytes: usize) -> Value {
    let message = |n| json!({"role": if n % 2 == 0 { "user" } else { "assistant" }, "content": content});
    let count = (bytes / message(0).to_string().len()) | 1;
    json!({"max_tokens": 4096, "temperature": 0.5, "messages": (0..count).map(message).collect::<Vec<_>>()})
}

pub(crate) fn run(peers: &Peers) {
    let (theirs, host, cli, options) = (peers.shaping(), Host::new(), Cli::new(), ShapeOptions::level(Level::High));
    let shape =
        |(provider, model), body: &str| host.shape_request(ModelQuery::new(provider, model), &options, body).unwrap();
    let small = time(|call| {
        let (provider, model, body) = SMALL[call % SMALL.len()];
        shape((provider, model), body)
    });
    compare("library, a small body", small, theirs, Target::Faster(100.0));

    let prose = json!([{"type": "text", "text": "She said \"it works\", and/or it did.\nThe quick brown fox reads on. ".repeat(12)}]);
    let image = json!([{"type": "image", "source": {"type": "base64", "data": "iVBORw0KGgo+/AAA".repeat(25_000)}}]);
    let (claude, deepseek) = (("anthropic", "claude-sonnet-4-5"), ("deepseek", "deepseek-v4-pro"));
    for (name, model, content, bytes) in [
        ("a 4 MB conversation", claude, &prose, 4_000_000),
        ("4 MB of base64 images", claude, &image, 3_700_000),
        ("a 4 MB conversation in CJK", claude, &json!("天空为什么是蓝色的？\n".repeat(30)), 4_000_000),
        ("4 MB, with a field added to each assistant message", deepseek, &prose, 4_000_000),
        ("a 40 MB conversation", claude, &prose, 40_000_000),
    ] {
        let body = conversation(content, bytes).to_string();
        let round_trip = time(|_| serde_json::to_string(&serde_json::from_str::<Value>(&body).unwrap()));
        let beside = format!("`memcpy` {}, `Value` round trip", time(|_| body.clone()));
        compare(
            format_args!("library, {name}"),
            time(|_| shape(model, &body)),
            (&beside, Some(round_trip)),
            Target::Faster(3.0),
        );
    }

    let (mut rpc, large) = (cli.rpc(&[]), conversation(&prose, 4_000_000));
    let params = |body: &Value| json!({"provider": claude.0, "model": claude.1, "level": "high", "body": body});
    let small = params(&conversation(&json!("hi"), 0));
    compare("rpc, a small body", time_rpc(&mut rpc, "request.shape", small, 1), theirs, Target::None);
    figure("rpc, a 4 MB conversation", time_rpc(&mut rpc, "request.shape", params(&large), 1));
    let (args, body) = (["shape", "anthropic/claude-sonnet-4-5", "--think", "high"], large.to_string());
    figure("command line, a 4 MB conversation", time(|_| cli.pipe(args, &body).ok()));
}
