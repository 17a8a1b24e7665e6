//! The async runtime, which only the commands that use the network start.

use std::io;

/// Runs a future to its end. A lookup or a tool that is still stuck by then does not hold up the exit.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> io::Result<T> {
    let tokio = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let output = tokio.block_on(future);
    tokio.shutdown_background();
    Ok(output)
}
