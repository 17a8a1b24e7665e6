//! What the methods work on, whichever framing calls them.

use std::{
    hash::{BuildHasher, RandomState},
    sync::{Arc, OnceLock},
    time::Duration,
};

use futures_util::future::join_all;
use parking_lot::Mutex;
use serde::Serialize;
use thinkdial::{
    Host, ModelRef,
    config::Scope,
    session::{Session, now},
};
use thinkdial_runtime::Runtime;
use tokio::runtime::Runtime as Executor;

use crate::{
    chat::Runs,
    event::{Audience, Event, Outlet, SESSIONS_CHANGED},
    methods::{Caller, Row},
};

/// How long a picker waits for a model's server to say what levels there are.
const DISCOVERY_WAIT: Duration = Duration::from_secs(2);

pub(crate) struct Service {
    pub(crate) host: Host,
    pub(crate) runs: Runs,
    pub(crate) outlet: Arc<dyn Outlet>,
    runtime: OnceLock<Runtime>,
    /// A row is read and published under its key's lock, so the last one that a client hears is the newest.
    announcing: ([Mutex<()>; 32], RandomState),
}

/// Why `sessions.changed` is sent.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Reason {
    Patch,
    Directive,
    Start,
    End,
    Heartbeat,
    External,
    Reload,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Changed<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    session_key: Option<&'a str>,
    reason: Reason,
    ts: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    session: Option<Row>,
}

impl Service {
    pub(crate) fn new(host: Host, outlet: Arc<dyn Outlet>) -> Arc<Service> {
        let (runs, runtime, announcing) = Default::default();
        Arc::new(Service { host, runs, outlet, runtime, announcing })
    }

    pub(crate) fn runtime(&self) -> &Runtime {
        self.runtime.get_or_init(|| Runtime::new(self.host.clone()))
    }

    /// The session under `key`, or the one that a first change would start from.
    pub(crate) fn session(&self, key: &str) -> thinkdial::Result<Session> {
        Ok(self.host.sessions().get(key)?.unwrap_or_else(|| Session { key: key.into(), ..Session::default() }))
    }

    /// Tells clients how a session is now. This waits for the store.
    pub(crate) fn announce(&self, key: &str, reason: Reason) {
        if self.outlet.listeners() == 0 {
            return;
        }
        let (locks, hasher) = &self.announcing;
        let _in_order = locks[hasher.hash_one(key) as usize % locks.len()].lock();
        let session = self.session(key).ok().map(|session| Row::of(self, Caller::Client(Scope::Read), session));
        let changed = Changed { session_key: Some(key), reason, ts: now(), session };
        self.outlet.publish(Event::new(SESSIONS_CHANGED, Audience::Readers, changed));
    }

    /// The same from async code. It starts at once, and need not be awaited.
    pub(crate) fn spawn_announcement(self: &Arc<Self>, key: &str, reason: Reason) -> tokio::task::JoinHandle<()> {
        let (service, key) = (self.clone(), key.to_owned());
        executor().spawn_blocking(move || service.announce(&key, reason))
    }

    /// Tells clients that any row may have changed.
    pub(crate) fn announce_reload(&self) {
        let changed = Changed { session_key: None, reason: Reason::Reload, ts: now(), session: None };
        self.outlet.publish(Event::new(SESSIONS_CHANGED, Audience::Readers, changed));
    }

    /// Asks these models' servers about them as a run would, so that a picker shows the levels that the run will have.
    ///
    /// It blocks. A server that cannot be asked leaves its model with what the catalog knows.
    pub(crate) fn discover(&self, models: impl IntoIterator<Item = ModelRef>) {
        let unknown = models.into_iter().filter(|model| matches!(self.host.discovery(model), Ok(Some(_))));
        let ask = |model| {
            let runtime = self.runtime().clone();
            executor().spawn(async move { runtime.discover(&model).await })
        };
        let asking: Vec<_> = unknown.map(ask).collect();
        if !asking.is_empty() {
            executor().block_on(async { tokio::time::timeout(DISCOVERY_WAIT, join_all(asking)).await.ok() });
        }
    }
}

/// The threads for whatever uses the network, started on first need.
pub(crate) fn executor() -> &'static Executor {
    static EXECUTOR: OnceLock<Executor> = OnceLock::new();
    EXECUTOR.get_or_init(|| Executor::new().expect("the system can start a thread"))
}
