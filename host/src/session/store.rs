//! What every session store offers.

use super::{Session, SessionPatch};
use crate::limits::TooLarge;

/// Keeps sessions and their transcripts.
///
/// An implementation refuses keys with [`check_key`](super::check_key), and writes what
/// [`SessionPatch::apply`] returns while it holds the session's lock.
pub trait SessionStore: Send + Sync {
    /// The kind of store, safe to show to any client: never a path or an address.
    fn name(&self) -> &str;

    /// The session under `key`, if anything was ever stored there.
    fn get(&self, key: &str) -> Result<Option<Session>, StoreError>;

    /// Changes a session, creating it if need be. `Ok` means that the change is durable.
    ///
    /// Fields that the patch keeps are left as the last writer set them, in whichever process.
    fn patch(&self, key: &str, patch: &SessionPatch) -> Result<Session, StoreError>;

    /// A page of sessions, the most recently changed first.
    fn list(&self, query: &SessionQuery) -> Result<SessionPage, StoreError>;

    /// Adds all of `messages` to a transcript or none, byte for byte. This creates or touches the session.
    fn append(&self, key: &str, messages: &[String]) -> Result<(), StoreError>;

    /// A page of a transcript, counted from its newest entry and returned oldest first.
    fn history(&self, key: &str, page: Page) -> Result<Vec<String>, StoreError>;

    /// Calls `listener`, on another thread, for each session that another process changes from now on.
    fn watch(&self, listener: Listener) {
        drop(listener);
    }
}

/// Is told the key of a changed session. It may call the store.
pub type Listener = Box<dyn Fn(&str) + Send + Sync>;

/// A part of a transcript. The default is all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Page {
    /// The most entries to return.
    pub limit: usize,
    /// How many of the newest entries to skip.
    pub offset: usize,
}

impl Page {
    /// The whole transcript.
    pub const ALL: Page = Page { limit: usize::MAX, offset: 0 };
}

impl Default for Page {
    fn default() -> Page {
        Page::ALL
    }
}

/// Which sessions to list. The default is the newest hundred.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionQuery {
    /// The most sessions to return.
    pub limit: usize,
    /// How many of the newest to skip.
    pub offset: usize,
    /// Only this agent's sessions.
    pub agent_id: Option<String>,
    /// Only sessions whose key holds this text, ignoring ASCII case.
    pub search: Option<String>,
}

impl Default for SessionQuery {
    fn default() -> SessionQuery {
        SessionQuery { limit: 100, offset: 0, agent_id: None, search: None }
    }
}

impl SessionQuery {
    /// The agent to match, spelt as [`Session::agent`] spells it.
    pub fn agent(&self) -> Option<String> {
        self.agent_id.as_deref().map(|id| id.trim().to_lowercase())
    }

    /// The text to look for in lower-cased keys, unless there is none.
    pub fn needle(&self) -> Option<String> {
        self.search.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_ascii_lowercase)
    }
}

/// The answer to a [`SessionQuery`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SessionPage {
    /// The sessions on this page.
    pub sessions: Vec<Session>,
    /// How many sessions match, on all pages.
    pub total: usize,
}

/// Why a store could not answer. A write that fails is never confirmed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// The key is empty or holds a NUL.
    #[error("a session key cannot be empty or hold a NUL character; use another")]
    BadKey,
    /// The key is too long.
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    /// The store itself failed.
    #[error("session store {store}: {problem}")]
    Failed {
        /// Its file, or its address without the password.
        store: String,
        /// The cause and the next step.
        problem: String,
    },
}
