//! Which runs are under way, and which ids have been used.

use std::{
    collections::{HashMap, VecDeque},
    hash::{BuildHasher, RandomState},
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;
use serde::Serialize;
use thinkdial_runtime::{CancellationToken, Ending};
use tokio::sync::watch;

use crate::methods::Fault;

/// The most runs under way or waiting their turn.
const MOST_ACTIVE: usize = 1000;
/// How many ended runs are remembered.
const MOST_REMEMBERED: usize = 100_000;

/// What `chat.send` says of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Started,
    InFlight,
    Ok,
    Aborted,
    Error,
}

impl Status {
    pub(super) fn of(ending: &Ending) -> Status {
        match ending {
            Ending::Answered | Ending::Replied(_) | Ending::Unanswered(_) => Status::Ok,
            Ending::Aborted => Status::Aborted,
            Ending::Refused(_) | Ending::Failed(_) => Status::Error,
        }
    }
}

/// Why a run was stopped.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    Asked,
    Timeout,
    Shutdown,
}

/// Stops one run. The run counts as under way until this is dropped.
pub(super) struct Switch {
    pub(super) cancel: CancellationToken,
    reason: OnceLock<Stop>,
    _under_way: watch::Receiver<()>,
}

impl Switch {
    pub(super) fn stop(&self, reason: Stop) {
        self.reason.get_or_init(|| reason);
        self.cancel.cancel();
    }

    pub(super) fn reason(&self) -> Stop {
        self.reason.get().copied().unwrap_or(Stop::Asked)
    }
}

pub(super) enum Admission {
    New(Arc<Switch>),
    Repeated(Status),
}

#[derive(Default)]
pub(crate) struct Runs {
    book: Mutex<Book>,
    hasher: RandomState,
    /// Each [`Switch`] holds a receiver.
    under_way: watch::Sender<()>,
}

#[derive(Default)]
struct Book {
    /// Each session's runs, oldest first.
    active: HashMap<String, Vec<(String, Arc<Switch>)>>,
    /// The session and status of each id. Ids and keys are kept as keyed hashes, whose size no client chooses.
    known: HashMap<u64, (u64, Status)>,
    /// The order in which ids are forgotten.
    ended: VecDeque<u64>,
    is_closed: bool,
}

impl Runs {
    pub(super) fn admit(&self, run_id: &str, key: &str) -> Result<Admission, Fault> {
        let (id, session, mut book) = (self.hasher.hash_one(run_id), self.hasher.hash_one(key), self.book.lock());
        match book.known.get(&id) {
            Some(&(earlier, status)) if earlier == session => Ok(Admission::Repeated(status)),
            Some(_) => Err(Fault::Invalid("this idempotencyKey was used in another session; use a new one".into())),
            None if book.is_closed => Err(Fault::unavailable("the gateway is shutting down; send it again")),
            None if self.count() >= MOST_ACTIVE => {
                Err(Fault::unavailable(format!("runs are limited to {MOST_ACTIVE} at once; wait for one to end")))
            }
            None => {
                let (cancel, reason) = Default::default();
                let switch = Arc::new(Switch { cancel, reason, _under_way: self.under_way.subscribe() });
                book.known.insert(id, (session, Status::InFlight));
                book.active.entry(key.into()).or_default().push((run_id.into(), switch.clone()));
                Ok(Admission::New(switch))
            }
        }
    }

    pub(super) fn end(&self, run_id: &str, key: &str, status: Status) {
        let (id, book) = (self.hasher.hash_one(run_id), &mut *self.book.lock());
        if let Some(runs) = book.active.get_mut(key) {
            runs.retain(|(other, _)| other != run_id);
            if runs.is_empty() {
                book.active.remove(key);
            }
        }
        book.known.entry(id).and_modify(|(_, known)| *known = status);
        if book.ended.len() == MOST_REMEMBERED
            && let Some(oldest) = book.ended.pop_front()
        {
            book.known.remove(&oldest);
        }
        book.ended.push_back(id);
    }

    /// Stops one of a session's runs, or all of them, and returns their ids.
    pub(crate) fn abort(&self, key: &str, only: Option<&str>) -> Vec<String> {
        let book = self.book.lock();
        let chosen = book.active.get(key).into_iter().flatten().filter(|(id, _)| only.is_none_or(|only| only == id));
        // The newest first, so that stopping one does not let the next begin.
        let stop = |(id, switch): &(String, Arc<Switch>)| {
            switch.stop(Stop::Asked);
            id.clone()
        };
        chosen.rev().map(stop).collect()
    }

    /// Stops every run, and admits no more.
    pub(crate) fn close(&self) {
        let mut book = self.book.lock();
        book.is_closed = true;
        book.active.values().flat_map(|runs| runs.iter().rev()).for_each(|(_, switch)| switch.stop(Stop::Shutdown));
    }

    /// Waits until every run has ended and been told.
    pub(crate) async fn ended(&self) {
        self.under_way.closed().await;
    }

    /// The oldest of a session's runs.
    pub(crate) fn active_in(&self, key: &str) -> Option<String> {
        Some(self.book.lock().active.get(key)?.first()?.0.clone())
    }

    pub(crate) fn count(&self) -> usize {
        self.under_way.receiver_count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_oldest_ids_are_forgotten_and_never_one_under_way() {
        let runs = Runs::default();
        let is_new = |id: &str| matches!(runs.admit(id, "main"), Ok(Admission::New(_)));
        assert!(is_new("slow"));
        for id in (0..=MOST_REMEMBERED).map(|number| number.to_string()) {
            assert!(is_new(&id));
            runs.end(&id, "main", Status::Ok);
        }
        assert_eq!(runs.book.lock().known.len(), MOST_REMEMBERED + 1);
        assert_eq!(["slow", "1", "0"].map(is_new), [false, false, true]);
    }

    #[test]
    fn a_run_past_the_limit_is_refused_and_its_id_stays_unused() {
        let runs = Runs::default();
        (0..MOST_ACTIVE).for_each(|number| drop(runs.admit(&number.to_string(), "main").unwrap()));
        assert!(matches!(runs.admit("late", "main"), Err(Fault::Unavailable(_))));
        runs.end("0", "main", Status::Ok);
        assert!(matches!(runs.admit("late", "main"), Ok(Admission::New(_))));
    }
}
