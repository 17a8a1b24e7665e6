//! What clients are told without asking.

use serde::Serialize;
use thinkdial::config::Scope;

pub(crate) const CHAT: &str = "chat";
pub(crate) const AGENT: &str = "agent";
pub(crate) const SESSIONS_CHANGED: &str = "sessions.changed";

pub(crate) struct Event {
    pub(crate) name: &'static str,
    /// JSON text, written once however many hear it.
    pub(crate) payload: String,
    pub(crate) audience: Audience,
}

impl Event {
    pub(crate) fn new(name: &'static str, audience: Audience, payload: impl Serialize) -> Event {
        Event { name, audience, payload: serde_json::to_string(&payload).expect("an event has only string keys") }
    }
}

/// Who may hear an event.
#[derive(Clone, Copy)]
pub(crate) enum Audience {
    /// Even a connection with no scope.
    Anyone,
    Readers,
    Admins,
    ReadersButAdmins,
}

impl Audience {
    pub(crate) fn includes(self, scope: Option<Scope>) -> bool {
        match self {
            Audience::Anyone => true,
            Audience::Readers => scope.is_some(),
            Audience::Admins => scope == Some(Scope::Admin),
            Audience::ReadersButAdmins => scope.is_some_and(|scope| scope < Scope::Admin),
        }
    }
}

/// A framing's way to its clients.
pub(crate) trait Outlet: Send + Sync {
    /// Queues an event. It never waits for a client.
    fn publish(&self, event: Event);

    /// How many copies of an event would be sent.
    fn listeners(&self) -> usize;
}
