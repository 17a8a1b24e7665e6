//! One attempt at a call through a command-line backend.

use std::{process::Stdio, time::Duration};

use thinkdial::{Launch, config::CliBackend};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::Command,
    time::timeout,
};

use crate::{
    failure::{Failure, Secrets, within},
    transport::{Emit, Fault, StreamReader},
};

/// How much of its standard error is kept to explain a failure.
const ERROR_BYTES: u64 = 64 << 10;
/// How long it gets to exit after its last word.
const LINGER: Duration = Duration::from_secs(2);

/// The command for a shaped launch, and the values in its environment that may be keys.
pub(crate) fn command(configured: &CliBackend, usual: &str, launch: &Launch) -> thinkdial::Result<(Command, Secrets)> {
    let mut command = Command::new(configured.command.as_deref().unwrap_or(usual));
    command.args(&launch.args);
    let mut secrets = Secrets::default();
    for (name, value) in std::env::vars_os() {
        if ["_KEY", "_TOKEN"].iter().any(|ending| name.as_encoded_bytes().ends_with(ending.as_bytes())) {
            secrets.add(&value.to_string_lossy());
        }
    }
    for (name, value) in &configured.env {
        let value = value.reveal()?;
        secrets.add(&value);
        command.env(name, value);
    }
    for (name, value) in &launch.env {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    Ok((command, secrets))
}

/// Starts `command`, gives it `input`, and reads its output as a model's stream. Dropping the future kills it.
pub(crate) async fn stream(
    mut command: Command,
    input: Vec<u8>,
    mut reader: StreamReader,
    patience: Duration,
    secrets: &Secrets,
    emit: Emit<'_>,
) -> Result<(), Failure> {
    let program = command.as_std().get_program().display().to_string();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let mut child = command.spawn().map_err(|error| {
        Failure::broken(format_args!(
            "cannot start {program} ({error}); install it, or set `command` under `cliBackends`"
        ))
    })?;
    let (Some(mut stdin), Some(mut stdout), Some(stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        unreachable!("all three are piped");
    };
    // All three pipes are served at once, since a full one blocks the child. If it will not read, its exit says why.
    tokio::spawn(async move { stdin.write_all(&input).await });
    let complaints = tokio::spawn(beginning(stderr));

    let mut buffer = vec![0; 64 << 10];
    while !reader.is_done() {
        match within(patience, stdout.read(&mut buffer)).await?.map_err(Failure::broken)? {
            0 => break,
            count => reader.push(&buffer[..count], emit).map_err(|fault| secrets.failure(fault))?,
        }
    }
    match reader.finish(emit) {
        Ok(()) => {
            tokio::spawn(async move { timeout(LINGER, child.wait()).await });
            Ok(())
        }
        Err(Fault::EndedEarly) => match timeout(LINGER, async { (child.wait().await, complaints.await) }).await {
            Ok((Ok(status), Ok(said))) if !status.success() => {
                let said = if said.trim().is_empty() { "run it by hand to see why" } else { &secrets.quote(&said) };
                Err(Failure::broken(format_args!("{program} ended with {status}; {said}")))
            }
            _ => Err(secrets.failure(Fault::EndedEarly)),
        },
        Err(fault) => Err(secrets.failure(fault)),
    }
}

/// Reads a pipe to its end, and returns how it began.
async fn beginning(mut pipe: impl AsyncRead + Unpin) -> String {
    let mut kept = Vec::new();
    (&mut pipe).take(ERROR_BYTES).read_to_end(&mut kept).await.ok();
    tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await.ok();
    String::from_utf8_lossy(&kept).into_owned()
}
