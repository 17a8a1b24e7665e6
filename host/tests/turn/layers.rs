//! Each layer of each resolution order, and what is stored.

use serde_json::{Value, json};
use thinkdial::{FastMode, Level, ReasoningVisibility, Settings, Source, TraceLevel, Verbosity};

use crate::{Chat, GLM, GPT, OPUS, fields};

/// Takes away one layer after another, strongest first. Each is a directive to store or a place in `agents`, with a value.
fn peel<T>(model: &str, layers: &[(&str, &str)], read: impl Fn(Settings) -> T) -> Vec<T> {
    let with = |layers: &[(&str, &str)]| {
        let (mut agents, mut stored, mut inline) = (json!({}), String::new(), String::new());
        for &(place, value) in layers {
            match place.split_once(' ') {
                Some(("inline", name)) => inline = format!("{name} {value}"),
                Some((_, name)) => stored = format!("{name} {value}"),
                None => {
                    let steps = place.split('.').map(|step| if step == "MODEL" { model } else { step });
                    *steps.fold(&mut agents, |at: &mut Value, step| &mut at[step]) = json!(value);
                }
            }
        }
        let chat = Chat::with(model, agents);
        chat.send(&stored);
        read(chat.send(&format!("{inline} hello")).run.settings)
    };
    (0..=layers.len()).map(|gone| with(&layers[gone..])).collect()
}

#[test]
fn thinking_has_seven_layers() {
    let layers = [
        ("inline /think", "max"),
        ("session /think", "xhigh"),
        ("entries.main.thinkingDefault", "high"),
        ("entries.main.models.MODEL.params.thinking", "medium"),
        ("defaults.models.MODEL.params.thinking", "low"),
        ("defaults.thinkingDefault", "minimal"),
    ];
    let decided =
        peel(OPUS, &layers, |settings| format!("{} {}", settings.thinking.level, settings.thinking.source.as_str()));
    let upper = ["max inline", "xhigh session", "high agent", "medium agent-model"];
    assert_eq!(decided, [&upper[..], &["low model", "minimal global", "off provider"]].concat());
}

#[test]
fn fast_mode_has_six_layers() {
    let layers = [
        ("inline /fast", "auto"),
        ("session /fast", "off"),
        ("entries.main.fastModeDefault", "on"),
        ("defaults.fastModeDefault", "off"),
        ("defaults.models.MODEL.params.fastMode", "auto"),
    ];
    let decided = peel(GPT, &layers, |settings| format!("{} {}", settings.fast.mode, settings.fast.source.as_str()));
    assert_eq!(decided, ["auto inline", "off session", "on agent", "off global", "auto model", "off fallback"]);
}

#[test]
fn reasoning_verbose_and_trace_have_their_layers_and_end_in_off() {
    use ReasoningVisibility::{Off, On, Stream};
    let layers = [
        ("inline /reasoning", "stream"),
        ("session /reasoning", "off"),
        ("entries.main.reasoningDefault", "on"),
        ("defaults.reasoningDefault", "stream"),
    ];
    assert_eq!(peel(OPUS, &layers, |settings| settings.reasoning), [Stream, Off, On, Stream, Off]);
    let layers = [("inline /verbose", "full"), ("session /verbose", "off"), ("defaults.verboseDefault", "on")];
    assert_eq!(peel(OPUS, &layers, |settings| settings.verbose.to_string()), ["full", "off", "on", "off"]);
    let layers = [("inline /trace", "raw"), ("session /trace", "on")];
    assert_eq!(peel(OPUS, &layers, |settings| settings.trace), [TraceLevel::Raw, TraceLevel::On, TraceLevel::Off]);
}

#[test]
fn xhigh_survives_a_trip_through_a_weaker_model() {
    let chat = Chat::new(OPUS);
    chat.send("/think xhigh");
    let weaker = chat.send_to(GLM, "hello").run;
    assert_eq!((weaker.settings.thinking.requested, weaker.settings.thinking.level), (Level::XHigh, Level::Low));
    assert_eq!(weaker.notes, ["Thinking at low (xhigh not supported for zai/glm-4.7)."]);
    let back = chat.send("hello").run;
    assert_eq!((back.settings.thinking.level, back.notes.len()), (Level::XHigh, 0));
}

#[test]
fn inline_directives_and_inherited_values_are_never_stored() {
    let chat = Chat::with(OPUS, json!({"defaults": {"thinkingDefault": "low", "verboseDefault": "on"}}));
    assert_eq!(chat.send("/t high /fast on /v full hello").prompt.unwrap(), "hello");
    for text in ["hello", "/think", "/status"] {
        chat.send(text);
    }
    assert_eq!(chat.0.sessions().get("s").unwrap(), None);
}

#[test]
fn off_is_stored_and_a_clear_goes_back_to_the_inherited_value() {
    let chat = Chat::with(GPT, json!({"defaults": {"thinkingDefault": "low", "fastModeDefault": true}}));
    chat.send("/think off /fast off /verbose off");
    let stored = chat.stored();
    assert_eq!((stored.thinking_level, stored.fast_mode), (Some(Level::Off), Some(FastMode::Off)));
    assert_eq!(chat.send("hello /think default").run.settings.thinking.source, Source::Global);
    assert_eq!(chat.stored(), stored);
    let cleared = chat.send("/think reset /fast inherit").run.settings;
    assert_eq!((cleared.thinking.level, cleared.fast.mode), (Level::Low, FastMode::On));
    assert_eq!((chat.stored().thinking_level, chat.stored().verbose_level), (None, Some(Verbosity::Off)));
}

#[test]
fn unset_is_not_off() {
    let chat = Chat::new("anthropic/unheard-of");
    assert_eq!(fields(&chat.send("hello")), json!({}));
    assert_eq!(fields(&chat.send("/think off hello")), json!({"thinking": {"type": "disabled"}}));
}
