//! `plugin`: the commands for plugin authors and operators.

mod check;
mod install;
mod list;
mod new;

use crate::{Global, Outcome};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show every plugin, and why any failed to load
    List,
    /// Write the crate of a new plugin
    New(new::Args),
    /// Hold a plugin's library to the contract, and show its models. This runs its code
    Check(check::Args),
    /// Check a plugin's library, then put it among the installed ones
    Install(check::Args),
    /// Delete an installed plugin
    Remove {
        /// Its id, or the name of its file
        id: String,
    },
}

pub(crate) fn run(global: &Global, command: Command) -> Outcome {
    match command {
        Command::List => list::run(global),
        Command::New(args) => new::run(global, args),
        Command::Check(args) => check::run(global, args),
        Command::Install(args) => install::install(global, args),
        Command::Remove { id } => install::remove(global, &id),
    }
}
