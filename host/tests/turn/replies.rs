//! The exact replies, and all or nothing.

use thinkdial::{Level, ReasoningVisibility};

use crate::{Chat, GLM, GPT};

#[test]
fn each_directive_has_its_replies() {
    let chat = Chat::new(GPT);
    for (text, reply) in [
        ("/t x-high", "Thinking level set to xhigh."),
        ("/think off", "Thinking disabled."),
        ("/think default", "Thinking level reset to default."),
        ("/fast", "Current fast mode: off (default).\nOptions: on, off, auto (60 sec), default, status."),
        ("/fast on", "Fast mode enabled."),
        ("/fast off", "Fast mode disabled."),
        ("/fast auto", "Fast mode set to auto."),
        ("/fast status", "Current fast mode: auto (60 sec) (session)."),
        ("/fast default", "Fast mode reset to default."),
        ("/fast warp", "Unrecognized fast mode \"warp\". Valid levels: on, off, auto, default, status."),
        ("/v on", "Verbose logging enabled."),
        ("/v off", "Verbose logging disabled."),
        ("/v full", "Verbose logging set to full."),
        ("/v", "Current verbose level: full.\nOptions: on, full, off."),
        ("/v loud", "Unrecognized verbose level \"loud\". Valid levels: off, on, full."),
        ("/trace on", "Plugin trace enabled."),
        ("/trace off", "Plugin trace disabled."),
        ("/trace", "Current trace level: off.\nOptions: on, off, raw."),
        ("/trace all", "Unrecognized trace level \"all\". Valid levels: off, on, raw."),
        ("/reasoning on", "Reasoning visibility enabled."),
        ("/reasoning off", "Reasoning visibility disabled."),
        ("/reasoning stream", "Reasoning stream enabled."),
        ("/reasoning", "Current reasoning level: stream.\nOptions: on, off, stream."),
        ("/reason why", "Unrecognized reasoning level \"why\". Valid levels: on, off, stream."),
        (
            "/reasoning off /v on /t low",
            "Thinking level set to low. Verbose logging enabled. Reasoning visibility disabled.",
        ),
    ] {
        let turn = chat.send(text);
        assert_eq!((turn.reply.as_deref(), turn.prompt, turn.is_error), (Some(reply), None, false), "{text}");
    }
}

#[test]
fn think_lists_the_labels_of_the_model() {
    let chat = Chat::new(GLM);
    assert_eq!(chat.reply("/think on"), "Thinking level set to low.");
    assert_eq!(chat.reply("/think"), "Current thinking level: low.\nOptions: default, off, on, ultra.");
    assert_eq!(
        chat.reply("/think hard"),
        "Unrecognized thinking level \"hard\". Valid levels: default, off, on, ultra."
    );
}

#[test]
fn a_setting_that_will_not_do_what_it_seems_to_says_so() {
    assert_eq!(Chat::new(GLM).reply("/fast on"), "Fast mode enabled. Fast mode has no effect on zai/glm-4.7.");
    let reply = Chat::new("google/gemini-2.5-pro").reply("/think off");
    assert!(reply.starts_with("Thinking disabled. "), "{reply}");
}

#[test]
fn a_show_an_invalid_word_or_a_refusal_stores_nothing() {
    let chat = Chat::new(GLM);
    assert!(chat.reply("/t on /v").starts_with("Current verbose level"));
    assert!(chat.reply("/reasoning on /fast warp").starts_with("Unrecognized fast mode"));
    assert!(chat.send("/v on /t xhigh").is_error);
    assert_eq!(chat.0.sessions().get("s").unwrap(), None);
}

#[test]
fn only_an_unsupported_inline_level_stops_a_turn() {
    let chat = Chat::new(GLM);
    let refused = chat.send("/t xhigh hello");
    assert_eq!((refused.is_error, refused.prompt), (true, None));
    let shown = chat.send("/t on /reasoning on /v hello there");
    assert_eq!(shown.prompt.unwrap(), "hello there");
    assert!(shown.reply.unwrap().starts_with("Current verbose level"));
    assert_eq!(
        (shown.run.settings.thinking.level, shown.run.settings.reasoning),
        (Level::Low, ReasoningVisibility::On)
    );
}

#[test]
fn status_shows_think_and_fast_and_whatever_else_is_not_off() {
    let chat = Chat::new(GPT);
    chat.send("/t high");
    assert!(chat.reply("/status").ends_with("🤖 Runtime: embedded\n🎛️ Modes: think high · fast off"));
    chat.send("/fast auto /reasoning on /v full /trace on");
    assert!(chat.reply("/status").ends_with("think high · fast auto (60 sec) · reasoning on · verbose:full · trace"));
}
