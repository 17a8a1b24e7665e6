//! Sessions that last as long as the process.

use std::collections::BTreeMap;

use foldhash::HashMap;
use parking_lot::RwLock;

use super::{Page, Session, SessionPage, SessionPatch, SessionQuery, SessionStore, StoreError, check_key};

/// Keeps sessions in memory.
#[derive(Debug, Default)]
pub struct MemoryStore(RwLock<State>);

#[derive(Debug, Default)]
struct State {
    entries: HashMap<String, Entry>,
    /// For each agent, and under `None` for all of them, the keys by the revision of their last change.
    recent: HashMap<Option<String>, BTreeMap<u64, String>>,
    revision: u64,
}

#[derive(Debug)]
struct Entry {
    session: Session,
    revision: u64,
    transcript: Vec<String>,
}

impl MemoryStore {
    /// An empty store.
    pub fn new() -> MemoryStore {
        MemoryStore::default()
    }

    fn write(&self, key: &str, patch: &SessionPatch, messages: &[String]) -> Result<Session, StoreError> {
        check_key(key)?;
        let state = &mut *self.0.write();
        let (stored, mut transcript) = match state.entries.remove(key) {
            Some(old) => {
                for agent in [None, Some(old.session.agent())] {
                    state.recent.entry(agent).or_default().remove(&old.revision);
                }
                (Some(old.session), old.transcript)
            }
            None => (None, Vec::new()),
        };
        let session = patch.apply(key, stored);
        transcript.extend_from_slice(messages);
        state.revision += 1;
        for agent in [None, Some(session.agent())] {
            state.recent.entry(agent).or_default().insert(state.revision, key.to_owned());
        }
        state.entries.insert(key.to_owned(), Entry { session: session.clone(), revision: state.revision, transcript });
        Ok(session)
    }
}

impl SessionStore for MemoryStore {
    fn name(&self) -> &str {
        "memory"
    }

    fn get(&self, key: &str) -> Result<Option<Session>, StoreError> {
        check_key(key)?;
        Ok(self.0.read().entries.get(key).map(|entry| entry.session.clone()))
    }

    fn patch(&self, key: &str, patch: &SessionPatch) -> Result<Session, StoreError> {
        self.write(key, patch, &[])
    }

    fn list(&self, query: &SessionQuery) -> Result<SessionPage, StoreError> {
        let state = self.0.read();
        let Some(recent) = state.recent.get(&query.agent()) else { return Ok(SessionPage::default()) };
        let needle = query.needle();
        let matches = |key: &&String| needle.as_ref().is_none_or(|needle| key.to_ascii_lowercase().contains(needle));
        let keys = recent.values().rev().filter(matches);
        let total = if needle.is_some() { keys.clone().count() } else { recent.len() };
        let sessions = keys.skip(query.offset).take(query.limit).map(|key| state.entries[key].session.clone());
        Ok(SessionPage { sessions: sessions.collect(), total })
    }

    fn append(&self, key: &str, messages: &[String]) -> Result<(), StoreError> {
        self.write(key, &SessionPatch::default(), messages).map(drop)
    }

    fn history(&self, key: &str, page: Page) -> Result<Vec<String>, StoreError> {
        check_key(key)?;
        let state = self.0.read();
        let transcript = state.entries.get(key).map_or(&[][..], |entry| &entry.transcript);
        let end = transcript.len().saturating_sub(page.offset);
        Ok(transcript[end.saturating_sub(page.limit)..end].to_vec())
    }
}
