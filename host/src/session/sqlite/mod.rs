//! Sessions in a SQLite file.

mod database;
mod fault;

use std::{
    path::PathBuf,
    sync::{Arc, Weak},
    thread,
    time::Duration,
};

use rusqlite::{Connection, Row, params};

use self::{database::Database, fault::Fault};
use super::{Listener, Page, Session, SessionPage, SessionPatch, SessionQuery, SessionStore, StoreError, check_key};

/// How often a watcher looks for other processes' changes.
const WATCH_INTERVAL: Duration = Duration::from_millis(200);

/// Keeps sessions in a SQLite file, which the processes of one machine can share.
///
/// A file that is damaged, read-only, another program's or a newer version's is an error, and is left as it is.
#[derive(Debug)]
pub struct SqliteStore {
    database: Arc<Database>,
    /// Marks this store's writes, so that its watchers can pass over them.
    writer: i64,
}

impl SqliteStore {
    /// A store in the file at `path`. The first write makes the file and its folder; reading makes nothing.
    pub fn new(path: impl Into<PathBuf>) -> SqliteStore {
        SqliteStore { database: Arc::new(Database::new(path.into())), writer: uuid::Uuid::new_v4().as_u128() as i64 }
    }

    fn write(&self, key: &str, patch: &SessionPatch, messages: &[String]) -> Result<Session, StoreError> {
        check_key(key)?;
        self.database.write(|connection| {
            let session = patch.apply(key, find(connection, key)?);
            let save = "INSERT INTO sessions VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                agent = excluded.agent, revision = excluded.revision, writer = excluded.writer, record = excluded.record";
            let revision = last_revision(connection)? + 1;
            connection.prepare_cached(save)?.execute((key, session.agent(), revision, self.writer, session.encode()))?;
            let add = "INSERT INTO transcripts
                VALUES (?1, (SELECT coalesce(max(position), 0) + 1 FROM transcripts WHERE key = ?1), ?2)";
            for message in messages {
                connection.prepare_cached(add)?.execute((key, message))?;
            }
            Ok(session)
        })
    }
}

impl SessionStore for SqliteStore {
    fn name(&self) -> &str {
        "sqlite"
    }

    fn get(&self, key: &str) -> Result<Option<Session>, StoreError> {
        check_key(key)?;
        self.database.read(|connection| find(connection, key))
    }

    fn patch(&self, key: &str, patch: &SessionPatch) -> Result<Session, StoreError> {
        self.write(key, patch, &[])
    }

    fn list(&self, query: &SessionQuery) -> Result<SessionPage, StoreError> {
        let (agent, needle) = (query.agent(), query.needle());
        // Each case is a statement of its own, so that each is planned with its own index.
        let of_agent = if agent.is_some() { "agent = ?1" } else { "?1 IS NULL" };
        let (counted, matching) = match needle {
            Some(_) => ("count(*) FROM sessions", "instr(lower(key), ?2)"),
            None => ("coalesce(sum(sessions), 0) FROM counts", "?2 IS NULL"),
        };
        let count = format!("SELECT {counted} WHERE {of_agent} AND {matching}");
        let page = format!(
            "SELECT record FROM sessions WHERE {of_agent} AND {matching} ORDER BY revision DESC LIMIT ?3 OFFSET ?4"
        );
        self.database.read(|connection| {
            let snapshot = connection.unchecked_transaction()?;
            let total: i64 = snapshot.prepare_cached(&count)?.query_row((&agent, &needle), |row| row.get(0))?;
            let sessions = snapshot
                .prepare_cached(&page)?
                .query_and_then(params![agent, needle, integer(query.limit), integer(query.offset)], decode)?
                .collect::<Result<_, _>>()?;
            Ok(SessionPage { sessions, total: total as usize })
        })
    }

    fn append(&self, key: &str, messages: &[String]) -> Result<(), StoreError> {
        self.write(key, &SessionPatch::default(), messages).map(drop)
    }

    fn history(&self, key: &str, page: Page) -> Result<Vec<String>, StoreError> {
        check_key(key)?;
        let sql = "SELECT message FROM transcripts WHERE key = ? ORDER BY position DESC LIMIT ? OFFSET ?";
        self.database.read(|connection| {
            let mut messages: Vec<String> = connection
                .prepare_cached(sql)?
                .query_map((key, integer(page.limit), integer(page.offset)), |row| row.get(0))?
                .collect::<Result<_, _>>()?;
            messages.reverse();
            Ok(messages)
        })
    }

    fn watch(&self, listener: Listener) {
        let (database, writer) = (Arc::downgrade(&self.database), self.writer);
        let seen = self.database.read(last_revision).unwrap_or_default();
        thread::spawn(move || poll(&database, writer, seen, &listener));
    }
}

/// Reports what others write after the revision `seen`, until the store is dropped.
fn poll(database: &Weak<Database>, writer: i64, mut seen: i64, listener: &Listener) {
    let sql = "SELECT revision, writer, key FROM sessions WHERE revision > ? ORDER BY revision";
    loop {
        thread::sleep(WATCH_INTERVAL);
        let Some(database) = database.upgrade() else { return };
        let changes: Result<Vec<(i64, i64, String)>, _> = database.read(|connection| {
            connection.prepare_cached(sql)?.query_and_then([seen], |row| Ok(row.try_into()?))?.collect()
        });
        // A failing store tells its callers; the next round picks up from the same revision.
        for (revision, author, key) in changes.unwrap_or_default() {
            seen = revision;
            if author != writer {
                listener(&key);
            }
        }
    }
}

fn find(connection: &Connection, key: &str) -> Result<Option<Session>, Fault> {
    connection
        .prepare_cached("SELECT record FROM sessions WHERE key = ?")?
        .query_and_then([key], decode)?
        .next()
        .transpose()
}

fn last_revision(connection: &Connection) -> Result<i64, Fault> {
    Ok(connection.prepare_cached("SELECT coalesce(max(revision), 0) FROM sessions")?.query_row([], |row| row.get(0))?)
}

fn decode(row: &Row) -> Result<Session, Fault> {
    Ok(Session::decode(row.get_ref(0)?.as_str().map_err(|_| Fault::Damaged)?)?)
}

fn integer(count: usize) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}
