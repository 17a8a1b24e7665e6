//! A level as the arguments and environment of the Claude CLI.

use thinkdial_plugin_api::{
    Launch,
    Level::{self, *},
    Model,
    vendor::{
        claude::Claude,
        messages::{Stop, budget},
    },
};

const EFFORT: &str = "--effort";
/// The CLI lets this outrank the flag.
const EFFORT_VARIABLE: &str = "CLAUDE_CODE_EFFORT_LEVEL";

pub(crate) fn launch(model: &Model<'_>, level: Level, args: &[String]) -> Launch {
    let always_on = Claude::of(model).thinking.stop == Stop::Never;
    // Off leaves a configured effort alone, unless that could pass the operator's ceiling.
    let keeps_effort = level == Off && !always_on && model.ceiling.is_none();
    let mut launch = Launch::new(match level {
        _ if keeps_effort => args.to_vec(),
        Off if !always_on => without_effort(args),
        Adaptive => without_effort(args),
        Off | Minimal => with_effort(args, Low),
        Ultra => with_effort(args, Max),
        _ => with_effort(args, level),
    });
    let tokens = match level {
        _ if always_on => None,
        Adaptive => None,
        Max | Ultra => Some(32_768),
        _ => Some(budget(level)),
    };
    launch.env = vec![
        ("MAX_THINKING_TOKENS".into(), tokens.map(|tokens| tokens.to_string())),
        ("CLAUDE_CODE_DISABLE_ADAPTIVE_THINKING".into(), tokens.filter(|&tokens| tokens > 0).map(|_| "1".into())),
    ];
    if !keeps_effort {
        launch.env.push((EFFORT_VARIABLE.into(), None));
    }
    if always_on && level == Off {
        launch.notes.push("This model cannot stop thinking, so it gets its lowest effort.".into());
    }
    launch
}

fn with_effort(args: &[String], effort: Level) -> Vec<String> {
    [without_effort(args), vec![EFFORT.into(), effort.to_string()]].concat()
}

fn without_effort(args: &[String]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut args = args.iter().peekable();
    while let Some(arg) = args.next() {
        match arg.strip_prefix(EFFORT) {
            Some("") => _ = args.next_if(|value| !value.starts_with('-')),
            Some(value) if value.starts_with('=') => {}
            _ => kept.push(arg.clone()),
        }
    }
    kept
}
