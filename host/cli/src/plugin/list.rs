//! `plugin list`: one line a plugin.

use std::process::ExitCode;

use thinkdial::PluginStatus;

use crate::{
    Global, Outcome,
    output::{self, BAD, BOLD, DIM, GOOD, PLAIN, Table, cell},
};

pub(super) fn run(global: &Global) -> Outcome {
    output::mute("thinkdial::plugin::registry");
    let plugins = global.builder()?.build()?.plugins();
    if global.json {
        output::print_json(serde_json::json!({ "plugins": plugins }))?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut table = Table::default();
    table.row(["plugin", "version", "status", "serves", "from"].map(|heading| cell(BOLD, heading)));
    for plugin in plugins {
        let name = [&plugin.id, &plugin.version].map(|part| cell(PLAIN, part.as_deref().unwrap_or("?")));
        let rest = match plugin.status {
            PluginStatus::Failed(problem) => vec![cell(BAD, "failed"), cell(PLAIN, problem)],
            PluginStatus::Ok => vec![
                if plugin.enabled { cell(GOOD, "ok") } else { cell(DIM, "disabled") },
                cell(PLAIN, plugin.tool.map_or_else(|| plugin.providers.join(", "), |tool| format!("the tool {tool}"))),
                cell(DIM, plugin.path.as_deref().unwrap_or("linked in")),
            ],
        };
        table.row(name.into_iter().chain(rest));
    }
    output::print(table)?;
    Ok(ExitCode::SUCCESS)
}
