//! Preparing a turn, from each store.

use serde_json::json;
use thinkdial::{Home, Host, TurnRequest, config::Config};
use thinkdial_tests::Cli;

use crate::{
    Peers,
    measure::{Nanos, time, time_rpc},
    report::{Target, compare, figure},
};

const CONFIG: &str = "{ agents: { defaults: { model: 'anthropic/claude-opus-4-7' } } }";
const MESSAGE: &str = "Why is the sky blue at noon but red at sunset?";

pub(crate) fn run(peers: &Peers) {
    let in_memory = Host::builder().config(Config::parse(CONFIG).unwrap()).build().unwrap();
    let (who, lookup) = peers.resolving();
    let beside = format!("{who}'s policy lookup alone");
    compare("library, in memory", prepare(&in_memory, 1), (&beside, lookup), Target::Faster(5.0));

    let [thousand, million] = [1000, 1_000_000].map(|count| {
        let cli = with_sessions(count);
        prepare(&Host::builder().home(Home::at(cli.home())).build().unwrap(), count)
    });
    compare("library, SQLite, a million sessions", million, ("a thousand", Some(thousand)), Target::Within(2.0));

    let cli = with_sessions(1000);
    let mut rpc = cli.rpc(&[]);
    let mut send = |text| time_rpc(&mut rpc, "turn.prepare", json!({"sessionKey": key(7), "text": text}), 1);
    figure("rpc, SQLite", send(MESSAGE));
    figure("rpc, SQLite, storing `/think high` durably", send("/think high"));
}

fn key(n: usize) -> String {
    format!("agent:main:bench:direct:{n}")
}

/// A turn in one of a thousand sessions, which are spread evenly over the `count` that are stored.
fn prepare(host: &Host, count: usize) -> Nanos {
    host.prepare_turn(&TurnRequest::new(&key(0), "/think high")).unwrap();
    let keys: Vec<_> = (0..1000).map(|n| key(n * count / 1000)).collect();
    time(|call| host.prepare_turn(&TurnRequest::new(&keys[call * 7 % keys.len()], MESSAGE)).unwrap())
}

/// A home with this many sessions. One is stored as usual and then copied, since a durable write for each would take hours.
pub(crate) fn with_sessions(count: usize) -> Cli {
    let cli = Cli::with_config(CONFIG);
    cli.rpc(&[]).call("sessions.patch", json!({"key": key(0), "thinkingLevel": "high"}));
    let copy = "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT ?1 - 1)
        INSERT INTO sessions SELECT ?2 || n, agent, revision + n, writer, json_set(record, '$.key', ?2 || n)
        FROM numbers, (SELECT * FROM sessions LIMIT 1)";
    let database = rusqlite::Connection::open(Home::at(cli.home()).sessions()).unwrap();
    database.execute(copy, (count as i64, key(0).strip_suffix('0'))).unwrap();
    cli
}
