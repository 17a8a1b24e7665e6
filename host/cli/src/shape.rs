//! `shape`: a request body in, and the same body out with a level in it.

use std::{
    collections::BTreeMap,
    io::{self, IsTerminal, Read, Write},
    process::ExitCode,
};

use clap::builder::BoolishValueParser;
use serde::Serialize;
use serde_json::value::RawValue;
use thinkdial::{Level, MenuSource, ModelQuery, ModelRef, ReasoningVisibility, ShapeOptions, limits};

use crate::{
    Global, Outcome,
    output::{self, CAUTION, Inert},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(value_name = "PROVIDER/MODEL")]
    model: ModelRef,
    /// The level. One that the model lacks is remapped, with a note
    #[arg(long, value_name = "LEVEL", required_unless_present = "fast")]
    think: Option<Level>,
    /// Ask for the provider's fast tier, or not
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    fast: Option<bool>,
    /// Ask for readable reasoning
    #[arg(long)]
    reasoning: bool,
    /// Keep to this agent's limits and parameters
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
}

#[derive(Serialize)]
struct Request<'a> {
    body: &'a RawValue,
    headers: BTreeMap<String, String>,
    level: Option<Level>,
    notes: Vec<String>,
}

pub(crate) fn run(global: &Global, args: Args) -> Outcome {
    let (host, model) = (global.host()?, ModelQuery::from(&args.model).agent(args.agent.as_deref()));
    let mut log = anstream::stderr();
    if io::stdin().is_terminal() {
        writeln!(log, "Reading a JSON request body from standard input; end it with Ctrl-D.")?;
    }
    let mut body = Vec::new();
    limits::REQUEST.bound(io::stdin()).read_to_end(&mut body)?;
    let reasoning = if args.reasoning { ReasoningVisibility::On } else { ReasoningVisibility::Off };
    let options = ShapeOptions { level: args.think, fast: args.fast, reasoning, ..ShapeOptions::default() };
    let mut shaped = host.shape_request(model, &options, body)?;
    if let Some(guess) = host.suggest(&args.model) {
        shaped.notes.push(format!("{} is not in the catalog. Did you mean {guess}?", args.model));
    } else if host.resolve_thinking_policy(model)?.source() == MenuSource::Generic {
        shaped.notes.push(format!("The menu of {} is only the generic fallback.", args.model));
    }
    if global.json {
        let (body, headers) = (serde_json::from_str(&shaped.body)?, shaped.headers.into_iter().collect());
        output::print_json(Request { body, headers, level: shaped.level, notes: shaped.notes })?;
        return Ok(ExitCode::SUCCESS);
    }
    let headers = shaped.headers.iter().map(|(name, value)| format!("Send the header {name}: {value}"));
    for note in shaped.notes.iter().cloned().chain(headers) {
        writeln!(log, "{CAUTION}note:{CAUTION:#} {}", Inert(note))?;
    }
    writeln!(io::stdout(), "{}", shaped.body.trim_end())?;
    Ok(ExitCode::SUCCESS)
}
