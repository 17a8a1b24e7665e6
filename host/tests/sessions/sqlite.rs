//! The SQLite store: the common suite, bad files, and real processes.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::Arc,
};

use rusqlite::Connection;
use tempfile::TempDir;
use thinkdial::{
    FastMode, Level,
    session::{Change::Set, Page, SessionPatch, SessionQuery, SessionStore, SqliteStore},
};

use crate::suite::{Open, PATIENCE, changes, think};

fn place() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("sessions.db");
    (folder, path)
}

fn filled_place() -> (TempDir, PathBuf) {
    let (folder, path) = place();
    SqliteStore::new(&path).patch("a", &think(Level::High)).unwrap();
    (folder, path)
}

fn run(test: fn(Open)) {
    let (_folder, path) = place();
    test(&|| Arc::new(SqliteStore::new(&path)));
}

store_tests!(run, shared);

/// Every call on the session `a` fails with the file's name and `cause`, and the file stays as it is.
#[track_caller]
fn assert_refused(path: &Path, cause: &str) {
    let before = fs::read(path).unwrap();
    let store = SqliteStore::new(path);
    let errors = [
        store.get("a").unwrap_err(),
        store.list(&SessionQuery::default()).unwrap_err(),
        store.patch("a", &think(Level::Low)).unwrap_err(),
        store.append("a", &["hi".into()]).unwrap_err(),
    ];
    drop(store);
    for error in errors.map(|error| error.to_string()) {
        assert!(error.starts_with(&format!("session store {}: {cause}", path.display())), "{error}");
    }
    assert!(fs::read(path).unwrap() == before, "the file changed");
}

#[test]
fn reading_makes_nothing_and_the_first_write_makes_the_folder() {
    let (folder, _) = place();
    let path = folder.path().join("new/deep/sessions.db");
    let reader: Arc<dyn SessionStore> = Arc::new(SqliteStore::new(&path));
    let changes = changes(&reader);
    assert_eq!(reader.get("a"), Ok(None));
    assert_eq!(reader.list(&SessionQuery::default()).unwrap().total, 0);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

    let session = SqliteStore::new(&path).patch("a", &think(Level::High)).unwrap();
    assert_eq!(reader.get("a"), Ok(Some(session)));
    assert_eq!(changes.recv_timeout(PATIENCE).unwrap(), "a");
}

#[test]
fn an_empty_file_is_a_new_store() {
    let (_folder, path) = place();
    fs::write(&path, "").unwrap();
    let store = SqliteStore::new(&path);
    assert_eq!(store.get("a"), Ok(None));
    let session = store.patch("a", &think(Level::High)).unwrap();
    assert_eq!(store.get("a"), Ok(Some(session)));
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_the_files() {
    use std::os::unix::fs::PermissionsExt;

    let (folder, path) = place();
    let store = SqliteStore::new(path);
    store.append("a", &["private".into()]).unwrap();
    let modes =
        fs::read_dir(&folder).unwrap().map(|file| file.unwrap().metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes.collect::<Vec<_>>(), [0o600; 3]);
}

#[test]
fn a_damaged_file_is_refused() {
    let (_folder, path) = filled_place();
    let whole = fs::read(&path).unwrap();
    let scrambled = [&whole[..4096], &vec![0xA5; whole.len() - 4096]].concat();
    for content in [b"\n", &b"{ \"sessions\": [] }"[..], &whole[..50], &whole[..whole.len() / 2], &scrambled] {
        fs::write(&path, content).unwrap();
        assert_refused(&path, "the file is damaged");
    }
}

#[test]
fn a_damaged_session_is_not_replaced() {
    let (_folder, path) = filled_place();
    Connection::open(&path).unwrap().execute("UPDATE sessions SET record = '{'", []).unwrap();
    assert_refused(&path, "the file is damaged");
}

#[test]
fn the_database_of_another_program_is_refused() {
    let (_folder, path) = place();
    Connection::open(&path).unwrap().execute("CREATE TABLE sessions (key)", []).unwrap();
    assert_refused(&path, "the file is another program's database");
}

#[test]
fn a_newer_store_is_refused_even_if_it_was_upgraded_while_open() {
    let (_folder, path) = filled_place();
    let store = SqliteStore::new(&path);
    store.patch("a", &think(Level::Low)).unwrap();
    Connection::open(&path).unwrap().pragma_update(None, "user_version", 2).unwrap();
    assert!(store.patch("a", &think(Level::Max)).unwrap_err().to_string().ends_with("upgrade thinkdial"));
    drop(store);
    assert_refused(&path, "a newer thinkdial wrote it (schema version 2)");
}

#[test]
fn a_read_only_store_is_refused_until_it_is_writable_again() {
    let (_folder, path) = filled_place();
    let writable = fs::metadata(&path).unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    fs::set_permissions(&path, read_only).unwrap();
    assert_refused(&path, "it is read-only");

    fs::set_permissions(&path, writable).unwrap();
    assert_eq!(SqliteStore::new(&path).patch("a", &SessionPatch::default()).unwrap().thinking_level, Some(Level::High));
}

#[cfg(unix)]
#[test]
fn nothing_is_confirmed_into_a_file_that_was_deleted_or_replaced() {
    let (_folder, path) = place();
    let store = SqliteStore::new(&path);
    store.patch("a", &think(Level::Low)).unwrap();
    fs::remove_file(&path).unwrap();
    assert!(store.patch("a", &think(Level::Max)).unwrap_err().to_string().contains("deleted or replaced"));
    fs::write(&path, "").unwrap();
    assert!(store.patch("a", &think(Level::Max)).unwrap_err().to_string().contains("deleted or replaced"));
}

const WRITER_FILE: &str = "THINKDIAL_TEST_WRITER_FILE";
const WRITER_NAME: &str = "THINKDIAL_TEST_WRITER_NAME";

/// Runs the test below in a second process, where it only writes.
fn start_writer(path: &Path, name: &str) -> Child {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", "sqlite::what_two_processes_confirmed_survives_their_being_killed", "--nocapture"]);
    command.env(WRITER_FILE, path).env(WRITER_NAME, name).stdout(Stdio::piped()).spawn().unwrap()
}

fn write_until_killed(path: &Path, name: &str) {
    let store = SqliteStore::new(path);
    let fast = SessionPatch { fast_mode: Set(FastMode::On), ..Default::default() };
    let patch = if name == "think" { think(Level::High) } else { fast };
    for key in (0..u32::MAX).map(|key| key.to_string()) {
        store.append(&key, &[name.into(), name.into()]).unwrap();
        store.patch(&key, &patch).unwrap();
        println!("\nconfirmed {key}");
    }
}

/// Kills a writer after `count` confirmations, and returns all that it gave.
fn kill_after(count: usize, mut writer: Child) -> Vec<String> {
    let lines = BufReader::new(writer.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut confirmed = lines.filter_map(|line| line.strip_prefix("confirmed ").map(str::to_owned));
    let mut keys: Vec<_> = confirmed.by_ref().take(count).collect();
    writer.kill().unwrap();
    writer.wait().unwrap();
    assert_eq!(keys.len(), count, "the writer failed");
    keys.extend(confirmed);
    keys
}

#[test]
fn what_two_processes_confirmed_survives_their_being_killed() {
    if let (Some(path), Ok(name)) = (env::var_os(WRITER_FILE), env::var(WRITER_NAME)) {
        return write_until_killed(path.as_ref(), &name);
    }
    for count in [0, 1, 2, 5, 13, 34, 150] {
        let (_folder, path) = place();
        let writers = ["think", "fast"].map(|name| start_writer(&path, name));
        let [thinking, fast] = writers.map(|writer| kill_after(count, writer));

        let store = SqliteStore::new(&path);
        let session = |key: &String| store.get(key).unwrap().unwrap();
        assert!(thinking.iter().all(|key| session(key).thinking_level == Some(Level::High)));
        assert!(fast.iter().all(|key| session(key).fast_mode == Some(FastMode::On)));
        let page = store.list(&SessionQuery { limit: usize::MAX, ..Default::default() }).unwrap();
        assert_eq!(page.total, page.sessions.len());
        for session in page.sessions {
            assert!(matches!(store.history(&session.key, Page::ALL).unwrap().len(), 2 | 4), "half a batch was kept");
        }
        store.patch("later", &think(Level::Low)).unwrap();
    }
}
