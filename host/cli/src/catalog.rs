//! `catalog import`: keeps a catalog in the home.

use std::{error::Error, fs::File, io::Read, path::Path, process::ExitCode};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use thinkdial::{Host, ImportReport, limits};
use thinkdial_runtime::{MODELS_DEV, Runtime};

use crate::{
    Global, Outcome, network,
    output::{self, Inert},
};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Keep a catalog: models.dev's api.json, OpenRouter's model list, or a list of rows
    Import {
        #[arg(value_name = "FILE|URL", default_value = MODELS_DEV)]
        source: String,
    },
}

pub(crate) fn run(global: &Global, Command::Import { source }: Command) -> Outcome {
    let report = if source.contains("://") { download } else { read }(global.host()?, &source)?;
    if global.json {
        output::print_json(&report)?;
    } else {
        report.skipped.iter().for_each(|row| log::warn!("skipped {row}"));
        output::print(format_args!("Imported {} models into {}\n", report.models, Inert(report.path.display())))?;
        if report.limited > 0 {
            let what = "have a control that no plugin knows how to send, and are offered only what can be sent";
            output::print(format_args!("{} of them {what}\n", report.limited))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn read(host: Host, source: &str) -> Result<ImportReport, Box<dyn Error>> {
    let path = Path::new(source);
    let mut catalog = Vec::new();
    File::open(path)
        .and_then(|file| limits::FILE.bound(file).read_to_end(&mut catalog))
        .map_err(|error| format!("{source} cannot be read: {error}; check the path"))?;
    Ok(host.import_catalog(&path.file_name().unwrap_or_default().to_string_lossy(), &catalog)?)
}

fn download(host: Host, url: &str) -> Result<ImportReport, Box<dyn Error>> {
    let counting = ProgressStyle::with_template("Downloading {bytes}")?;
    let bar = ProgressBar::no_length().with_style(counting).with_finish(ProgressFinish::AndClear);
    let filling = ProgressStyle::with_template("Downloading {bar:30} {bytes} of {total_bytes}")?;
    bar.tick();
    let progress = |bytes, total: Option<u64>| {
        if let Some(total) = total.filter(|_| bar.length().is_none()) {
            bar.set_length(total);
            bar.set_style(filling.clone());
        }
        bar.set_position(bytes);
    };
    Ok(network::block_on(Runtime::new(host).import_catalog(url, progress))??)
}
