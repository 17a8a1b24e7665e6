//! The Postgres store. The tests that need a server run when `THINKDIAL_TEST_POSTGRES` holds the URL of one whose user
//! may create databases.

#[macro_use]
#[path = "../../../tests/sessions/suite.rs"]
mod suite;
mod cluster;
mod tls;

use std::{net::TcpListener, sync::Arc};

use thinkdial::{
    Level,
    session::{Page, SessionQuery, SessionStore},
};
use thinkdial_runtime::PostgresStore;

use self::{
    cluster::{Database, Proxy},
    suite::{Open, PATIENCE, changes, think},
};

fn open(url: impl AsRef<str>) -> Arc<dyn SessionStore> {
    Arc::new(PostgresStore::new(url.as_ref()).unwrap())
}

fn run(test: fn(Open)) {
    let Some(database) = Database::create() else { return };
    test(&|| open(database.url()));
}

store_tests!(run, shared);

#[test]
fn gateways_that_start_together_lose_nothing_whatever_the_servers_defaults() {
    let Some(database) = Database::create() else { return };
    database.execute("ALTER DATABASE {database} SET default_transaction_isolation = 'repeatable read'");
    suite::writers_of_different_fields_lose_nothing(&|| open(database.url()));
}

#[test]
fn a_lost_database_is_an_error_and_its_return_brings_the_missed_changes() {
    let Some(database) = Database::create() else { return };
    let proxy = Proxy::to(&database);
    let (ours, theirs) = (open(&proxy.url), open(database.url()));
    let changes = changes(&ours);
    let confirmed = ours.patch("a", &think(Level::Low)).unwrap();

    proxy.close();
    assert!(ours.patch("a", &think(Level::Max)).is_err());
    assert!(ours.get("a").is_err());
    theirs.patch("missed", &think(Level::High)).unwrap();

    proxy.open();
    assert_eq!(changes.recv_timeout(PATIENCE).unwrap(), "missed");
    assert_eq!(ours.get("a"), Ok(Some(confirmed)));
    theirs.patch("later", &think(Level::High)).unwrap();
    assert_eq!(changes.recv_timeout(PATIENCE).unwrap(), "later");
}

#[test]
fn a_write_that_fails_at_its_commit_is_not_confirmed() {
    let Some(database) = Database::create() else { return };
    let store = open(database.url());
    let confirmed = store.patch("a", &think(Level::Low)).unwrap();
    database.execute(
        "CREATE FUNCTION crash() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(5); RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER crash AFTER UPDATE ON thinkdial_sessions INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION crash()",
    );
    assert!(store.append("a", &["hi".into()]).is_err());
    assert_eq!(store.get("a"), Ok(Some(confirmed)));
    assert_eq!(store.history("a", Page::ALL), Ok(Vec::new()));
}

#[test]
fn a_newer_schema_is_refused_even_if_it_came_while_connected() {
    let Some(database) = Database::create() else { return };
    let store = PostgresStore::connect(database.url().as_str()).unwrap();
    database.execute("UPDATE thinkdial_schema SET version = 2");
    let errors = [store.patch("a", &think(Level::Low)).unwrap_err(), open(database.url()).get("a").unwrap_err()];
    for error in errors {
        assert!(error.to_string().ends_with("a newer thinkdial wrote it (schema version 2); upgrade thinkdial"));
    }
}

#[test]
fn deleting_a_session_by_hand_takes_its_transcript_and_its_count() {
    let Some(database) = Database::create() else { return };
    let store = open(database.url());
    store.append("a", &["hi".into()]).unwrap();
    database.execute("DELETE FROM thinkdial_sessions");
    assert_eq!(store.list(&SessionQuery::default()).unwrap().total, 0);
    assert_eq!(store.history("a", Page::ALL), Ok(Vec::new()));
}

#[test]
fn it_can_be_made_called_and_dropped_inside_an_async_runtime() {
    let Some(database) = Database::create() else { return };
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        let store = open(database.url());
        let session = store.patch("a", &think(Level::High)).unwrap();
        assert_eq!(store.get("a"), Ok(Some(session)));
    });
}

#[test]
fn no_error_shows_the_password() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = listener.local_addr().unwrap();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let cases = [
        (format!("postgres://ann:hunter2@{host}/db"), format!("session store postgres://{host}/db: ")),
        (format!("postgresql://{host}/db?user=ann&password=hunter2"), "check the database and the URL".into()),
        (format!("postgres://ann:a@hunter2@{host}/db"), "write @ as %40".into()),
        (format!("postgres://{host}/db?password=hunter2@{host}"), "write @ as %40".into()),
        (format!("postgres://{host}/db?password=a&hunter2=b"), "unknown parameter".into()),
        (format!("mysql://ann:hunter2@{host}/db"), "write postgres://".into()),
        ("postgres://ann:hunter2".into(), "malformed".into()),
        (format!("postgres://ann:hunter2@{host}/db?sslmode=yes"), "use disable, prefer".into()),
        (format!("postgres://ann:hunter2@{host}/db?sslrootcert=missing.pem"), "set sslrootcert".into()),
    ];
    for (url, expected) in cases {
        let error = PostgresStore::connect(&url).unwrap_err().to_string();
        assert!(error.contains(&expected) && !error.contains("hunter2") && !error.contains('\n'), "{error}");
    }
    assert!(!format!("{:?}", PostgresStore::new(&format!("postgres://ann:hunter2@{host}/db"))).contains("hunter2"));
}
