//! A whole turn against a stand-in provider on loopback, with sessions in SQLite.

use std::time::{Duration, Instant};

use serde_json::json;
use thinkdial::{Home, Host, session::Page};
use thinkdial_runtime::{CancellationToken, Ending, Event, Request, Runtime};
use thinkdial_tests::{
    Cli,
    stand_in::{PROVIDERS, Reply, StandIn},
};

use crate::{
    Peers,
    measure::{Nanos, median},
    report::{Target, compare, limit},
};

const EARLIER_MESSAGES: usize = 200;
const CHUNKS: usize = 100_000;
const SENTENCE: &str = "Sunlight is scattered by the air, and short waves far more than long ones. ";

struct Bench {
    server: StandIn,
    runtime: Runtime,
    tokio: tokio::runtime::Runtime,
}

pub(crate) fn run(_: &Peers) {
    let server = StandIn::start();
    let cli = Cli::with_config(json!({"models": {"providers": server.providers()}}));
    let runtime = Runtime::new(Host::builder().home(Home::at(cli.home())).build().unwrap());
    let bench = Bench { server, runtime, tokio: tokio::runtime::Runtime::new().unwrap() };
    let waits = PROVIDERS.map(|(provider, dialect)| {
        let wait = bench.before_first_byte(provider, EARLIER_MESSAGES);
        let workload = format!("{dialect}, before the first byte, {EARLIER_MESSAGES} earlier messages");
        limit(workload, wait, "under 2 ms", wait < Duration::from_millis(2).into());
        wait
    });
    let long = bench.before_first_byte(PROVIDERS[0].0, 10 * EARLIER_MESSAGES);
    compare("ten times the messages", long, ("the usual", Some(waits[0])), Target::Within(12.0));
    for (provider, dialect) in PROVIDERS {
        let rate = 1e9 / bench.for_each_chunk(provider).0;
        limit(format!("{dialect}, chunks relayed a second"), format!("{rate:.0}"), 200_000, rate >= 200_000.0);
    }
}

impl Bench {
    fn say(&self, provider: &str, session: &str, on_event: impl FnMut(Event) + Send) {
        let model = format!("{provider}/thinker").parse().ok();
        let request = Request { model, ..Request::new(session, format!("/t high {}", SENTENCE.repeat(2))) };
        let outcome = self.tokio.block_on(self.runtime.run(request, CancellationToken::new(), on_event));
        assert_eq!(outcome.ending, Ending::Answered);
    }

    /// From the call of `run` until the server has the request's first line. Each earlier reply has 600 bytes of
    /// reasoning and as much answer.
    fn before_first_byte(&self, provider: &str, earlier: usize) -> Nanos {
        let sessions = self.runtime.host().sessions();
        self.server.always(Reply::new().reasoning(&SENTENCE.repeat(8)).answer(&SENTENCE.repeat(8)));
        self.say(provider, provider, |_| {});
        let turn = sessions.history(provider, Page { limit: 2, offset: 0 }).unwrap();
        let transcript: Vec<_> = turn.into_iter().cycle().take(earlier).collect();
        let time = |round| {
            let session = format!("{provider} {earlier} {round}");
            sessions.append(&session, &transcript).unwrap();
            let started = Instant::now();
            self.say(provider, &session, |_| {});
            (self.server.last().at - started).into()
        };
        median((0..21).map(time).collect())
    }

    /// From the first piece of the answer until the transcript is written. Each chunk is one word.
    fn for_each_chunk(&self, provider: &str) -> Nanos {
        let words = SENTENCE.split_inclusive(' ').cycle().take(CHUNKS);
        self.server.always(words.fold(Reply::new().reasoning("Plan."), Reply::answer));
        let time = |round| {
            let (mut first, mut relayed) = (None, 0);
            self.say(provider, &format!("{provider} chunks {round}"), |event| {
                if let Event::Answer { .. } = event {
                    first.get_or_insert_with(Instant::now);
                    relayed += 1;
                }
            });
            Nanos(Nanos::from(first.unwrap().elapsed()).0 / f64::from(relayed))
        };
        median((0..5).map(time).collect())
    }
}
