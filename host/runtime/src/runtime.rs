//! The runtime: a host, with the connections and the order that its runs share.

use std::{fmt, sync::Arc};

use thinkdial::{Host, ModelRef, Result};
use tokio_util::sync::CancellationToken;

use crate::{
    Ending, Event, Outcome, Request,
    backend::Backend,
    http::Clients,
    queue::Queues,
    turn::{Origin, Places},
};

/// Runs turns against real models. Clones share everything. Its futures need a Tokio runtime.
#[derive(Clone)]
pub struct Runtime(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    host: Host,
    pub(crate) clients: Clients,
    preparing: Queues,
    pub(crate) conversing: Queues,
}

impl Runtime {
    /// A runtime on this host. It opens no connection until a run needs one.
    pub fn new(host: Host) -> Runtime {
        let (clients, preparing, conversing) = Default::default();
        Runtime(Arc::new(Shared { host, clients, preparing, conversing }))
    }

    /// Its host.
    pub fn host(&self) -> &Host {
        &self.0.host
    }

    /// Answers one message: its directives, the model calls and tools that it needs, and the transcript.
    ///
    /// The runs of one session take place in the order of these calls, however their futures are then spawned. A message
    /// that is only directives does not wait for an earlier reply. Cancel a run, and await it, to keep what it has said.
    pub fn run<F>(
        &self,
        request: Request,
        cancel: CancellationToken,
        mut on_event: F,
    ) -> impl Future<Output = Outcome> + Send + use<F>
    where
        F: FnMut(Event) + Send,
    {
        let (runtime, places) = (self.clone(), self.places(&request.session_key));
        async move {
            match runtime.turn(&request, Origin::Person, places, &cancel, &mut on_event).await {
                Ok((outcome, _)) => outcome,
                Err(error) => Ending::Failed(error).into(),
            }
        }
    }

    /// Whether a model could be called, or what has to be set first. It uses no network.
    ///
    /// [`Error::MissingKey`](thinkdial::Error::MissingKey) lists the variables that may hold a key.
    pub fn readiness(&self, model: &ModelRef) -> Result<()> {
        Backend::find(self.host(), model, &self.host().overview(model)?.agent_runtime).map(drop)
    }

    pub(crate) fn places(&self, session_key: &str) -> Places {
        Places { to_prepare: self.0.preparing.join(session_key), to_converse: self.0.conversing.join(session_key) }
    }

    /// Starts work that may wait for a disk, a database or a plugin. It starts at once, not when it is awaited.
    pub(crate) fn blocking<T, W>(&self, work: W) -> impl Future<Output = T> + use<T, W>
    where
        T: Send + 'static,
        W: FnOnce(&Host) -> T + Send + 'static,
    {
        let host = self.host().clone();
        let task = tokio::task::spawn_blocking(move || work(&host));
        async move {
            match task.await.map_err(|error| error.try_into_panic()) {
                Ok(value) => value,
                Err(Ok(panic)) => std::panic::resume_unwind(panic),
                // Tokio is shutting down, and is about to drop this future.
                Err(Err(_)) => std::future::pending().await,
            }
        }
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Runtime").field(self.host()).finish()
    }
}
