//! Who may do what.

use serde_json::json;
use thinkdial::{ReasoningVisibility, Sender, TraceLevel, Verbosity, config::Scope};

use crate::{Chat, GPT};

const WRITER: Sender = Sender::Client(Scope::Write);

#[test]
fn each_sender_stores_what_they_may() {
    for (sender, expected) in [
        (Sender::Owner, [true; 5]),
        (Sender::Client(Scope::Admin), [true; 5]),
        (Sender::Authorized, [true, true, true, true, false]),
        (WRITER, [true, true, true, false, false]),
        (Sender::Client(Scope::Read), [false; 5]),
        (Sender::Unauthorized, [false; 5]),
    ] {
        let chat = Chat::new(GPT);
        for text in ["/think high", "/fast on", "/reasoning on", "/verbose on", "/trace on"] {
            chat.send_as(sender, text);
        }
        let stored = serde_json::to_value(chat.stored()).unwrap();
        let fields = ["thinkingLevel", "fastMode", "reasoningLevel", "verboseLevel", "traceLevel"];
        assert_eq!(fields.map(|field| stored.get(field).is_some()), expected, "{sender:?}");
    }
}

#[test]
fn an_unauthorised_message_reaches_the_model_whole_and_never_gets_reasoning() {
    let chat = Chat::with(GPT, json!({"defaults": {"reasoningDefault": "on"}}));
    chat.send("/reasoning stream");
    let turn = chat.send_as(Sender::Unauthorized, "/reasoning on /fast on hello");
    assert_eq!((turn.reply, turn.prompt.as_deref()), (None, Some("/reasoning on /fast on hello")));
    let call = turn.run.call(&turn.run.model).unwrap();
    assert_eq!((call.settings.reasoning, call.fast), (ReasoningVisibility::Off, None));
}

#[test]
fn a_writer_is_told_that_verbose_is_not_kept_and_the_rest_is() {
    let chat = Chat::new(GPT);
    let turn = chat.send_as(WRITER, "/t high /v on");
    assert!(
        turn.reply.unwrap().starts_with("Thinking level set to high. Verbose logging set for the current reply only.")
    );
    assert_eq!((turn.run.settings.verbose, chat.stored().thinking_level.is_some()), (Verbosity::On, true));
}

#[test]
fn any_trace_from_anybody_else_is_refused_with_the_rest_of_the_message() {
    let chat = Chat::new(GPT);
    chat.send("/trace raw");
    for (sender, text) in [(Sender::Authorized, "/trace"), (WRITER, "/t high /trace off")] {
        let turn = chat.send_as(sender, text);
        assert_eq!(
            turn.reply.unwrap(),
            "❌ /trace is restricted to owners and gateway clients with operator.admin scope."
        );
        assert_eq!((turn.is_error, turn.run.settings.trace), (true, TraceLevel::Off));
    }
    assert_eq!((chat.stored().trace_level, chat.stored().thinking_level), (Some(TraceLevel::Raw), None));
}
