//! `plugin`: the commands for plugin authors and operators.

mod list;

use crate::{Global, Outcome};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show every plugin, and why any failed to load
    List,
}

pub(crate) fn run(global: &Global, command: Command) -> Outcome {
    match command {
        Command::List => list::run(global),
    }
}
