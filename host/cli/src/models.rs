//! `models`: the catalog against the levels.

use std::process::ExitCode;

use thinkdial::{Level, MenuSource, ModelRef, Overview};

use crate::{
    Global, Outcome,
    output::{self, BOLD, CAUTION, DIM, GOOD, PLAIN, Table, cell},
};

/// With no more models than this, the fields are shown without being asked for.
const FEW: usize = 3;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only the models whose provider/model holds this text
    filter: Option<String>,
    /// Show what each level puts into a request
    #[arg(long)]
    fields: bool,
}

pub(crate) fn run(global: &Global, args: Args) -> Outcome {
    let host = global.host()?;
    let filter = args.filter.unwrap_or_default().trim().to_lowercase();
    let mut names = host.models();
    names.retain(|name| name.to_string().to_lowercase().contains(&filter));
    if names.is_empty() {
        let guess = match filter.parse::<ModelRef>() {
            Ok(name) => host.suggest(&name).map(|guess| guess.to_string()),
            Err(_) => host.suggest(&ModelRef::new(&filter, "")).map(|guess| guess.provider),
        };
        let next_step =
            guess.map_or("add models with `thinkdial catalog import`".into(), |guess| format!("did you mean {guess}?"));
        return Err(format!("no model in the catalog matches {filter:?}; {next_step}").into());
    }
    let describe = |name| host.overview(name).inspect_err(|error| log::warn!("{name} is left out: {error}")).ok();
    let models: Vec<_> = names.iter().filter_map(describe).collect();
    if global.json {
        output::print_json(std::collections::BTreeMap::from([("models", &models)]))?;
    } else if args.fields || models.len() <= FEW {
        output::print(format_args!("{}\n{}", grid(&models), fields(&models)))?;
    } else {
        output::print(format_args!("{}{DIM}Add --fields to see what each level sends.{DIM:#}\n", grid(&models)))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn grid(models: &[Overview]) -> Table {
    let mut table = Table::default();
    let headings = ["model"].into_iter().chain(Level::ALL.map(Level::as_str)).chain(["fast", ""]);
    table.row(headings.map(|heading| cell(BOLD, heading)));
    for model in models {
        let mark = |level| {
            output::level_mark(model.levels.iter().any(|offer| offer.id == level), level == model.default_level)
        };
        let name = cell(PLAIN, format_args!("{}/{}", model.provider, model.model));
        let fast = if model.fast_mode_applies { cell(GOOD, "○") } else { cell(DIM, "·") };
        let doubt = cell(CAUTION, if model.menu_source == MenuSource::Generic { "generic fallback" } else { "" });
        table.row([name].into_iter().chain(Level::ALL.map(mark)).chain([fast, doubt]));
    }
    table.row([]);
    table.row([cell(DIM, output::LEVEL_LEGEND)]);
    table
}

fn fields(models: &[Overview]) -> Table {
    let mut table = Table::default();
    for model in models {
        table.row([cell(BOLD, format_args!("{}/{}", model.provider, model.model))]);
        for level in &model.levels {
            table.row([cell(PLAIN, format_args!("  {}", level.label)), cell(DIM, &level.fields)]);
        }
    }
    table
}
