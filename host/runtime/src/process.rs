//! One attempt at a call through a command-line backend.

use std::{process::Stdio, time::Duration};

use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::Command,
    time::timeout,
};

use crate::{
    failure::{Failure, Secrets},
    transport::{Emit, Fault, StreamReader},
};

/// How much of its standard error is kept to explain a failure.
const ERROR_BYTES: u64 = 64 << 10;
/// How long it gets to exit after its last word.
const LINGER: Duration = Duration::from_secs(2);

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
        let read = timeout(patience, stdout.read(&mut buffer)).await.map_err(|_| Failure::stalled(patience))?;
        match read.map_err(Failure::broken)? {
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
