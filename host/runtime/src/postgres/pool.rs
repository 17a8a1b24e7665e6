//! A few connections, made on demand and kept while they work.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::{Mutex, Semaphore},
    time::timeout,
};

use super::{
    fault::Fault,
    server::{Connection, Server},
};

const CONNECTIONS: usize = 8;

/// How long the database has for one call, connecting included.
pub(super) const DEADLINE: Duration = Duration::from_secs(10);

pub(super) struct Pool {
    pub(super) server: Server,
    permits: Semaphore,
    idle: Mutex<Vec<Arc<Connection>>>,
}

impl Pool {
    pub(super) fn new(server: Server) -> Pool {
        Pool { server, permits: Semaphore::new(CONNECTIONS), idle: Mutex::default() }
    }

    /// Lends `work` a connection. If the work fails, the connection is closed.
    pub(super) async fn run<T, F>(&self, work: impl FnOnce(Arc<Connection>) -> F) -> Result<T, Fault>
    where
        F: Future<Output = Result<T, Fault>>,
    {
        let attempt = async {
            let _permit = self.permits.acquire().await;
            let connection = match self.take_idle().await {
                Some(connection) => connection,
                None => Arc::new(self.server.connect().await?.0),
            };
            let result = work(connection.clone()).await?;
            self.idle.lock().await.push(connection);
            Ok(result)
        };
        let result = timeout(DEADLINE, attempt).await.unwrap_or(Err(Fault::Timeout));
        if result.is_err() {
            // After a failover the others are dead too, and each would cost a caller the deadline to find out.
            self.idle.lock().await.clear();
        }
        result
    }

    async fn take_idle(&self) -> Option<Arc<Connection>> {
        let mut idle = self.idle.lock().await;
        idle.retain(|connection| !connection.is_closed());
        idle.pop()
    }
}
