//! The `thinkdial` command line: argument parsing and printing only.

mod catalog;
mod chat;
mod explain;
mod global;
mod models;
mod network;
mod output;
mod plugin;
mod serve;
mod shape;

use std::{io, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};
use global::Global;

/// How a command ends: with a status, or with one line that names the cause and the next step.
type Outcome = Result<ExitCode, Box<dyn std::error::Error>>;

/// One thinking dial for every LLM.
#[derive(Parser)]
#[command(
    name = "thinkdial",
    version,
    after_help = "Try: thinkdial explain anthropic/claude-opus-4-7 \"/think xhigh prove it\""
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(Subcommand)]
enum Command {
    /// Show a model's levels, and what a message would do. Stores and sends nothing
    Explain(explain::Args),
    /// List models against their levels
    Models(models::Args),
    /// Put a level into the request body on standard input
    Shape(shape::Args),
    /// Talk to a model, once or interactively
    Chat(chat::Args),
    /// Keep catalogs of models
    #[command(subcommand)]
    Catalog(catalog::Command),
    /// List, write, check and install plugins
    #[command(subcommand)]
    Plugin(plugin::Command),
    /// Start the gateway, and print the link to its web chat
    Serve(serve::Args),
    /// Answer JSON-RPC 2.0 on standard input and output, one message a line
    Rpc,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    output::log_to_stderr();
    let Cli { command, global } = Cli::parse();
    let outcome = match command {
        Command::Explain(args) => explain::run(&global, args),
        Command::Models(args) => models::run(&global, args),
        Command::Shape(args) => shape::run(&global, args),
        Command::Chat(args) => chat::run(&global, args),
        Command::Catalog(command) => catalog::run(&global, command),
        Command::Plugin(command) => plugin::run(&global, command),
        Command::Serve(args) => serve::run(&global, args),
        Command::Rpc => rpc(&global),
        Command::Completions { shell } => completions(shell),
    };
    outcome.unwrap_or_else(|error| {
        // A reader that has seen enough, such as `head`, is no failure.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        log::error!("{error}");
        ExitCode::FAILURE
    })
}

fn rpc(global: &Global) -> Outcome {
    let host = global.long_running_host()?;
    thinkdial_gateway::reload_on_change(host.clone(), || {});
    thinkdial_gateway::serve_rpc(&host, io::stdin().lock(), io::stdout())?;
    Ok(ExitCode::SUCCESS)
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "thinkdial", &mut script);
    io::Write::write_all(&mut io::stdout(), &script)?;
    Ok(ExitCode::SUCCESS)
}
