//! `explain`: a model's menu, what a message would do to it, and why.

use std::process::ExitCode;

use serde::Serialize;
use serde_json::value::RawValue;
use thinkdial::{
    FactSource, MenuSource, ModelRef, Overview, Setting, Settings, Source, TurnRequest,
    directive::{self, Action, Directives},
};

use crate::{
    Global, Outcome,
    output::{self, BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Table, cell},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(value_name = "PROVIDER/MODEL")]
    model: ModelRef,
    /// A message, with any directives
    message: Vec<String>,
    /// Resolve it for this agent of the configuration
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Resolve it on this runtime
    #[arg(long, value_name = "ID")]
    runtime: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Explanation {
    #[serde(flatten)]
    overview: Overview,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestion: Option<ModelRef>,
    directives: Directives,
    #[serde(skip_serializing_if = "Option::is_none")]
    reply: Option<String>,
    is_error: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<String>,
    #[serde(flatten)]
    settings: Settings,
    /// What the settings put into an empty request.
    fields: Box<RawValue>,
    notes: Vec<String>,
}

pub(crate) fn run(global: &Global, args: Args) -> Outcome {
    let (host, message) = (global.host()?, args.message.join(" "));
    let (agent_id, agent_runtime) = (args.agent.as_deref(), args.runtime.as_deref());
    let request =
        TurnRequest { model: Some(&args.model), agent_id, agent_runtime, ..TurnRequest::new("explain", &message) };
    let turn = host.prepare_turn(&request)?;
    let shaped = turn.run.call(&args.model)?.shape("{}", &[])?;
    let directives = directive::parse(&message).directives;
    let is_misspelt = found(&directives).any(|(_, is_invalid)| is_invalid);
    let explanation = Explanation {
        overview: host.overview(
            thinkdial::ModelQuery::from(&args.model).agent(turn.run.agent_id.as_str()).runtime(agent_runtime),
        )?,
        suggestion: host.suggest(&args.model),
        directives,
        reply: turn.reply,
        is_error: turn.is_error || (is_misspelt && turn.prompt.is_none()),
        prompt: turn.prompt.filter(|prompt| !prompt.is_empty()),
        settings: turn.run.settings,
        fields: RawValue::from_string(shaped.fields())?,
        notes: [turn.run.notes, shaped.notes].concat(),
    };
    if global.json {
        output::print_json(&explanation)?;
    } else {
        let sections = [explanation.model(), explanation.levels(), explanation.turn()];
        output::print(sections.map(|section| section.to_string()).join("\n"))?;
    }
    Ok(if explanation.is_error { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl Explanation {
    fn model(&self) -> Table {
        let Overview { provider, model, agent_runtime, api, listed_by, menu_source, facts, .. } = &self.overview;
        let mut table = Table::default();
        let mut line = |label, style, text: String| table.row([cell(DIM, label), cell(style, text)]);
        line("Model", BOLD, format!("{provider}/{model}"));
        if listed_by.is_none() {
            let guess = self.suggestion.as_ref().map(|guess| format!(" Did you mean {guess}?")).unwrap_or_default();
            line("", CAUTION, format!("It is not in the catalog.{guess}"));
        }
        line("Route", PLAIN, format!("{}, on the {agent_runtime} runtime", api.as_deref().unwrap_or("an unknown API")));
        if *menu_source == MenuSource::Generic {
            let remedy = "Import a catalog (thinkdial catalog import) or add a row to models.providers.";
            line("Menu", CAUTION, format!("only the generic fallback, which the model may not match.\n{remedy}"));
        } else {
            line("Menu", PLAIN, format!("from {menu_source}"));
        }
        let mut sources: Vec<&FactSource> = Vec::new();
        for fact in facts {
            if !sources.contains(&&fact.source) {
                sources.push(&fact.source);
            }
        }
        for (index, &source) in sources.iter().enumerate() {
            let its =
                facts.iter().filter(|fact| fact.source == *source).map(|fact| format!("{}={}", fact.name, fact.value));
            line(
                if index == 0 { "Facts" } else { "" },
                PLAIN,
                format!("from {source}: {}", its.collect::<Vec<_>>().join(" ")),
            );
        }
        table
    }

    fn levels(&self) -> Table {
        let mut table = Table::default();
        for level in &self.overview.levels {
            let applies = !self.is_error && !self.settings.thinking.unset && level.id == self.settings.thinking.level;
            let (mark, style) = if applies { (">", GOOD.bold()) } else { (" ", PLAIN) };
            let id = (level.label != level.id.as_str()).then(|| level.id.as_str());
            let remarks: Vec<_> =
                id.into_iter().chain((level.id == self.overview.default_level).then_some("default")).collect();
            let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) };
            table.row([cell(style, format!("{mark} {}{remarks}", level.label)), cell(DIM, &level.fields)]);
        }
        table
    }

    fn turn(&self) -> Table {
        let mut table = Table::default();
        let mut line = |label, style, text: &dyn std::fmt::Display| table.row([cell(DIM, label), cell(style, text)]);
        found(&self.directives).for_each(|(directive, _)| line("Directive", PLAIN, &directive));
        if self.is_error {
            line("Refused", BAD, &self.reply.as_deref().unwrap_or_default());
            return table;
        }
        self.reply.iter().for_each(|reply| line("Reply", PLAIN, reply));
        self.prompt.iter().for_each(|prompt| line("Prompt", PLAIN, prompt));
        let Settings { thinking, fast, .. } = self.settings;
        let level = if thinking.unset { "unset" } else { thinking.level.as_str() };
        line("Thinking", GOOD.bold(), &format!("{level}, {}", decided_by(thinking.source)));
        if fast.source != Source::Fallback {
            line("Fast", PLAIN, &format!("{}, {}", fast.mode, decided_by(fast.source)));
        }
        line("Request", PLAIN, &self.fields);
        self.notes.iter().for_each(|note| line("Note", CAUTION, note));
        table
    }
}

/// Each directive in its canonical spelling, and whether its value is invalid.
fn found(directives: &Directives) -> impl Iterator<Item = (String, bool)> {
    fn spell<T: Setting>(name: &str, action: &Option<Action<T>>) -> Option<(String, bool)> {
        Some(match action.as_ref()? {
            Action::Set(value) => (format!("/{name} {}", value.as_str()), false),
            Action::Clear => (format!("/{name} default"), false),
            Action::Show => (format!("/{name}"), false),
            Action::Status => (format!("/{name} status"), false),
            Action::Invalid(word) => (format!("/{name} {word}"), true),
        })
    }
    let Directives { think, fast, verbose, trace, reasoning } = directives;
    let spelt = [spell("think", think), spell("fast", fast), spell("verbose", verbose), spell("trace", trace)];
    spelt.into_iter().chain([spell("reasoning", reasoning)]).flatten()
}

fn decided_by(source: Source) -> String {
    let layer = match source {
        Source::Inline => "this message",
        Source::Session => "the session",
        Source::Agent => "the agent's default",
        Source::AgentModel => "the agent's params for this model",
        Source::Model => "the configured params for this model",
        Source::Global => "agents.defaults",
        Source::Provider => "the plugin's default",
        Source::Fallback => "no setting",
    };
    format!("from {layer} ({})", source.as_str())
}
