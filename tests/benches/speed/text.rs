//! The directive parser and the reply filter.

use serde_json::json;
use thinkdial::{
    directive,
    reply::{self, FilterOptions, ReplyStream, StopReason},
};
use thinkdial_tests::Cli;

use crate::{
    Peers,
    measure::{Nanos, time, time_rpc},
    report::{Target, compare},
};

const KB: usize = 1 << 10;
const MB: usize = 1 << 20;
/// The peers' sentence, so that the inputs are the same to the byte.
const PROSE: &str = "The quick brown fox and/or the dog reads src/main.rs at noon.\n";
const CJK: &str = "天空为什么是蓝色的？因为大气对短波的散射更强。空が青いのはレイリー散乱のためです。\n";

/// Repeats a unit up to a size.
fn fill(unit: &str, bytes: usize) -> String {
    let all = unit.repeat(bytes.div_ceil(unit.len()));
    all[..all.floor_char_boundary(bytes)].into()
}

/// Numbered parts, each with a reasoning block, prose and what `extra` adds.
fn reply(bytes: usize, prose: &str, extra: fn(usize) -> String) -> String {
    let mut text = String::new();
    for n in 0.. {
        let part =
            format!("<think>\nStep {n}. {}</think>\nPart {n}. {}\n{}", prose.repeat(4), prose.repeat(10), extra(n));
        if text.len() + part.len() > bytes {
            break;
        }
        text += &part;
    }
    let rest = fill(prose, bytes - text.len());
    text + &rest
}

fn no_code(_: usize) -> String {
    String::new()
}

fn some_code(n: usize) -> String {
    format!("Call `step({n})`:\n\n```js\nstep({n}); // <think>kept</think>\n```\n\n")
}

fn much_code(n: usize) -> String {
    let line = format!("    let items{n}: Vec<Option<Box<T>>> = if a < b {{ f::<u8>() }} else {{ html!(<div/>) }};\n");
    format!(
        "1. Use `Vec<T>`, not `&[T]`:\n\n   ```rust\n{}   ```\n\n| a | b |\n|---|---|\n| `<{n}>` | c |\n\n",
        line.repeat(30)
    )
}

fn parse(text: &str) -> Nanos {
    time(|_| directive::parse(text).text.len())
}

fn filter(text: &str) -> Nanos {
    time(|_| reply::filter(text, FilterOptions::default(), StopReason::Stop))
}

/// In chunks of four bytes. The text has to be ASCII.
fn stream(text: &str) -> Nanos {
    time(|_| {
        let mut stream = ReplyStream::new(FilterOptions::default());
        let events = (0..text.len()).step_by(4).map(|at| stream.push(&text[at..text.len().min(at + 4)]).len());
        (events.sum::<usize>(), stream.finish(StopReason::Stop))
    })
}

pub(crate) fn run(peers: &Peers) {
    let (theirs, cli) = (peers.on_their_texts(), Cli::new());
    let mut rpc = cli.rpc(&[]);
    let short = "/think high why is the sky blue at noon but red at sunset???";
    let directed = |text: String| format!("/think high {text}");
    let their_texts = [
        ("parse", "60B one directive", short.into()),
        ("parse", "4KB no directive", fill(PROSE, 4 * KB)),
        ("parse", "1MB no directive", fill(PROSE, MB)),
        ("parse", "1MB one directive", directed(fill(PROSE, MB - 12))),
        ("filter", "4KB tags", reply(4 * KB, PROSE, no_code)),
        ("filter", "1MB tags", reply(MB, PROSE, no_code)),
        ("filter", "4KB tags and code", reply(4 * KB, PROSE, some_code)),
        ("filter", "1MB tags and code", reply(MB, PROSE, some_code)),
        ("filterTagsOnly", "4KB tags", reply(4 * KB, PROSE, no_code)),
        ("filterTagsOnly", "1MB tags", reply(MB, PROSE, no_code)),
    ];
    let fresh_texts = [
        ("parse", "4KB CJK, one directive", directed(fill(CJK, 4 * KB))),
        ("parse", "4KB code, directive last", fill(&much_code(0), 4 * KB) + "\n   ```\n/think high"),
        ("parse", "10MB one directive", directed(fill(PROSE, 10 * MB))),
        ("filter", "4KB no tags", fill(PROSE, 4 * KB)),
        ("filter", "1MB CJK tags", reply(MB, CJK, no_code)),
        ("filter", "40KB mostly code", reply(40 * KB, PROSE, much_code)),
        ("filter", "10MB tags", reply(10 * MB, PROSE, no_code)),
    ];
    let known = their_texts.iter().map(|(op, name, text)| (op, name, text, theirs(op, name)));
    let fresh = fresh_texts.iter().map(|(op, name, text)| (op, name, text, peers.on_text(op, text)));
    for (&op, name, text, theirs) in known.chain(fresh) {
        let (ours, least) = if op == "parse" { (parse(text), 10.0) } else { (filter(text), 20.0) };
        compare(format_args!("library, {op}: {name}"), ours, theirs, Target::Faster(least));
    }
    for (op, name, text) in [0, 3, 6, 7].map(|index| &their_texts[index]) {
        let method = if *op == "parse" { "directives.parse" } else { "reply.filter" };
        let ours = time_rpc(&mut rpc, method, json!({"text": text}), 1);
        compare(format_args!("rpc, {op}: {name}"), ours, theirs(op, name), Target::None);
    }
}

/// Inputs that make a careless parser quadratic, at 64 KB and at ten times that.
pub(crate) fn scaling(_: &Peers) {
    let repeated = [
        ("prose after a directive", "/think high ", PROSE, ""),
        ("spaces after a directive", "/think high a", " ", "b"),
        ("newlines after a directive", "/think high a", "\n", "b"),
        ("repeated directives", "", "/t high ", ""),
        ("short blocks", "", "<think>a</think>b ", ""),
        ("stray closers", "", "a</think>", ""),
        ("blocks and stray closers", "", "<think>a</think>b</think>", ""),
        ("unfinished tags with a quote", "", "<think a=\"", ""),
        ("spaces inside a reply", "<think>a</think>b", " ", "c"),
        ("blank lines inside a reply", "<think>a</think>b", "\n", "c"),
        ("a long list with code spans", "<think>a</think>\n", "- use `x`\n", ""),
        ("unmatched * and _", "<think>a</think>`x` ", "a* b_ ", ""),
        ("unmatched ]", "<think>a</think>`x` ", "a] ", ""),
        ("a table with code spans", "<think>a</think>\n\n|a|b|\n|-|-|\n", "|`x`|y|\n", ""),
    ];
    let sizes = [64 * KB, 640 * KB];
    let repeated =
        repeated.map(|(name, start, unit, end)| (name, sizes.map(|size| [start, &fill(unit, size), end].concat())));
    let replies = [("blocks in prose", no_code as fn(_) -> _), ("blocks in prose with code", some_code)];
    let inputs =
        repeated.into_iter().chain(replies.map(|(name, extra)| (name, sizes.map(|size| reply(size, PROSE, extra)))));
    let (messages, replies): (Vec<_>, Vec<_>) = inputs.partition(|(name, _)| name.contains("directive"));
    for (op, work, inputs) in
        [("parse", parse as fn(&str) -> _, &messages), ("filter", filter, &replies), ("stream", stream, &replies)]
    {
        let times = inputs.iter().map(|(name, [small, large])| (name, work(small), work(large)));
        let (name, small, large) = times.max_by(|a, b| (a.2.0 / a.1.0).total_cmp(&(b.2.0 / b.1.0))).unwrap();
        let workload = format_args!("{op}, 640 KB, the worst of {} inputs: {name}", inputs.len());
        compare(workload, large, ("64 KB", Some(small)), Target::Within(15.0));
    }
}
