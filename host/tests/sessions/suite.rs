//! What every session store must do. The runtime's Postgres tests include this file too.

use std::{
    sync::{Arc, Barrier, mpsc},
    thread,
    time::Duration,
};

use thinkdial::{
    FastMode, Level, ModelRef, ReasoningVisibility, TraceLevel, Verbosity,
    session::{
        Change::{Clear, Set},
        Page, Session, SessionPage, SessionPatch, SessionQuery, SessionStore, StoreError,
    },
};

/// Opens the same sessions anew, as another process would.
pub(crate) type Open<'a> = &'a (dyn Fn() -> Arc<dyn SessionStore> + Sync);

/// Declares the suite's tests. `$run` calls a test with an [`Open`] for an empty store.
/// `shared` adds the tests for stores that several processes can use.
macro_rules! store_tests {
    ($run:path) => {
        store_tests!(@each $run:
            an_empty_store_answers_with_nothing
            every_field_is_stored_kept_and_cleared
            keys_are_exact_and_stay_text
            a_bad_key_is_refused_by_every_call
            the_list_is_paged_with_the_latest_change_first
            the_list_filters_by_agent_and_by_text
            a_transcript_is_kept_byte_for_byte_and_paged_from_its_end
            writers_of_different_fields_lose_nothing
            batches_appended_at_once_stay_whole
        );
    };
    ($run:path, shared) => {
        store_tests!($run);
        store_tests!(@each $run: a_watcher_hears_of_the_changes_of_others_only);
    };
    (@each $run:path: $($test:ident)+) => {
        $(#[test]
        fn $test() {
            $run(crate::suite::$test);
        })+
    };
}

/// Long enough for a busy machine; only a failing test waits so long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) fn think(level: Level) -> SessionPatch {
    SessionPatch { thinking_level: Set(level), ..Default::default() }
}

/// The keys that `store` reports from now on.
pub(crate) fn changes(store: &Arc<dyn SessionStore>) -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    let watched = Arc::downgrade(store);
    store.watch(Box::new(move |key| {
        // A listener may call the store.
        if watched.upgrade().is_some_and(|store| store.get(key).is_ok_and(|session| session.is_some())) {
            _ = sender.send(key.to_owned());
        }
    }));
    receiver
}

#[track_caller]
fn assert_lists(store: &dyn SessionStore, query: SessionQuery, keys: &[&str], total: usize) {
    let page = store.list(&query).unwrap();
    assert_eq!(page.sessions.iter().map(|session| &session.key).collect::<Vec<_>>(), keys);
    assert_eq!(page.total, total);
}

/// Runs `work` on `count` threads that start together, each with a store of its own.
fn race(open: Open, count: usize, work: impl Fn(&dyn SessionStore, usize) + Sync) {
    let (start, work) = (&Barrier::new(count), &work);
    thread::scope(|scope| {
        for index in 0..count {
            let store = open();
            scope.spawn(move || {
                start.wait();
                work(&*store, index);
            });
        }
    });
}

pub(crate) fn an_empty_store_answers_with_nothing(open: Open) {
    let store = open();
    assert_eq!(store.get("a"), Ok(None));
    assert_eq!(store.history("a", Page::ALL), Ok(Vec::new()));
    assert_eq!(store.list(&SessionQuery::default()), Ok(SessionPage::default()));
}

pub(crate) fn every_field_is_stored_kept_and_cleared(open: Open) {
    let model = ModelRef::new("acme", "lab/Large");
    let everything = SessionPatch {
        agent_id: Set("ops".into()),
        model: Set(model.clone()),
        thinking_level: Set(Level::Off),
        fast_mode: Set(FastMode::Off),
        verbose_level: Set(Verbosity::Full),
        trace_level: Set(TraceLevel::Raw),
        reasoning_level: Set(ReasoningVisibility::Stream),
        plugin_lines: Set(vec!["🔎 a\0b".into()]),
    };
    let first = open().patch("a", &everything).unwrap();
    let blank = Session { key: "a".into(), session_id: first.session_id.clone(), ..Default::default() };
    let expected = Session {
        updated_at: first.updated_at,
        agent_id: Some("ops".into()),
        model: Some(model),
        thinking_level: Some(Level::Off),
        fast_mode: Some(FastMode::Off),
        verbose_level: Some(Verbosity::Full),
        trace_level: Some(TraceLevel::Raw),
        reasoning_level: Some(ReasoningVisibility::Stream),
        plugin_lines: vec!["🔎 a\0b".into()],
        ..blank.clone()
    };
    assert_eq!(first, expected);

    let store = open();
    assert_eq!(store.get("a"), Ok(Some(expected.clone())));
    for mode in [FastMode::On, FastMode::Auto] {
        let updated_at =
            store.patch("a", &SessionPatch { fast_mode: Set(mode), ..Default::default() }).unwrap().updated_at;
        assert!(updated_at > first.updated_at);
        assert_eq!(store.get("a"), Ok(Some(Session { fast_mode: Some(mode), updated_at, ..expected.clone() })));
    }

    let nothing = SessionPatch {
        agent_id: Clear,
        model: Clear,
        thinking_level: Clear,
        fast_mode: Clear,
        verbose_level: Clear,
        trace_level: Clear,
        reasoning_level: Clear,
        plugin_lines: Clear,
    };
    let updated_at = store.patch("a", &nothing).unwrap().updated_at;
    assert_eq!(store.get("a"), Ok(Some(Session { updated_at, ..blank })));
}

pub(crate) fn keys_are_exact_and_stay_text(open: Open) {
    let store = open();
    let longest = "é".repeat(512);
    let keys = ["a", "A", "a ", "1", "1.0", "'; DROP TABLE sessions; --", "line\nbreak", "思考", &longest];
    let stored = keys.map(|key| store.patch(key, &think(Level::Low)).unwrap());
    for (key, session) in keys.iter().zip(stored) {
        assert_eq!(session.key, *key);
        assert_eq!(store.get(key), Ok(Some(session)));
    }
}

pub(crate) fn a_bad_key_is_refused_by_every_call(open: Open) {
    let store = open();
    for key in ["", "a\0b", &"k".repeat(1025)] {
        let errors = [
            store.get(key).unwrap_err(),
            store.patch(key, &think(Level::Low)).unwrap_err(),
            store.append(key, &["hi".into()]).unwrap_err(),
            store.history(key, Page::ALL).unwrap_err(),
        ];
        assert!(errors.iter().all(|error| matches!(error, StoreError::BadKey | StoreError::TooLarge(_))), "{errors:?}");
    }
    assert_lists(&*store, SessionQuery::default(), &[], 0);
}

pub(crate) fn the_list_is_paged_with_the_latest_change_first(open: Open) {
    let store = open();
    for key in ["a", "b", "c", "d", "b"] {
        store.patch(key, &think(Level::Low)).unwrap();
    }
    store.append("a", &["hi".into()]).unwrap();
    let page = |limit, offset| SessionQuery { limit, offset, ..Default::default() };
    assert_lists(&*store, page(usize::MAX, 0), &["a", "b", "d", "c"], 4);
    assert_lists(&*store, page(2, 1), &["b", "d"], 4);
    assert_lists(&*store, page(0, 0), &[], 4);
    assert_lists(&*store, page(usize::MAX, usize::MAX), &[], 4);
}

pub(crate) fn the_list_filters_by_agent_and_by_text(open: Open) {
    let store = open();
    for key in ["plain", "agent:ops:Ann", "agent:main:anna", "agent:OPS:50%_É"] {
        store.patch(key, &think(Level::Low)).unwrap();
    }
    let query = |agent: Option<&str>, search: Option<&str>| SessionQuery {
        agent_id: agent.map(Into::into),
        search: search.map(Into::into),
        ..Default::default()
    };
    assert_lists(&*store, query(Some(" Ops "), None), &["agent:OPS:50%_É", "agent:ops:Ann"], 2);
    assert_lists(&*store, query(Some("main"), Some(" ")), &["agent:main:anna", "plain"], 2);
    assert_lists(&*store, query(None, Some("ANN")), &["agent:main:anna", "agent:ops:Ann"], 2);
    assert_lists(&*store, SessionQuery { limit: 1, ..query(None, Some("ann")) }, &["agent:main:anna"], 2);
    assert_lists(&*store, query(Some("ops"), Some("ann")), &["agent:ops:Ann"], 1);
    assert_lists(&*store, query(None, Some("%_É")), &["agent:OPS:50%_É"], 1);
    for absent in ["a%n", "é", "a\0"] {
        assert_lists(&*store, query(None, Some(absent)), &[], 0);
        assert_lists(&*store, query(Some(absent), None), &[], 0);
    }

    store.patch("plain", &SessionPatch { agent_id: Set("Ops".into()), ..Default::default() }).unwrap();
    assert_lists(&*store, query(Some("ops"), None), &["plain", "agent:OPS:50%_É", "agent:ops:Ann"], 3);
    assert_lists(&*store, query(Some("main"), None), &["agent:main:anna"], 1);
    assert_eq!(store.list(&SessionQuery::default()).unwrap().total, 4);
}

pub(crate) fn a_transcript_is_kept_byte_for_byte_and_paged_from_its_end(open: Open) {
    let store = open();
    let messages = ["{ \"b\": 1.0,\r\n \"a\": \"\\u0000\" }", "", "nul \0 🙂", &"x".repeat(1 << 20)].map(String::from);
    store.patch("a", &think(Level::High)).unwrap();
    store.append("a", &messages[..3]).unwrap();
    store.append("b", &["other".into()]).unwrap();
    store.append("a", &messages[3..]).unwrap();

    let store = open();
    assert_eq!(store.history("a", Page::ALL).unwrap(), messages);
    assert_eq!(store.history("a", Page { limit: 2, offset: 1 }).unwrap(), messages[1..3]);
    assert_eq!(store.history("a", Page { limit: 9, offset: 3 }).unwrap(), messages[..1]);
    assert_eq!(store.history("a", Page { limit: 9, offset: usize::MAX }), Ok(Vec::new()));
    assert_eq!(store.get("a").unwrap().unwrap().thinking_level, Some(Level::High));
    assert!(store.get("b").unwrap().is_some());
}

pub(crate) fn writers_of_different_fields_lose_nothing(open: Open) {
    let patches = [
        think(Level::High),
        SessionPatch { fast_mode: Set(FastMode::Auto), ..Default::default() },
        SessionPatch { verbose_level: Set(Verbosity::On), ..Default::default() },
        SessionPatch { trace_level: Set(TraceLevel::On), ..Default::default() },
    ];
    race(open, patches.len(), |store, index| {
        for key in 0..25 {
            store.patch(&key.to_string(), &patches[index]).unwrap();
        }
    });
    let page = open().list(&SessionQuery::default()).unwrap();
    assert_eq!((page.sessions.len(), page.total), (25, 25));
    for Session { thinking_level, fast_mode, verbose_level, trace_level, .. } in page.sessions {
        assert_eq!((thinking_level, fast_mode), (Some(Level::High), Some(FastMode::Auto)));
        assert_eq!((verbose_level, trace_level), (Some(Verbosity::On), Some(TraceLevel::On)));
    }
}

pub(crate) fn batches_appended_at_once_stay_whole(open: Open) {
    race(open, 8, |store, index| {
        for round in 0..5 {
            store.append("a", &vec![format!("{index}.{round}"); 3]).unwrap();
        }
    });
    let transcript = open().history("a", Page::ALL).unwrap();
    assert_eq!(transcript.len(), 8 * 5 * 3);
    assert!(transcript.chunks(3).all(|batch| batch.iter().all(|message| *message == batch[0])), "{transcript:?}");
}

pub(crate) fn a_watcher_hears_of_the_changes_of_others_only(open: Open) {
    let (ours, theirs) = (open(), open());
    theirs.patch("earlier", &think(Level::Low)).unwrap();
    let changes = changes(&ours);
    ours.patch("ours", &think(Level::Low)).unwrap();
    theirs.patch("their key", &think(Level::High)).unwrap();
    assert_eq!(changes.recv_timeout(PATIENCE).unwrap(), "their key");
    theirs.append("ours", &["hi".into()]).unwrap();
    assert_eq!(changes.recv_timeout(PATIENCE).unwrap(), "ours");

    drop(ours);
    assert_eq!(changes.recv_timeout(PATIENCE), Err(mpsc::RecvTimeoutError::Disconnected));
}
