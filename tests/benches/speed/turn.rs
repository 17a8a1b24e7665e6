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
    compare("library, in memory", prepare(&in_memory, 1, 1), (&beside, lookup), Target::Faster(5.0));

    let [few, many] = [1000, 1_000_000].map(with_sessions);
    let open = |cli: &Cli| Host::builder().home(Home::at(cli.home())).build().unwrap();
    let thousand = ("a thousand", Some(prepare(&open(&few), 1000, 1000)));
    for (which, in_use) in [("a thousand of them in use", 1000), ("each turn in another", 1_000_000)] {
        let million = prepare(&open(&many), 1_000_000, in_use);
        compare(format_args!("library, SQLite, a million sessions, {which}"), million, thousand, Target::Within(2.0));
    }

    let mut rpc = few.rpc(&[]);
    let mut send = |text| time_rpc(&mut rpc, "turn.prepare", json!({"sessionKey": key(7), "text": text}), 1);
    figure("rpc, SQLite", send(MESSAGE));
    figure("rpc, SQLite, storing `/think high` durably", send("/think high"));
}

fn key(n: usize) -> String {
    format!("agent:main:bench:direct:{n}")
}

/// A turn in one of the sessions that are `in_use`, which are spread evenly over those that are `stored`.
fn prepare(host: &Host, stored: usize, in_use: usize) -> Nanos {
    host.prepare_turn(&TurnRequest::new(&key(0), "/think high")).unwrap();
    // A large prime stride visits them all, far apart.
    let keys: Vec<_> = (0..in_use).map(|n| key(n * 615_949 % in_use * (stored / in_use))).collect();
    let mut keys = keys.iter().cycle();
    time(|_| host.prepare_turn(&TurnRequest::new(keys.next().unwrap(), MESSAGE)).unwrap())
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
