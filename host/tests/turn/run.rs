//! The plan for a run: ultra, fast `auto`, fallbacks, and verbose in mid-run.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use serde_json::json;
use thinkdial::{FastMode, Level, Verbosity, reply::Tags};

use crate::{Chat, GLM, GPT, OPUS, fields, name};

#[test]
fn ultra_sends_the_highest_effort_and_speaks_of_delegating_only_with_the_tool() {
    let chat = Chat::new(OPUS);
    let turn = chat.send("/think ultra hello");
    assert_eq!(fields(&turn)["output_config"]["effort"], "max");
    let call = turn.run.call(&turn.run.model).unwrap();
    assert!(!call.guidance(["exec"]).unwrap().contains("sub-agents"));
    assert!(call.guidance(["exec", "sessions_spawn"]).unwrap().contains("sub-agents"));
    assert_eq!(chat.send("hello").run.call(&name(OPUS)).unwrap().guidance(["sessions_spawn"]), None);
}

#[test]
fn auto_is_fast_for_the_calls_that_start_before_the_cutoff_and_says_so_once() {
    let now = Arc::new(Mutex::new(Instant::now()));
    let clock = now.clone();
    let agents = json!({"defaults": {"models": {GPT: {"params": {"fastAutoOnSeconds": 30}}}}});
    let chat = Chat(Chat::builder(GPT, agents).clock(move || *clock.lock().unwrap()).build().unwrap());
    chat.send("/fast auto");
    let run = chat.send("hello").run;
    let after = |seconds| {
        *now.lock().unwrap() += Duration::from_secs(seconds);
        let call = run.call(&run.model).unwrap();
        (call.shape("{}", &[]).unwrap().body.contains("priority"), call.notice)
    };
    assert_eq!(
        [after(29), after(1), after(1)],
        [(true, None), (false, Some("💨Fast: auto-off(30s>=30s)".into())), (false, None)]
    );
    assert_eq!(chat.stored().fast_mode, Some(FastMode::Auto));
}

#[test]
fn a_fallback_is_resolved_afresh() {
    let defaults = json!({"model": {"fallbacks": [GLM, OPUS, GPT]}, "models": {GPT: {"params": {"thinking": "high"}}}});
    let chat = Chat::with(OPUS, json!({"defaults": defaults}));
    let levels = |text| {
        let run = chat.send(text).run;
        run.fallbacks().iter().map(|model| run.call(model).unwrap().settings.thinking.level).collect::<Vec<_>>()
    };
    assert_eq!(levels("/t max hello"), [Level::Low, Level::XHigh]);
    assert_eq!(levels("hello"), [Level::Off, Level::High]);
}

#[test]
fn a_model_with_no_control_gets_a_note_only_if_somebody_chose_a_level() {
    let notes = |defaults| {
        let run = Chat::with("deepseek/deepseek-reasoner", json!({"defaults": defaults})).send("hello").run;
        run.call(&run.model).unwrap().shape("{}", &[]).unwrap().notes
    };
    assert_eq!(notes(json!({})), [""; 0]);
    assert_eq!(
        notes(json!({"thinkingDefault": "high"})),
        ["deepseek/deepseek-reasoner has no thinking control to set."]
    );
}

#[test]
fn a_verbose_level_that_is_stored_in_mid_run_takes_effect() {
    let chat = Chat::new(OPUS);
    let run = chat.send("/v on hello").run;
    assert_eq!(run.verbosity().unwrap(), Verbosity::On);
    chat.send("/v full");
    assert_eq!(run.verbosity().unwrap(), Verbosity::Full);
}

#[test]
fn a_row_can_say_that_its_template_opens_the_block() {
    let row = json!({"id": "r1", "reasoning": true, "compat": {"startsInReasoning": true}});
    let config = json!({"models": {"providers": {"lab": {"api": "openai-completions", "models": [row]}}}});
    let chat = Chat(thinkdial::Host::new().with_config(thinkdial::config::Config::from_value(&config).unwrap()));
    let filter = chat.send_to("lab/r1", "hello").run.call(&name("lab/r1")).unwrap().filter;
    assert_eq!((filter.tags, filter.asked_to_think), (Tags::OpenedByTemplate, true));
}
