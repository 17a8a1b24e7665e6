//! Holds a plugin to its contract, through the real ABI and a real host. `thinkdial plugin check` prints this.
//!
//! ```
//! # #[cfg(feature = "bundled")] {
//! # use thinkdial_plugin_deepseek as my_plugin;
//! thinkdial::check::linked(&my_plugin::PLUGIN, &["a-model-without-a-row"]).assert_passes();
//! # }
//! ```

mod odd;
mod provider;
mod report;

use std::{path::Path, sync::Arc};

pub use report::{Finding, Menu, Report, Rule};
use thinkdial_plugin_api::{ToolDescription, abi::Entry};

use crate::{
    Host,
    plugin::{self, Library, Opening},
};

/// Checks a plugin that is linked in. `models` are ids of its first provider, to try beside its own rows.
pub fn linked(plugin: &'static Entry, models: &[&str]) -> Report {
    check(Library::link(plugin), models)
}

/// The same for a library's file. Its code runs in this process, which a crash or a hang in it takes down.
pub fn file(path: &Path, models: &[&str]) -> Report {
    check(plugin::open(path, Opening::Trial), models)
}

fn check(library: Result<Library, String>, models: &[&str]) -> Report {
    let library = match library {
        Ok(library) => Arc::new(library),
        Err(problem) => return Report::failed(Rule::Loads, problem),
    };
    let mut report = Report::of(&library);
    let (description, rows) = (library.hooks.describe().ok(), library.hooks.models().ok());
    if description.as_ref() != Some(&library.description) || rows.as_ref() != Some(&library.rows) {
        report.note(Rule::Deterministic, "its description or its rows differ when it is asked again".into());
    }
    match &library.description.tool {
        Some(tool) => check_tool(tool, &mut report),
        None => provider::check(&Host::builder().build_around(library.clone()), library.id, models, &mut report),
    }
    report
}

/// A tool is never called: unlike a provider's hooks, it may act on the world.
fn check_tool(tool: &ToolDescription, report: &mut Report) {
    let problems = [
        (tool.name.contains('.'), "its name has a dot, which providers refuse in a tool's name"),
        (tool.description.trim().is_empty(), "it has no description for a model to go by"),
        (tool.parameters["type"] != "object", "its parameters are not a JSON Schema of type \"object\""),
    ];
    for (_, problem) in problems.into_iter().filter(|(applies, _)| *applies) {
        report.note(Rule::Described, problem.into());
    }
}
