//! `catalog import`: keeps a catalog in the home.

use std::{fs::File, io::Read, path::Path, process::ExitCode};

use thinkdial::limits;

use crate::{
    Global, Outcome,
    output::{self, Inert},
};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Keep a catalog: models.dev's api.json, OpenRouter's model list, or a list of rows
    Import {
        #[arg(value_name = "FILE")]
        source: String,
    },
}

pub(crate) fn run(global: &Global, Command::Import { source }: Command) -> Outcome {
    let path = Path::new(&source);
    let mut catalog = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limits::FILE.bytes as u64 + 1).read_to_end(&mut catalog))
        .map_err(|error| format!("{source} cannot be read: {error}; check the path"))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let report = global.host()?.import_catalog(&name, &catalog)?;
    if global.json {
        output::print_json(&report)?;
    } else {
        report.skipped.iter().for_each(|row| log::warn!("skipped {row}"));
        output::print(format_args!("Imported {} models into {}\n", report.models, Inert(report.path.display())))?;
    }
    Ok(ExitCode::SUCCESS)
}
