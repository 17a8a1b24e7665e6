//! Sessions: the choices that outlast a message, and the stores that keep them with their transcripts.
//!
//! ```
//! use thinkdial::{Level, session::{self, Change, MemoryStore, SessionPatch, SessionStore}};
//!
//! let store = MemoryStore::default();
//! let key = session::key("main", "telegram", "123");
//! store.patch(&key, &SessionPatch { thinking_level: Change::Set(Level::High), ..Default::default() })?;
//! assert_eq!(store.get(&key)?.unwrap().thinking_level, Some(Level::High));
//! # Ok::<(), session::StoreError>(())
//! ```

mod memory;
mod record;
#[cfg(feature = "sqlite")]
mod sqlite;
mod store;

use std::time::UNIX_EPOCH;

pub use memory::MemoryStore;
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteStore;
pub use store::{Listener, Page, SessionPage, SessionQuery, SessionStore, StoreError};

use crate::{FastMode, Level, ModelRef, ReasoningVisibility, TraceLevel, Verbosity, config::MAIN_AGENT, limits};

/// What the people in one conversation chose. A field that is `None` is inherited.
///
/// It serializes as the gateway's row, which leaves out `plugin_lines`: not every client may see them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Session {
    /// The name it is stored under.
    pub key: String,
    /// A random id, given when it is first stored.
    pub session_id: String,
    /// When it last changed, in milliseconds since 1970.
    pub updated_at: u64,
    /// Its agent, where the key does not say.
    pub agent_id: Option<String>,
    /// The chosen model.
    pub model: Option<ModelRef>,
    /// The level as chosen, whatever the current model offers.
    pub thinking_level: Option<Level>,
    /// The choice of `/fast`.
    pub fast_mode: Option<FastMode>,
    /// The choice of `/verbose`.
    pub verbose_level: Option<Verbosity>,
    /// The choice of `/trace`.
    pub trace_level: Option<TraceLevel>,
    /// The choice of `/reasoning`.
    pub reasoning_level: Option<ReasoningVisibility>,
    /// The status and trace lines that plugins attached.
    pub plugin_lines: Vec<String>,
}

impl Session {
    /// The id that [`SessionQuery::agent_id`] finds it by: its own agent, else its key's, else `main`.
    pub fn agent(&self) -> String {
        self.agent_id.as_deref().or_else(|| agent_of(&self.key)).unwrap_or(MAIN_AGENT).trim().to_lowercase()
    }
}

/// What a patch does to one field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Change<T> {
    /// Leaves it.
    #[default]
    Keep,
    /// Deletes it, so that it is inherited again.
    Clear,
    /// Stores this value.
    Set(T),
}

impl<T: Clone> Change<T> {
    /// The field after this change.
    pub fn applied_to(&self, field: Option<T>) -> Option<T> {
        match self {
            Change::Keep => field,
            Change::Clear => None,
            Change::Set(value) => Some(value.clone()),
        }
    }
}

/// Changes to the fields of a [`Session`], stored together or not at all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SessionPatch {
    /// Changes [`Session::agent_id`].
    pub agent_id: Change<String>,
    /// Changes [`Session::model`].
    pub model: Change<ModelRef>,
    /// Changes [`Session::thinking_level`].
    pub thinking_level: Change<Level>,
    /// Changes [`Session::fast_mode`].
    pub fast_mode: Change<FastMode>,
    /// Changes [`Session::verbose_level`].
    pub verbose_level: Change<Verbosity>,
    /// Changes [`Session::trace_level`].
    pub trace_level: Change<TraceLevel>,
    /// Changes [`Session::reasoning_level`].
    pub reasoning_level: Change<ReasoningVisibility>,
    /// Replaces [`Session::plugin_lines`].
    pub plugin_lines: Change<Vec<String>>,
}

impl SessionPatch {
    /// The session that a store is to write, given the one it holds under `key`.
    pub fn apply(&self, key: &str, stored: Option<Session>) -> Session {
        let old = stored.unwrap_or_else(|| Session {
            key: key.to_owned(),
            session_id: uuid::Uuid::new_v4().to_string(),
            ..Session::default()
        });

        Session {
            // Always later than before, so that a client can tell the newer of two rows.
            updated_at: now().max(old.updated_at.saturating_add(1)),
            agent_id: self.agent_id.applied_to(old.agent_id),
            model: self.model.applied_to(old.model),
            thinking_level: self.thinking_level.applied_to(old.thinking_level),
            fast_mode: self.fast_mode.applied_to(old.fast_mode),
            verbose_level: self.verbose_level.applied_to(old.verbose_level),
            trace_level: self.trace_level.applied_to(old.trace_level),
            reasoning_level: self.reasoning_level.applied_to(old.reasoning_level),
            plugin_lines: self.plugin_lines.applied_to(Some(old.plugin_lines)).unwrap_or_default(),
            ..old
        }
    }
}

/// The time as sessions, transcripts and events state it: milliseconds since 1970.
pub fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

/// The key of one sender's session: `agent:<agent>:<channel>:direct:<sender>`.
///
/// The agent and channel ignore case. Different senders never share a key.
pub fn key(agent: &str, channel: &str, sender: &str) -> String {
    // The sender comes last, so its colons are not ambiguous.
    let segment = |name: &str| name.trim().to_lowercase().replace('%', "%25").replace(':', "%3a");
    format!("agent:{}:{}:direct:{sender}", segment(agent), segment(channel))
}

/// The agent that a key of the form `agent:<id>:…` names.
pub fn agent_of(key: &str) -> Option<&str> {
    key.strip_prefix("agent:")?.split_once(':').map(|(agent, _)| agent).filter(|agent| !agent.is_empty())
}

/// Refuses a key that no store accepts.
pub fn check_key(key: &str) -> Result<(), StoreError> {
    limits::NAME.check(key.len())?;
    if key.is_empty() || key.contains('\0') { Err(StoreError::BadKey) } else { Ok(()) }
}
