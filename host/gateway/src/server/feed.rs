//! One queue of events for all connections, so that its memory does not grow with their number.

use std::sync::Arc;

use tokio::sync::{broadcast, watch};

use crate::event::{Event, Outlet};

/// How far a connection may fall behind, in bytes and in events.
pub(super) const MOST_BUFFERED: u64 = 50 << 20;
const MOST_QUEUED: usize = 1 << 15;

pub(super) struct Feed {
    /// Each event with the size of the feed up to its end. An event is freed once every connection has taken it.
    events: broadcast::Sender<(Arc<Event>, u64)>,
    size: watch::Sender<u64>,
}

impl Feed {
    pub(super) fn new() -> Feed {
        Feed { events: broadcast::Sender::new(MOST_QUEUED), size: watch::Sender::new(0) }
    }

    pub(super) fn subscribe(&self) -> Subscription {
        let size = self.size.borrow();
        Subscription { events: self.events.subscribe(), size: self.size.subscribe(), taken: *size }
    }

    /// Waits until no connection is left.
    pub(super) async fn deserted(&self) {
        self.size.closed().await;
    }
}

impl Outlet for Feed {
    fn publish(&self, event: Event) {
        self.size.send_modify(|size| {
            *size += event.payload.len() as u64;
            // With nobody connected, an event is simply dropped.
            self.events.send((Arc::new(event), *size)).ok();
        });
    }

    fn listeners(&self) -> usize {
        self.size.receiver_count()
    }
}

/// One connection's place in the feed.
pub(super) struct Subscription {
    events: broadcast::Receiver<(Arc<Event>, u64)>,
    size: watch::Receiver<u64>,
    taken: u64,
}

impl Subscription {
    /// The next event, or `None` if some have been lost.
    pub(super) async fn next(&mut self) -> Option<Arc<Event>> {
        let event;
        (event, self.taken) = self.events.recv().await.ok()?;
        Some(event)
    }

    pub(super) fn backlog(&self) -> usize {
        self.events.len()
    }

    /// Waits until the connection is too far behind.
    pub(super) async fn overrun(&mut self) {
        self.size.wait_for(|size| size - self.taken > MOST_BUFFERED).await.ok();
    }
}
