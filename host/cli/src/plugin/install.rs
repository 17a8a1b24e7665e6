//! `plugin install` and `plugin remove`.

use std::process::ExitCode;

use serde_json::json;
use thinkdial::Home;

use super::check;
use crate::{
    Global, Outcome,
    output::{self, Inert},
};

pub(super) fn install(global: &Global, args: check::Args) -> Outcome {
    let (report, path) = Home::from_env()?.install_plugin(&args.file, |copy| args.check(copy))?;
    if global.json {
        output::print_json(json!({ "path": path, "check": report }))?;
    } else {
        let outcome =
            path.as_ref().map_or("Nothing was installed.".into(), |path| format!("Installed {}", path.display()));
        output::print(format_args!("{}{}\n", check::verdict(&args.file, &report), Inert(outcome)))?;
        if let (Some(id), Some(_), Some(_)) = (&report.id, &report.tool, &path) {
            output::print(format_args!("Models can call it while plugins.entries.{id}.enabled is true.\n"))?;
        }
    }
    Ok(if path.is_some() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub(super) fn remove(global: &Global, id: &str) -> Outcome {
    let path = Home::from_env()?.remove_plugin(id)?;
    if global.json {
        output::print_json(json!({ "path": path }))?;
    } else {
        output::print(format_args!("Removed {}\n", Inert(path.display())))?;
    }
    Ok(ExitCode::SUCCESS)
}
