//! What is delivered besides the answer.

use std::time::Duration;

use serde_json::{Value, json};
use thinkdial::{
    ReasoningVisibility, ToolDetail, TraceLevel,
    Verbosity::{Full, Off, On},
    delivery::{
        CommandText, HEARTBEAT_PROMPT, Markup, Payload, PluginLines, ReasoningPreview, ToolCall, ToolFailure,
        ToolSummaries, fast_auto_off_notice, heartbeat_alert, reasoning_message,
    },
};

const EXPLAIN: ToolSummaries = ToolSummaries { detail: ToolDetail::Explain, markup: Markup::Plain };
const RAW: ToolSummaries = ToolSummaries { detail: ToolDetail::Raw, ..EXPLAIN };
const MARKDOWN: ToolSummaries = ToolSummaries { markup: Markup::Markdown, ..EXPLAIN };
const CONTEXT: &str = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nprivate\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>";

fn in_full(summaries: ToolSummaries, name: &str, arguments: Value) -> String {
    summaries.started(Full, ToolCall { name, arguments: &arguments }).unwrap()
}

fn alert(texts: &[&str]) -> Option<String> {
    let payloads: Vec<_> = texts.iter().copied().map(Payload::text).collect();
    heartbeat_alert(&payloads).map(|alert| alert.message.text)
}

#[test]
fn reasoning_is_a_message_only_when_it_is_on() {
    let message = reasoning_message(ReasoningVisibility::On, &format!("one\r\n \r\ntwo\n{CONTEXT}")).unwrap();
    assert_eq!(json!(message), json!({"text": "Thinking\n\n_one_\n\n_two_", "isReasoning": true}));
    assert_eq!(reasoning_message(ReasoningVisibility::On, " \n"), None);
    assert_eq!(reasoning_message(ReasoningVisibility::Off, "one"), None);
    assert_eq!(reasoning_message(ReasoningVisibility::Stream, "one"), None);
}

#[test]
fn reasoning_is_previewed_only_when_it_streams() {
    assert_eq!(ReasoningPreview::new(ReasoningVisibility::Stream).push("one"), Some("one"));
    assert_eq!(ReasoningPreview::new(ReasoningVisibility::On).push("one"), None);
    assert_eq!(ReasoningPreview::new(ReasoningVisibility::Off).push("one"), None);
}

#[test]
fn a_preview_never_shows_runtime_context_however_it_is_cut() {
    let reasoning: Vec<char> = format!("好 << b <{CONTEXT}c{}", &CONTEXT[..50]).chars().collect();
    for size in 1..reasoning.len() {
        let mut preview = ReasoningPreview::new(ReasoningVisibility::Stream);
        let gained = |chunk: &[char]| preview.push(&String::from_iter(chunk)).map(str::to_owned);
        let shown: String = reasoning.chunks(size).filter_map(gained).collect();
        assert_eq!([shown.as_str(), preview.text()], ["好 << b <c"; 2]);
    }
}

#[test]
fn each_tool_event_follows_the_level_of_its_moment() {
    let call = ToolCall { name: "read", arguments: &json!({"path": "/tmp/a.txt"}) };
    assert_eq!(EXPLAIN.started(Off, call), None);
    assert_eq!(EXPLAIN.started(On, call).unwrap(), "📖 Read: from /tmp/a.txt");
    assert_eq!(EXPLAIN.finished(On, call, "hi"), None);
    assert_eq!(EXPLAIN.finished(Full, call, "\n hi \n").unwrap(), "📖 Read: from /tmp/a.txt\nhi");
    assert_eq!(EXPLAIN.finished(Full, call, "\n"), None);
}

#[test]
fn a_command_shows_only_in_full_or_where_a_draft_asks_for_it() {
    let arguments = &json!({"command": "node --check /tmp/app.js"});
    let call = ToolCall { name: "exec", arguments };
    assert_eq!(RAW.started(On, call).unwrap(), "🛠️ Exec");
    assert_eq!(RAW.started(On, ToolCall { name: "remote_run", arguments }).unwrap(), "🧩 Remote Run");
    assert_eq!(RAW.started(Full, call).unwrap(), "🛠️ Exec: check JS syntax for /tmp/app.js, node --check /tmp/app.js");
    assert_eq!(EXPLAIN.line(call, CommandText::Hidden), "🛠️ Exec");
    assert_eq!(EXPLAIN.line(call, CommandText::Raw), "🛠️ Exec: check JS syntax for /tmp/app.js");
}

#[test]
fn a_command_is_explained_without_its_secrets() {
    for (command, explained) in [
        ("cd '/my app' && KEY=secret cargo test 2>&1 | tail -n 5", "go to /my app → run tests → run tail"),
        ("curl -H 'Key: secret' https://me:secret@example.com/a?key=secret", "fetch https://example.com/a"),
        ("/usr/bin/deploy --token secret", "run deploy"),
        ("python3 -c 'print(\"secret\")'", "run an inline python3 script"),
        ("cat > .env <<EOF\nsecret\nEOF", "run cat"),
        ("a; b; c; d; e; f", "run a → run b → run c → run d → …"),
        ("KEY=secret", "run a command"),
    ] {
        assert_eq!(in_full(EXPLAIN, "Bash", json!({"command": command})), format!("🛠️ Bash: {explained}"));
    }
}

#[test]
fn other_tools_show_only_the_arguments_that_say_what_they_are_about() {
    assert_eq!(in_full(EXPLAIN, "my_tool", json!({"password": "secret"})), "🧩 My Tool");
    assert_eq!(in_full(EXPLAIN, "my_tool", json!({"query": "q", "path": "p"})), "🧩 My Tool: path p, query q");
    assert_eq!(in_full(EXPLAIN, "write", json!({"path": "a", "content": "secret"})), "✍️ Write: to a");
    assert_eq!(in_full(EXPLAIN, "read", json!({"path": "a", "offset": 5, "limit": 10})), "📖 Read: lines 5-14 from a");
    assert_eq!(in_full(EXPLAIN, "read", json!({"path": "a", "offset": u64::MAX, "limit": 9})), "📖 Read: from a");
    assert_eq!(in_full(EXPLAIN, "**", json!([1])), "🧩 Tool");
}

#[test]
fn explain_shortens_a_detail_and_raw_does_not() {
    let query = "x".repeat(200);
    assert_eq!(in_full(EXPLAIN, "find", json!({"query": query})), format!("🧩 Find: {}…", &query[..120]));
    assert_eq!(in_full(RAW, "find", json!({"query": query})), format!("🧩 Find: {query}"));
}

#[test]
fn on_markdown_channels_nothing_breaks_out_of_its_code() {
    let call = ToolCall { name: "read", arguments: &json!({"path": "a\n\u{1b}`b`"}) };
    let expected = "📖 Read: `` from a `b` ``\n````txt\n```\n@all\n````";
    assert_eq!(MARKDOWN.finished(Full, call, "```\n@all").unwrap(), expected);
    assert_eq!(in_full(MARKDOWN, "read", json!({"path": "a"})), "📖 Read: `from a`");
}

#[test]
fn long_output_is_cut_at_8000_units_and_never_inside_a_character() {
    let result =
        |output: &str| EXPLAIN.finished(Full, ToolCall { name: "x", arguments: &Value::Null }, output).unwrap();
    let fits = "😀".repeat(4000);
    assert_eq!(result(&fits), format!("🧩 X\n{fits}"));
    assert_eq!(result(&format!("a{fits}")), format!("🧩 X\na{}\n…(truncated)…", "😀".repeat(3999)));
}

#[test]
fn failures_show_at_every_level_and_their_details_only_in_full() {
    let call = ToolCall { name: "exec", arguments: &json!({"command": "make all"}) };
    let failed = ToolFailure::Failed { error: "no rule\n", exit_code: Some(2) };
    assert_eq!([Off, On].map(|level| RAW.failed(level, call, failed)), ["⚠️ Exec failed (exit 2)"; 2]);
    assert_eq!(EXPLAIN.failed(Full, call, failed), "⚠️ Exec failed: make all (exit 2): no rule");
    let (call, blocked) =
        (ToolCall { name: "read", arguments: &Value::Null }, ToolFailure::Blocked { error: "denied" });
    assert_eq!(EXPLAIN.failed(Off, call, blocked), "⚠️ Read blocked");
    assert_eq!(MARKDOWN.failed(Full, call, blocked), "⚠️ Read blocked: `denied`");
}

#[test]
fn verbose_shows_status_lines_and_trace_shows_trace_lines() {
    let lines = PluginLines::new(&["🔎 hit", "Memory: ok", "Memory Debug: 3", " ", "StackTrace: no"].map(String::from));
    assert_eq!(lines.follow_up(Off, TraceLevel::Off), None);
    assert_eq!(lines.follow_up(On, TraceLevel::Off).unwrap(), "Memory: ok\nStackTrace: no");
    assert_eq!(lines.follow_up(Off, TraceLevel::Raw).unwrap(), "🔎 hit\nMemory Debug: 3");
    assert_eq!(
        lines.status_line(Full, TraceLevel::On).unwrap(),
        "🧩 Memory: ok · StackTrace: no · 🔎 hit · Memory Debug: 3"
    );
    assert_eq!(PluginLines::new(&[]).status_line(Full, TraceLevel::On), None);
}

#[test]
fn the_auto_off_notice_gives_whole_seconds() {
    assert_eq!(
        fast_auto_off_notice(Duration::from_millis(75_900), Duration::from_secs(60)),
        "💨Fast: auto-off(75s>=60s)"
    );
}

#[test]
fn a_heartbeat_delivers_its_last_payload_that_is_not_reasoning() {
    let texts = ["old", "Disk full", "> reasoning: a", "THINKING\n\n_b_", " "];
    assert_eq!(alert(&texts).unwrap(), "Disk full");
    assert_eq!(alert(&texts[2..]), None);
    assert_eq!(alert(&["Thinking of you"]).unwrap(), "Thinking of you");
    let flagged = Payload { is_reasoning: true, ..Payload::text("df said so") };
    let found = heartbeat_alert(&[Payload::text("Disk full"), flagged.clone()]).unwrap();
    assert_eq!((found.message, found.reasoning), (Payload::text("Disk full"), vec![flagged]));
}

#[test]
fn no_reply_silences_a_heartbeat_only_when_it_stands_alone() {
    assert!(HEARTBEAT_PROMPT.ends_with("If nothing needs attention, reply NO_REPLY."));
    assert_eq!(alert(&["Disk full", " **no_reply**. "]), None);
    assert_eq!(alert(&["NO_REPLY from the server"]).unwrap(), "NO_REPLY from the server");
}

#[test]
fn heartbeat_ok_at_an_edge_silences_a_short_reply() {
    let (short, long) = ("好".repeat(300), "好".repeat(301));
    for silent in ["HEARTBEAT_OK", "**HEARTBEAT_OK**!", "All fine. _HEARTBEAT_OK_.", &format!("HEARTBEAT_OK {short}")] {
        assert_eq!(alert(&[silent]), None, "{silent}");
    }
    assert_eq!(alert(&[&format!("HEARTBEAT_OK. {long} HEARTBEAT_OK")]).unwrap(), long);
    for kept in ["got HEARTBEAT_OK twice", "heartbeat_ok", "HEARTBEAT_OKAY", "NOT_HEARTBEAT_OK", "HEARTBEAT_OK_LATE"] {
        assert_eq!(alert(&[kept]).unwrap(), kept);
    }
}

#[test]
fn a_heartbeat_with_media_is_sent_without_its_token() {
    for token in ["HEARTBEAT_OK", "NO_REPLY", ""] {
        let chart = Payload { media: vec!["chart.png".into()], ..Payload::default() };
        assert_eq!(heartbeat_alert(&[Payload { text: token.into(), ..chart.clone() }]).unwrap().message, chart);
    }
}
