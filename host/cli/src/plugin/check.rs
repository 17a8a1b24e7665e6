//! `plugin check`: runs the contract checks in a child process, so that a crash or a hang is a finding.

use std::{
    fmt::Write,
    fs, io,
    path::{Path, PathBuf},
    process::{Command, ExitCode, Stdio},
    thread,
    time::{Duration, Instant},
};

use thinkdial::{
    Level,
    check::{self, Report, Rule},
};

use crate::{
    Global, Outcome,
    output::{self, BAD, BOLD, DIM, GOOD, Inert, PLAIN, Table, cell},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The plugin's library
    pub(super) file: PathBuf,
    /// Try this model of its provider too, beside its own rows
    #[arg(long = "model", value_name = "ID")]
    models: Vec<String>,
    /// Count it as hung after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Be the child: check in this process, and write the report here. The plugin may print, so it is no pipe
    #[arg(long, hide = true)]
    report_to: Option<PathBuf>,
}

pub(super) fn run(global: &Global, args: Args) -> Outcome {
    if let Some(path) = &args.report_to {
        let models: Vec<_> = args.models.iter().map(String::as_str).collect();
        fs::write(path, serde_json::to_vec(&check::file(&args.file, &models))?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let report = args.check(&args.file)?;
    if global.json {
        output::print_json(&report)?;
    } else {
        output::print(format_args!("{}{}", grid(&report), verdict(&args.file, &report)))?;
    }
    Ok(if report.passes() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Args {
    /// Checks `file` with these options.
    pub(super) fn check(&self, file: &Path) -> thinkdial::Result<Report> {
        self.in_child(file).map_err(|error| thinkdial::Error::Refused(format!("the check could not run: {error}")))
    }

    fn in_child(&self, file: &Path) -> io::Result<Report> {
        let report = tempfile::NamedTempFile::new()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["plugin", "check", "--report-to"]).arg(report.path());
        command.args(self.models.iter().map(|id| format!("--model={id}"))).arg("--").arg(file);
        let mut child = command.stdin(Stdio::null()).stdout(io::stderr()).spawn()?;

        let deadline = Instant::now() + Duration::from_secs(self.timeout.into());
        let status = loop {
            match child.try_wait()? {
                Some(status) => break status,
                None if Instant::now() < deadline => thread::sleep(Duration::from_millis(2)),
                None => {
                    child.kill().and_then(|()| child.wait())?;
                    let problem =
                        format!("it was still running after {} s; if it is only slow, raise --timeout", self.timeout);
                    return Ok(Report::failed(Rule::Finishes, problem));
                }
            }
        };
        let written = serde_json::from_slice(&fs::read(report.path())?).ok().filter(|_| status.success());
        Ok(written.unwrap_or_else(|| Report::failed(Rule::Finishes, format!("it ended the process ({status})"))))
    }
}

fn grid(report: &Report) -> Table {
    let mut table = Table::default();
    if report.models.is_empty() {
        return table;
    }
    table.row(["model"].into_iter().chain(Level::ALL.map(Level::as_str)).map(|heading| cell(BOLD, heading)));
    for menu in &report.models {
        let mark = |level| output::level_mark(menu.levels.contains(&level), level == menu.default_level);
        table.row([cell(PLAIN, &menu.model)].into_iter().chain(Level::ALL.map(mark)));
    }
    table.row([]);
    table.row([cell(DIM, output::LEVEL_LEGEND)]);
    table
}

/// Each finding, then a line that says whether the plugin passes.
pub(super) fn verdict(file: &Path, report: &Report) -> String {
    let mut text = String::new();
    for finding in &report.findings {
        let _ = writeln!(text, "{BAD}✗{BAD:#} {}", Inert(finding));
    }
    let name = Inert(match (&report.id, &report.version) {
        (Some(id), Some(version)) => format!("{id} {version}"),
        _ => file.display().to_string(),
    });
    text + &match report.passes() {
        true => format!("{GOOD}✓{GOOD:#} {name} keeps the contract.\n"),
        false => format!("{name} breaks the contract.\n"),
    }
}
