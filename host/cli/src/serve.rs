//! `serve`: the gateway and the web chat.

use std::process::ExitCode;

use serde_json::json;
use thinkdial_gateway::Server;

use crate::{Global, Outcome, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Listen on this port and not on gateway.port or 18789. 0 is any free one
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

pub(crate) fn run(global: &Global, args: Args) -> Outcome {
    Server::bind(global.long_running_host()?, args.port)?.run(|server| {
        if global.json {
            output::print(format_args!("{}\n", json!({ "url": server.link(), "port": server.port() })))
        } else {
            output::print(format_args!("{}\n", server.link()))
        }
    })?;
    Ok(ExitCode::SUCCESS)
}
