//! Keeps the runs of one session in the order in which they were asked for.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use parking_lot::Mutex;
use tokio::sync::Notify;

type Lines = HashMap<String, VecDeque<Arc<Notify>>>;

/// A line for each session that has a run under way.
#[derive(Clone, Default)]
pub(crate) struct Queues(Arc<Mutex<Lines>>);

/// A place in a session's line. Dropping it gives the place up.
pub(crate) struct Ticket {
    queues: Queues,
    key: String,
    called: Arc<Notify>,
}

impl Queues {
    pub(crate) fn join(&self, key: &str) -> Ticket {
        let called = Arc::new(Notify::new());
        let mut lines = self.0.lock();
        let line = lines.entry(key.to_owned()).or_default();
        if line.is_empty() {
            called.notify_one();
        }
        line.push_back(called.clone());
        Ticket { queues: self.clone(), key: key.to_owned(), called }
    }
}

impl Ticket {
    /// Waits until every earlier ticket is gone.
    pub(crate) async fn reach_front(&self) {
        self.called.notified().await;
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut lines = self.queues.0.lock();
        let Some(line) = lines.get_mut(&self.key) else { return };
        if let Some(place) = line.iter().position(|waiting| Arc::ptr_eq(waiting, &self.called)) {
            line.remove(place);
        }
        match line.front() {
            Some(next) => next.notify_one(),
            None => drop(lines.remove(&self.key)),
        }
    }
}
