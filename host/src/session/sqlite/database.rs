//! The store's file: making it, making sure that it is ours, and lending out connections to it.

use std::{
    fs::{self, Metadata},
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::OnceLock,
    thread,
    time::Duration,
};

use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags, TransactionBehavior::Immediate};

use super::fault::Fault;
use crate::session::StoreError;

/// "Tdia", in the file's header.
const APPLICATION_ID: i32 = 0x5464_6961;
const SCHEMA_VERSION: i32 = 1;
const IDLE_CONNECTIONS: usize = 8;

#[derive(Debug)]
pub(super) struct Database {
    path: PathBuf,
    /// The file that was first opened under that path.
    identity: OnceLock<u64>,
    idle: Mutex<Vec<Connection>>,
    /// This process's writers queue here, instead of polling the file's lock.
    writing: Mutex<()>,
}

impl Database {
    pub(super) fn new(path: PathBuf) -> Database {
        // An absolute path outlasts a change of folder, and SQLite cannot take it for a URI.
        let path = std::path::absolute(&path).unwrap_or(path);
        Database { path, identity: OnceLock::new(), idle: Mutex::default(), writing: Mutex::default() }
    }

    /// Runs `query`, or gives the empty answer if nothing was ever stored. It never waits for a writer.
    pub(super) fn read<T: Default>(
        &self,
        query: impl FnOnce(&Connection) -> Result<T, Fault>,
    ) -> Result<T, StoreError> {
        let read = || {
            let idle = self.idle.lock().pop();
            let Some(connection) = idle.map_or_else(|| self.open_existing(), |idle| Ok(Some(idle)))? else {
                return Ok(T::default());
            };
            query(&connection).inspect(|_| self.keep(connection))
        };
        read().map_err(|fault| self.error(fault))
    }

    /// Runs `change` as one transaction that excludes other writers, and returns once it is on the disk.
    pub(super) fn write<T>(&self, change: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T, StoreError> {
        let _turn = self.writing.lock();
        let write = || {
            if self.inspect()?.is_none() {
                create_private(&self.path)?;
            }
            let idle = self.idle.lock().pop();
            let mut connection = idle.map_or_else(|| self.open_for_writing(), Ok)?;
            let transaction = connection.transaction_with_behavior(Immediate)?;
            // Asked on every write, because a newer program may have upgraded the file meanwhile.
            if !has_schema(&transaction)? {
                transaction.execute_batch(include_str!("schema.sql"))?;
                transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
                transaction.pragma_update(None, "user_version", SCHEMA_VERSION)?;
            }
            let result = change(&transaction)?;
            transaction.commit()?;
            self.keep(connection);
            Ok(result)
        };
        write().map_err(|fault| self.error(fault))
    }

    /// Looks for what SQLite would let pass. `None` means that there is no file yet.
    fn inspect(&self) -> Result<Option<Metadata>, Fault> {
        let file = match fs::metadata(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return if self.identity.get().is_some() { Err(Fault::Replaced) } else { Ok(None) };
            }
            file => file?,
        };
        // No database is this short, but SQLite takes one byte for none, and does not look again once it is open.
        if !file.is_file() || (1..512).contains(&file.len()) {
            Err(Fault::Damaged)
        } else if file.permissions().readonly() {
            Err(Fault::ReadOnly)
        } else if self.identity.get().is_some_and(|opened| *opened != identity(&file)) {
            Err(Fault::Replaced)
        } else {
            Ok(Some(file))
        }
    }

    /// Opens the file, and says whether it has our tables. Nothing is written to one that is not ours.
    fn open(&self, file: &Metadata) -> Result<(Connection, bool), Fault> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = Connection::open_with_flags(&self.path, flags)?;
        connection.busy_handler(Some(wait_for_lock))?;
        let is_ready = has_schema(&connection)?;
        connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
        // Up to 16 MiB, which holds the inner pages of a million sessions, so that a lookup reads one page from the file.
        connection.pragma_update(None, "cache_size", -16 << 10)?;
        self.identity.get_or_init(|| identity(file));
        Ok((connection, is_ready))
    }

    fn open_existing(&self) -> Result<Option<Connection>, Fault> {
        let opened = self.inspect()?.map(|file| self.open(&file)).transpose()?;
        Ok(opened.and_then(|(connection, is_ready)| is_ready.then_some(connection)))
    }

    fn open_for_writing(&self) -> Result<Connection, Fault> {
        let (connection, _) = self.open(&self.inspect()?.ok_or(Fault::Replaced)?)?;
        // When two processes make this switch at once, SQLite fails one without calling its busy handler.
        let mut attempts = 0;
        loop {
            match connection.pragma_update(None, "journal_mode", "WAL").map_err(Fault::from) {
                Err(Fault::Locked) if attempts < 100 && wait_for_lock(attempts) => attempts += 1,
                switched => return switched.map(|()| connection),
            }
        }
    }

    fn keep(&self, connection: Connection) {
        let mut idle = self.idle.lock();
        if idle.len() < IDLE_CONNECTIONS {
            idle.push(connection);
        }
    }

    fn error(&self, fault: Fault) -> StoreError {
        StoreError::Failed { store: self.path.display().to_string(), problem: fault.to_string() }
    }
}

/// Whether the database has our tables, as against none at all.
fn has_schema(connection: &Connection) -> Result<bool, Fault> {
    let sql = "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema)
               FROM pragma_application_id, pragma_user_version";
    match connection.prepare_cached(sql)?.query_row([], |row| row.try_into())? {
        (APPLICATION_ID, SCHEMA_VERSION, true) => Ok(true),
        (APPLICATION_ID, version, _) if version > SCHEMA_VERSION => Err(Fault::Newer(version)),
        (APPLICATION_ID, ..) => Err(Fault::Damaged),
        (0, 0, false) => Ok(false),
        _ => Err(Fault::Foreign),
    }
}

/// Polls for about ten seconds. SQLite's own handler backs off so far that a busy writer starves the others.
fn wait_for_lock(attempts: i32) -> bool {
    thread::sleep(Duration::from_millis(1));
    attempts < 10_000
}

/// Makes an empty file that only its owner can read. SQLite gives its side files the same permissions.
fn create_private(path: &Path) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // It is closed before it gets its name: closing a file drops every lock that the process holds on it.
    match tempfile::NamedTempFile::new_in(folder)?.into_temp_path().persist_noclobber(path) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}

#[cfg(unix)]
fn identity(file: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(file)
}

/// Windows does not let an open database be replaced.
#[cfg(not(unix))]
fn identity(_: &Metadata) -> u64 {
    0
}
