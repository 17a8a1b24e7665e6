//! What Tab offers: commands, and after one its values.

use rustyline::{Context, Helper, completion::Completer, highlight::Highlighter, hint::Hinter, validate::Validator};
use thinkdial::{ModelRef, Policy, directive};

use super::model;

/// Each command, what follows it, and what it does.
pub(super) const COMMANDS: [(&str, &str, &str); 10] = [
    ("/think", "LEVEL", "how hard the model thinks; short: /t"),
    ("/reasoning", "on|off|stream", "show its reasoning"),
    ("/fast", "on|off|auto|default", "use the provider's faster, dearer tier"),
    ("/verbose", "on|off|full", "show tool calls"),
    ("/trace", "on|off|raw", "show diagnostics; raw adds the request's fields"),
    ("/model", "PROVIDER/MODEL", "change the model"),
    ("/status", "", "show the settings"),
    ("/new", "", "start a new conversation"),
    ("/help", "", "show this"),
    ("/quit", "", "leave; so does Ctrl-D"),
];

#[derive(Default)]
pub(super) struct Completions {
    /// The current model's.
    pub(super) policy: Option<Policy>,
    pub(super) models: Vec<ModelRef>,
}

impl Completions {
    fn after(&self, previous: &str) -> Vec<String> {
        let directives = directive::parse(previous).directives;
        let values_of = |command| {
            let values =
                COMMANDS.iter().filter(|(name, ..)| *name == command).flat_map(|(_, values, _)| values.split('|'));
            values.map(Into::into).collect()
        };
        match directives {
            _ if model::command(previous).is_some() => self.models.iter().map(ToString::to_string).collect(),
            directive::Directives { think: Some(_), .. } => {
                self.policy.iter().flat_map(Policy::labels).chain(["default"]).map(Into::into).collect()
            }
            directive::Directives { reasoning: Some(_), .. } => values_of("/reasoning"),
            directive::Directives { fast: Some(_), .. } => values_of("/fast"),
            directive::Directives { verbose: Some(_), .. } => values_of("/verbose"),
            directive::Directives { trace: Some(_), .. } => values_of("/trace"),
            _ => Vec::new(),
        }
    }
}

impl Completer for Completions {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..cursor].trim_end_matches(|c: char| !c.is_whitespace()).len();
        let typed = line[start..cursor].to_lowercase();
        let words = match typed.starts_with('/') {
            true => COMMANDS.map(|(name, ..)| name.to_owned()).into(),
            false => self.after(line[..start].split_whitespace().next_back().unwrap_or_default()),
        };
        // A server or a catalog wrote the models' names.
        let fits = |word: &String| word.to_lowercase().starts_with(&typed) && !word.contains(char::is_control);
        Ok((start, words.into_iter().filter(fits).map(|word| word + " ").collect()))
    }
}

impl Hinter for Completions {
    type Hint = String;
}

impl Highlighter for Completions {}

impl Validator for Completions {}

impl Helper for Completions {}
