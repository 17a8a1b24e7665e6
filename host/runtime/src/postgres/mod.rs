//! Sessions in PostgreSQL, for gateways on several machines.

mod fault;
mod pool;
mod queries;
mod server;
mod tls;
mod watch;

use std::{
    fmt,
    sync::{Arc, mpsc},
    thread,
};

use thinkdial::session::{
    Listener, Page, Session, SessionPage, SessionPatch, SessionQuery, SessionStore, StoreError, check_key,
};
use tokio::runtime::{self, Runtime};

use self::{
    fault::Fault,
    pool::Pool,
    server::{Connection, Server},
    watch::Watcher,
};

/// Keeps sessions in PostgreSQL 12 or later, in tables named `thinkdial_*` that it makes on first use.
///
/// It does its networking on a thread of its own, so any thread may call it, an async runtime's included. A call
/// blocks for ten seconds at most. While the database is away every call fails; they work again once it is back.
pub struct PostgresStore {
    pool: Arc<Pool>,
    /// Marks this store's writes, so that its watchers can pass over them.
    writer: Arc<str>,
    /// Taken only when the store is dropped.
    runtime: Option<Runtime>,
}

impl PostgresStore {
    /// A store in the database at a `postgres://` URL. This checks the URL; the first call connects.
    pub fn new(url: &str) -> Result<PostgresStore, StoreError> {
        let failed = |fault: Fault| StoreError::Failed { store: "postgres".into(), problem: fault.to_string() };
        let pool = Arc::new(Pool::new(Server::parse(url.trim()).map_err(failed)?));
        let runtime =
            runtime::Builder::new_multi_thread().worker_threads(1).thread_name("postgres").enable_all().build();
        let runtime = runtime.map_err(|_| failed(Fault::Stopped))?;
        Ok(PostgresStore { pool, writer: uuid::Uuid::new_v4().to_string().into(), runtime: Some(runtime) })
    }

    /// Like [`PostgresStore::new`], but fails now if the database cannot be used.
    pub fn connect(url: &str) -> Result<PostgresStore, StoreError> {
        let store = PostgresStore::new(url)?;
        store.call(|_| async { Ok(()) })?;
        Ok(store)
    }

    fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        if let Some(runtime) = &self.runtime {
            runtime.spawn(task);
        }
    }

    /// Runs `work` on the store's thread, and waits for it.
    fn call<T, F>(&self, work: impl FnOnce(Arc<Connection>) -> F + Send + 'static) -> Result<T, StoreError>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Fault>> + Send,
    {
        let (pool, (sender, result)) = (self.pool.clone(), mpsc::sync_channel(1));
        self.spawn(async move { _ = sender.send(pool.run(work).await) });
        let failed = |fault: Fault| StoreError::Failed { store: self.pool.server.label(), problem: fault.to_string() };
        result.recv().unwrap_or(Err(Fault::Stopped)).map_err(failed)
    }

    fn write(&self, key: &str, patch: SessionPatch, messages: Vec<String>) -> Result<Session, StoreError> {
        let (writer, key) = (self.writer.clone(), checked(key)?);
        self.call(|client| async move { queries::write(&client, &writer, &key, &patch, &messages).await })
    }
}

impl SessionStore for PostgresStore {
    fn name(&self) -> &str {
        "postgres"
    }

    fn get(&self, key: &str) -> Result<Option<Session>, StoreError> {
        let key = checked(key)?;
        self.call(|client| async move { queries::get(&client, &key).await })
    }

    fn patch(&self, key: &str, patch: &SessionPatch) -> Result<Session, StoreError> {
        self.write(key, patch.clone(), Vec::new())
    }

    fn list(&self, query: &SessionQuery) -> Result<SessionPage, StoreError> {
        let query = query.clone();
        self.call(|client| async move { queries::list(&client, &query).await })
    }

    fn append(&self, key: &str, messages: &[String]) -> Result<(), StoreError> {
        self.write(key, SessionPatch::default(), messages.to_vec()).map(drop)
    }

    fn history(&self, key: &str, page: Page) -> Result<Vec<String>, StoreError> {
        let key = checked(key)?;
        self.call(move |client| async move { queries::history(&client, &key, page).await })
    }

    fn watch(&self, listener: Listener) {
        let ((keys, changed), (starting, started)) = (mpsc::channel::<String>(), mpsc::channel());
        // The listener may call the store, so it cannot run on the thread that answers.
        thread::spawn(move || changed.iter().for_each(|key| listener(&key)));
        let (pool, writer) = (self.pool.clone(), self.writer.clone());
        self.spawn(Watcher { pool, writer, keys, heard: None, starting: Some(starting) }.run());
        _ = started.recv();
    }
}

fn checked(key: &str) -> Result<String, StoreError> {
    check_key(key).map(|()| key.to_owned())
}

impl fmt::Debug for PostgresStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PostgresStore").field(&self.pool.server.label()).finish()
    }
}

impl Drop for PostgresStore {
    fn drop(&mut self) {
        // The usual drop waits for the thread, which panics inside another runtime.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
