//! Hearing of other gateways' changes, across lost connections.

use std::{
    convert::Infallible,
    sync::{Arc, mpsc},
    time::Duration,
};

use tokio::time::{interval, sleep, timeout};
use tokio_postgres::{Client, types::Type};

use super::{
    fault::Fault,
    pool::{DEADLINE, Pool},
};

const RECONNECT_DELAY: Duration = Duration::from_millis(500);

/// A connection that died without a word is found out by using it.
const PING_INTERVAL: Duration = Duration::from_secs(10);

pub(super) struct Watcher {
    pub(super) pool: Arc<Pool>,
    /// The store whose own writes are passed over.
    pub(super) writer: Arc<str>,
    pub(super) keys: mpsc::Sender<String>,
    /// The last revision of which the listener is known to have heard.
    pub(super) heard: Option<i64>,
    /// Dropped once the first attempt to listen has succeeded or failed.
    pub(super) starting: Option<mpsc::Sender<Infallible>>,
}

impl Watcher {
    pub(super) async fn run(mut self) {
        let mut is_reported = false;
        loop {
            match self.listen().await {
                Ok(()) => is_reported = false,
                Err(_) if is_reported => {}
                Err(fault) => {
                    log::warn!("cannot hear of other gateways' changes for now: {fault}");
                    is_reported = true;
                }
            }
            self.starting = None;
            sleep(RECONNECT_DELAY).await;
        }
    }

    /// Forwards changes until the connection closes.
    async fn listen(&mut self) -> Result<(), Fault> {
        let (connection, mut notifications) = timeout(DEADLINE, self.pool.server.connect()).await??;
        timeout(DEADLINE, self.catch_up(&connection)).await??;
        self.starting = None;
        let mut pings = interval(PING_INTERVAL);
        pings.reset();
        loop {
            tokio::select! {
                notification = notifications.recv() => {
                    let Some(notification) = notification else { return Ok(()) };
                    let change = notification.payload().split_once(' ');
                    if let Some((_, key)) = change.filter(|(writer, _)| **writer != *self.writer) {
                        _ = self.keys.send(key.to_owned());
                    }
                }
                _ = pings.tick() => {
                    self.heard = Some(timeout(DEADLINE, last_revision(&connection)).await??);
                }
            }
        }
    }

    /// Starts listening, then reports what changed while nobody was. A key may so be reported twice.
    async fn catch_up(&mut self, client: &Client) -> Result<(), Fault> {
        client.batch_execute("LISTEN thinkdial_sessions").await?;
        let last = last_revision(client).await?;
        let missed = "SELECT key FROM thinkdial_sessions WHERE revision > $1 AND writer <> $2 ORDER BY revision";
        for row in client.query_typed(missed, &[(&self.heard, Type::INT8), (&&*self.writer, Type::TEXT)]).await? {
            _ = self.keys.send(row.try_get(0)?);
        }
        self.heard = Some(last);
        Ok(())
    }
}

async fn last_revision(client: &Client) -> Result<i64, Fault> {
    Ok(client.query_typed_one("SELECT coalesce(max(revision), 0) FROM thinkdial_sessions", &[]).await?.try_get(0)?)
}
