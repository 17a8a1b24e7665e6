//! Splitting a reply into answer and reasoning, whole and streamed.

mod reply_invariants;

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::json;
use thinkdial::reply::{FilterOptions, Pace, ReplyEvent, ReplyStream, StopReason, Tags, filter};

const PLAIN: FilterOptions = FilterOptions { tags: Tags::Parsed, asked_to_think: false, pace: Pace::Live };
const ASKED: FilterOptions = FilterOptions { asked_to_think: true, ..PLAIN };
const TEMPLATE: FilterOptions = FilterOptions { tags: Tags::OpenedByTemplate, ..PLAIN };

#[track_caller]
fn splits_with(options: FilterOptions, stop: StopReason, reply: &str, [text, reasoning]: [&str; 2]) {
    let filtered = filter(reply, options, stop);
    assert_eq!([filtered.text, filtered.reasoning], [text, reasoning]);
    for size in 1..8 {
        reply_invariants::check(reply, &[size], (options, stop));
    }
}

#[track_caller]
fn splits(reply: &str, text: &str, reasoning: &str) {
    splits_with(PLAIN, StopReason::Stop, reply, [text, reasoning]);
}

#[track_caller]
fn is_text(reply: &str) {
    splits(reply, reply, "");
}

/// The events of each chunk and then of the end, written as `+answer`, `~reasoning` and `=replacement`.
#[track_caller]
fn streams(options: FilterOptions, chunks: &[&str], expected: &[&str]) {
    let mut stream = ReplyStream::new(options);
    let mut steps: Vec<_> = chunks.iter().map(|chunk| stream.push(chunk)).collect();
    steps.push(stream.finish(StopReason::Stop).0);
    let written = |event| match event {
        ReplyEvent::Answer(text) => format!("+{text}"),
        ReplyEvent::Reasoning(text) => format!("~{text}"),
        ReplyEvent::Replace(text) => format!("={text}"),
    };
    let steps: Vec<String> = steps.into_iter().map(|events| events.into_iter().map(written).collect()).collect();
    assert_eq!(steps, expected);
}

#[test]
fn blocks_are_hidden_and_returned_as_reasoning() {
    splits("<think>\na\n</think>\nOne <mm:thought n='>'>b</THINK>two< think />", "One two", "a\n\nb");
    splits("<think>a<internal>b</think>c< / think >Hi", "Hi", "abc");
    splits("<think>a</think>\n\n    code\n", "    code", "a");
}

#[test]
fn what_only_resembles_a_tag_is_text() {
    is_text("<thoughts>a</thoughts> <think-tank> x <t");
    is_text("if a < internal limit and b > 1");
    is_text("print('</think>') and \"<final>\"");
    is_text("Use `<think>` or\n\n```\n<think>\n```\n\n    </think>");
    is_text("a </final x> <final a='>'>");
}

#[test]
fn a_code_span_ends_with_its_table_cell() {
    is_text("a | b\n-|-\n`<think>` | c");
    splits("`a | <think>b</think>`\n-|-", "`a | `\n-|-", "b");
    is_text("`a | <think>b</think>`\nno table");
}

#[test]
fn tabs_indent_to_the_next_fourth_column() {
    is_text("- a\n\n\t\t<think>");
    splits("- a\n\n\t<think>b</think>c", "- a\n\n\tc", "b");
}

#[test]
fn final_tags_go_and_their_text_stays() {
    splits("<think>a</think><final lang=en>Hi</final>!", "Hi!", "a");
    splits("<think>a<final>Hi", "Hi", "a");
}

#[test]
fn a_closer_without_an_opener_makes_the_text_before_it_reasoning() {
    splits("plan</think>\n\nIt is 4.", "It is 4.", "plan");
    splits("<think>a</think>b</think>c", "c", "a\n\nb");
    splits("It is 4.</think>\n", "It is 4.", "");
}

#[test]
fn an_unclosed_block_is_the_answer_only_if_nothing_speaks_against_it() {
    splits("<think>Par<think/>is.", "Paris.", "");
    splits("Paris.<think>or Lyon", "Paris.", "or Lyon");
    splits("<think>a<internal>b", "", "ab");
    splits("<think>a `</think>` b", "", "a `</think>` b");
    for stop in [StopReason::Length, StopReason::ToolUse, StopReason::Aborted] {
        splits_with(PLAIN, stop, "<think>so far", ["", "so far"]);
    }
}

#[test]
fn a_closer_lost_in_unclosed_code_still_ends_its_block() {
    splits("<think>\n```\nx\n</think>\n<final>Hi</final><think>b</think>", "Hi", "```\nx\n\nb");
    splits("<think>a ` b</think>Run `ls`.", "Run `ls`.", "a ` b");
    splits("<think>\n```\n</think>\n```\nb</think>Hi", "Hi", "```\n</think>\n```\nb");
}

#[test]
fn after_sixteen_lost_closers_the_rest_stays_hidden() {
    let reply = |blocks| "<think>\n~~~sh\n</think>\n".repeat(blocks) + "Hi";
    assert_eq!(filter(&reply(16), PLAIN, StopReason::Stop).text, "Hi");
    let past = filter(&reply(17), PLAIN, StopReason::Stop);
    assert!(past.is_reasoning_only() && past.reasoning.ends_with("Hi"));
}

#[test]
fn a_block_that_the_template_opened_is_never_the_answer() {
    splits_with(TEMPLATE, StopReason::Stop, "3 and 6</think>9", ["9", "3 and 6"]);
    splits_with(TEMPLATE, StopReason::Stop, "3 and 6", ["", "3 and 6"]);
}

#[test]
fn tags_are_text_on_a_route_with_native_reasoning() {
    let options = FilterOptions { tags: Tags::Ignored, ..ASKED };
    streams(options, &["Write <thi", "nk> to open."], &["+Write <thi", "+nk> to open.", ""]);
}

#[test]
fn reasoning_only_is_an_outcome_whose_notice_gives_the_cause() {
    let reply = filter("<think>hmm", PLAIN, StopReason::Length);
    assert!(reply.is_reasoning_only());
    assert!(reply.reasoning_only_notice(StopReason::Length).unwrap().contains("output limit"));
    assert_eq!(reply.reasoning_only_notice(StopReason::ToolUse), None);
    for other in ["", "<think>a</think>b"] {
        assert_eq!(filter(other, PLAIN, StopReason::Stop).reasoning_only_notice(StopReason::Stop), None);
    }
}

#[test]
fn a_stream_holds_back_only_what_is_in_doubt() {
    streams(PLAIN, &["a <", "b", " <t"], &["+a", "+ <b", "", "+ <t"]);
    streams(PLAIN, &["a `", "<think>", "b", "` c"], &["+a `", "", "", "+<think>b` c", ""]);
    streams(PLAIN, &["a `", "<think>b", "</think>c\n", "\n"], &["+a `", "", "", "~b+c", ""]);
    streams(PLAIN, &["```\n<think>", "a"], &["+```\n<think>", "+a", ""]);
}

#[test]
fn a_stream_takes_back_reasoning_that_lacked_its_opener() {
    streams(PLAIN, &["plan", "</think>", "\n", "Hi"], &["+plan", "", "", "~plan=Hi", ""]);
}

#[test]
fn a_call_that_asked_for_thinking_holds_text_until_it_is_known() {
    streams(ASKED, &["plan", "</think>", "H", "i"], &["", "", "~plan+H", "+i", ""]);
    streams(ASKED, &["<think>a</think>", "Hi"], &["~a", "+Hi", ""]);
    streams(ASKED, &["H", "i"], &["", "", "+Hi"]);
}

#[test]
fn a_consumer_that_cannot_retract_gets_the_answer_at_the_end() {
    streams(FilterOptions { pace: Pace::AtEnd, ..PLAIN }, &["plan", "</think>H", "i"], &["", "~plan", "", "+Hi"]);
}

#[test]
fn native_reasoning_shows_that_the_text_is_the_answer() {
    for options in [ASKED, TEMPLATE] {
        let mut stream = ReplyStream::new(options);
        assert_eq!(stream.push("\n"), []);
        assert_eq!(stream.push_reasoning("plan"), [ReplyEvent::Reasoning("plan".into())]);
        assert_eq!(stream.push("Hi"), [ReplyEvent::Answer("Hi".into())]);
        assert_eq!(stream.push("<think>more"), [ReplyEvent::Reasoning("\n\nmore".into())]);
        let (_, reply) = stream.finish(StopReason::Stop);
        assert_eq!([reply.text, reply.reasoning], ["Hi", "plan\n\nmore"]);
    }
}

#[test]
fn events_and_stop_reasons_have_their_wire_names() {
    assert_eq!(json!(ReplyEvent::Replace("a".into())), json!({"type": "replace", "text": "a"}));
    assert_eq!(serde_json::from_value::<StopReason>(json!("toolUse")).unwrap(), StopReason::ToolUse);
}

const TAGS: &[&str] = &["<think>", "</think>", "</think>", "<internal>", "<think/>", "<final>", "</final>"];
const FRAGMENTS: &[&str] = &["<", "</", "<think", "<final", "thi", "nk", ">", "/", "\"", "'", "好", "\u{3000}", "\r"];
#[rustfmt::skip]
const MARKDOWN: &[&str] = &[
    "a", " ", "  ", "    ", "\n", "\n", "\n", "\n\n", "\r\n", "`", "`", "``", "```", "~~~", "\\", "> ", "- ", "1. ",
    "2) ", "# ", "---", "=",
];
/// The Markdown library departs from CommonMark and GFM on these.
const TABS_AND_TABLES: &[&str] = &["\t", "|", "a|b\n-|-\n", "\n-|-\n"];

fn text_of(groups: &[&[&'static str]]) -> impl Strategy<Value = String> + use<> {
    vec(select(groups.concat()), 0..24).prop_map(|pieces| pieces.concat())
}

/// `text` without the `<think/>` tags that a Markdown library finds outside code.
fn without_prose_tags(text: &str) -> String {
    let without_html = text.replace('<', "x");
    let events = Parser::new_ext(&without_html, Options::ENABLE_TABLES).into_offset_iter();
    let code: Vec<_> =
        events.filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)))).collect();
    let mut kept = text.to_owned();
    for (at, tag) in text.rmatch_indices("<think/>").filter(|(at, _)| !code.iter().any(|(_, range)| range.contains(at)))
    {
        kept.replace_range(at..at + tag.len(), "");
    }
    kept
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn however_a_reply_is_cut_the_result_is_the_same(
        text in text_of(&[TAGS, TAGS, FRAGMENTS, MARKDOWN, TABS_AND_TABLES]),
        sizes in vec(1..12usize, 1..5),
        call: u8,
    ) {
        reply_invariants::check(&text, &sizes, reply_invariants::call(call));
    }

    #[test]
    fn every_word_ends_up_in_the_answer_or_the_reasoning(text in text_of(&[TAGS, MARKDOWN, &["§"; 8]]), call: u8) {
        let (options, stop) = reply_invariants::call(call);
        let reply = filter(&text, options, stop);
        prop_assert_eq!((reply.text + &reply.reasoning).matches('§').count(), text.matches('§').count());
    }

    #[test]
    fn no_answer_event_holds_the_inside_of_a_block(
        parts in vec(("[a-z .'<\n]{0,8}\n\\.", "[§ .'\"<>\n]{0,12}§"), 1..4),
        sizes in vec(1..12usize, 1..5),
    ) {
        let text: String = parts.iter().map(|(answer, hidden)| format!("{answer}<think>{hidden}</think>")).collect();
        for event in reply_invariants::check(&text, &sizes, (PLAIN, StopReason::Stop)) {
            prop_assert!(!matches!(event, ReplyEvent::Answer(text) | ReplyEvent::Replace(text) if text.contains('§')));
        }
    }

    #[test]
    fn code_is_where_a_markdown_library_finds_it(text in text_of(&[MARKDOWN, &["<think/>"; 4]])) {
        let (found, expected) = (filter(&text, PLAIN, StopReason::Stop).text, without_prose_tags(&text));
        prop_assert_eq!(found.trim(), expected.trim());
    }
}
