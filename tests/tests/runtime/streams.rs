//! The stream decoders, on the events that the vendors' SDKs declare and on what real servers make of them.

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use thinkdial_runtime::{
    DECODERS, Decoded, decode_stream,
    transcript::{Stop, Usage},
};

fn read(decoder: &str, stream: &str) -> Decoded {
    let whole = decode_stream(decoder, [stream.as_bytes()]);
    assert_eq!(decode_stream(decoder, stream.as_bytes().chunks(1)), whole, "cutting the bytes changed the result");
    whole
}

fn sse(events: impl IntoIterator<Item = Value>) -> String {
    events.into_iter().map(|event| format!("data: {event}\n\n")).collect()
}

fn completion(deltas: impl IntoIterator<Item = Value>) -> Decoded {
    let events = sse(deltas.into_iter().map(|delta| json!({"choices": [{"delta": delta}]})));
    read("openai-completions", &(events + "data: [DONE]\n\n"))
}

fn native(decoded: &Decoded) -> Value {
    serde_json::from_str(&decoded.native[0]).unwrap()
}

#[test]
fn chat_completions_reasoning_is_read_in_every_spelling() {
    for delta in [
        json!({"reasoning_content": "plan"}),
        json!({"reasoning": "plan"}),
        json!({"reasoning_text": "plan"}),
        json!({"reasoning_content": "plan", "reasoning": "plan"}),
        json!({"reasoning_content": "", "reasoning": "plan", "content": null}),
        json!({"reasoning_details": [{"type": "reasoning.text", "text": "plan"}]}),
        json!({"reasoning": "plan", "reasoning_details": [{"type": "reasoning.summary", "summary": "plan"}]}),
        json!({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "plan"}]}]}),
        json!({"content": [{"type": "reasoning", "summary": [{"type": "summary_text", "text": "plan"}]}]}),
    ] {
        let decoded = completion([delta.clone(), json!({"content": [{"type": "text", "text": "Hi"}]})]);
        assert_eq!((&*decoded.reasoning, &*decoded.answer, decoded.fault), ("plan", "Hi", None), "{delta}");
    }
}

#[test]
fn content_parts_of_an_unknown_type_never_become_text() {
    assert_eq!(completion([json!({"content": [{"type": "hidden_plan", "text": "secret"}]})]).answer, "");
}

#[test]
fn the_pieces_of_a_reasoning_detail_are_joined_under_its_signature() {
    let piece = |fields: Value| json!({"reasoning_details": [fields]});
    let decoded = completion([
        piece(json!({"type": "reasoning.text", "index": 0, "text": "a", "signature": null})),
        piece(json!({"type": "reasoning.text", "index": 0, "text": "b"})),
        piece(json!({"type": "reasoning.text", "index": 0, "signature": "sig"})),
        piece(json!({"type": "reasoning.encrypted", "index": 0, "data": "opaque"})),
    ]);
    let expected = json!([
        {"type": "reasoning.text", "index": 0, "text": "ab", "signature": "sig"},
        {"type": "reasoning.encrypted", "index": 0, "data": "opaque"},
    ]);
    assert_eq!(native(&decoded)["reasoning_details"], expected);
}

#[test]
fn tool_calls_that_share_an_index_are_told_apart_by_their_ids() {
    let call =
        |id, name| json!({"tool_calls": [{"index": 0, "id": id, "function": {"name": name, "arguments": "{}"}}]});
    let tools = completion([call("a", "first"), call("b", "second")]).tools;
    assert_eq!(
        tools.iter().map(|tool| (&*tool.name, &*tool.arguments)).collect::<Vec<_>>(),
        [("first", "{}"), ("second", "{}")]
    );
}

#[test]
fn anthropic_keeps_redacted_blocks_and_counts_cached_input() {
    let usage = json!({"input_tokens": 1, "cache_read_input_tokens": 10, "cache_creation_input_tokens": null});
    let redacted = json!({"type": "redacted_thinking", "data": "opaque"});
    let stream = sse([
        json!({"type": "message_start", "message": {"usage": usage}}),
        json!({"type": "content_block_start", "index": 0, "content_block": redacted}),
        json!({"type": "an_event_of_next_year"}),
        json!({"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": "Hi"}}),
        json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 5}}),
    ]);
    let decoded = read("anthropic-messages", &stream);
    assert_eq!(native(&decoded)["content"], json!([redacted, {"type": "text", "text": "Hi"}]));
    assert_eq!((decoded.usage, &*decoded.reasoning), (Usage { input: 11, output: 5 }, ""));
}

#[test]
fn chat_completions_chunks_inside_an_anthropic_stream_are_reasoning() {
    let stream = sse([json!({"choices": [{"delta": {"reasoning_content": "plan"}}]}), json!({"type": "message_stop"})]);
    assert_eq!(read("anthropic-messages", &stream).reasoning, "plan");
}

#[test]
fn responses_summaries_are_paragraphs_and_a_bare_reasoning_id_is_not_kept() {
    let summary =
        |index, text| json!({"type": "response.reasoning_summary_text.delta", "summary_index": index, "delta": text});
    let stream = sse([
        summary(0, "one"),
        summary(1, "two"),
        json!({"type": "response.output_item.done", "item": {"type": "reasoning", "id": "rs_1", "summary": []}}),
        json!({"type": "response.completed", "response": {}}),
    ]);
    let decoded = read("openai-responses", &stream);
    assert_eq!((&*decoded.reasoning, decoded.native.len()), ("one\n\ntwo", 0));
}

#[test]
fn every_stop_reason_has_its_meaning() {
    let anthropic = |reason| ("anthropic-messages", json!({"type": "message_delta", "delta": {"stop_reason": reason}}));
    let chat = |reason| ("openai-completions", json!({"choices": [{"finish_reason": reason}]}));
    let gemini = |reason| ("google-generative-ai", json!({"candidates": [{"finishReason": reason}]}));
    let responses = |reason| {
        (
            "openai-responses",
            json!({"type": "response.incomplete", "response": {"incomplete_details": {"reason": reason}}}),
        )
    };
    for ((dialect, event), stop) in [
        (anthropic("stop_sequence"), Some(Stop::Finished)),
        (anthropic("model_context_window_exceeded"), Some(Stop::Length)),
        (anthropic("refusal"), Some(Stop::Refused)),
        (chat("length"), Some(Stop::Length)),
        (chat("content_filter"), Some(Stop::Refused)),
        (chat("error"), None),
        (gemini("MAX_TOKENS"), Some(Stop::Length)),
        (gemini("RECITATION"), Some(Stop::Refused)),
        (gemini("MALFORMED_FUNCTION_CALL"), None),
        (("google-generative-ai", json!({"promptFeedback": {"blockReason": "SAFETY"}})), Some(Stop::Refused)),
        (responses("reasoning_deadline_exceeded"), Some(Stop::Length)),
        (responses("content_filter"), Some(Stop::Refused)),
    ] {
        let decoded = read(dialect, &sse([event.clone()]));
        assert_eq!((decoded.stop, decoded.fault.is_some()), (stop, stop.is_none()), "{event}");
    }
}

#[test]
fn an_error_inside_a_stream_is_given_in_the_providers_words() {
    for (dialect, stream) in [
        (
            "anthropic-messages",
            sse([json!({"type": "error", "error": {"type": "overloaded_error", "message": "No."}})]),
        ),
        ("openai-completions", sse([json!({"error": {"code": 502, "message": "No."}})])),
        ("openai-completions", json!({"error": {"message": "No."}}).to_string()),
        ("openai-responses", sse([json!({"type": "error", "code": null, "message": "No."})])),
        ("openai-responses", sse([json!({"type": "response.failed", "response": {"error": {"message": "No."}}})])),
        ("google-generative-ai", sse([json!({"error": {"code": 500, "message": "No.", "status": "INTERNAL"}})])),
        ("ollama", json!({"error": "No."}).to_string()),
        ("claude-cli", json!({"type": "result", "subtype": "success", "is_error": true, "result": "No."}).to_string()),
    ] {
        assert_eq!(read(dialect, &stream).fault.as_deref(), Some("No."), "{stream}");
    }
}

#[test]
fn server_sent_events_may_use_any_line_ending_comments_and_several_data_lines() {
    for end in ["\n", "\r\n", "\r"] {
        let lines = [
            "\u{feff}: hello",
            "",
            "id: 1",
            "data:{\"choices\":",
            "data: [{\"delta\":{\"content\":\"é😀\"}}]}",
            "",
            "data: [DONE]",
        ];
        let decoded = read("openai-completions", &lines.join(end));
        assert_eq!((&*decoded.answer, decoded.fault), ("é😀", None));
    }
}

#[test]
fn a_malformed_event_is_never_quoted() {
    let fault = read("openai-completions", "data: {\"choices\": \"hidden reasoning\"}\n\n").fault.unwrap();
    assert_eq!(
        fault,
        "the reply is malformed (an event has a field of the wrong type); check the provider's `baseUrl` and `api`"
    );
}

#[test]
fn an_endless_line_is_refused_at_the_limit() {
    let piece = vec![b'x'; 1 << 20];
    let fault = decode_stream("ollama", std::iter::repeat(&piece[..])).fault.unwrap();
    assert!(fault.contains("16 MiB"), "{fault}");
}

const FRAGMENTS: &[&str] = &[
    "data: ",
    "\n",
    "\r",
    "\n\n",
    "[DONE]",
    "é",
    "{",
    r#"{"choices":[{"delta":{"content":"a","reasoning":"b","tool_calls":[{"function":7}]},"finish_reason":"stop"}]}"#,
    r#"{"type":"content_block_start","content_block":{"type":"tool_use"}}"#,
    r#"{"type":"content_block_delta","delta":{"text":"a","partial_json":"{"}}"#,
    r#"{"type":"message_stop"}"#,
    r#"{"type":"response.output_item.done","item":7}"#,
    r#"{"candidates":[{"content":{"parts":[{"functionCall":7,"text":"a"}]},"finishReason":"STOP"}]}"#,
    r#"{"message":{"content":"a","tool_calls":[7]},"done":true}"#,
    r#"{"type":"result","result":"a"}"#,
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_stream_ends_in_a_stop_or_a_fault_however_it_is_cut(
        fragments in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..12),
    ) {
        for decoder in DECODERS {
            let decoded = read(decoder, &fragments.concat());
            prop_assert!(decoded.stop.is_some() || decoded.fault.is_some());
        }
    }
}
