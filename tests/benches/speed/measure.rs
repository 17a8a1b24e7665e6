//! Timing. Every figure is the median of several rounds, as the peers' are.

use std::{
    hint::black_box,
    io::{BufRead, Write},
    process::Child,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use thinkdial_tests::Rpc;

const ROUNDS: usize = 7;
const SHORTEST_ROUND: Duration = Duration::from_millis(30);

/// A time in nanoseconds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Nanos(pub(crate) f64);

impl From<Duration> for Nanos {
    fn from(time: Duration) -> Nanos {
        Nanos(time.as_secs_f64() * 1e9)
    }
}

impl std::fmt::Display for Nanos {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
        let (scale, unit) = units.into_iter().find(|&(scale, _)| self.0 >= scale).unwrap_or((1.0, "ns"));
        let value = self.0 / scale;
        write!(f, "{value:.0$} {unit}", usize::from(value < 10.0))
    }
}

pub(crate) fn median(mut times: Vec<Nanos>) -> Nanos {
    times.sort_by(|a, b| a.0.total_cmp(&b.0));
    times[times.len() / 2]
}

/// The time of one call. `work` is given the call's number, to take turns among its inputs.
pub(crate) fn time<T>(mut work: impl FnMut(usize) -> T) -> Nanos {
    let mut round = |calls| {
        let started = Instant::now();
        (0..calls).for_each(|call| drop(black_box(work(black_box(call)))));
        started.elapsed()
    };
    // Doubling until a round is long enough is also the warm-up.
    let calls = (0..).map(|power| 1 << power).find(|&calls| round(calls) >= SHORTEST_ROUND).unwrap();
    median((0..ROUNDS).map(|_| Nanos(Nanos::from(round(calls)).0 / calls as f64)).collect())
}

/// The time of one `rpc` call, with `at_once` of them written before the first answer is read.
pub(crate) fn time_rpc(rpc: &mut Rpc, method: &str, params: Value, at_once: usize) -> Nanos {
    rpc.call(method, params.clone());
    let lines = format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})).repeat(at_once);
    let Nanos(all) = time(|_| {
        rpc.input.write_all(lines.as_bytes()).unwrap();
        (0..at_once).map(|_| rpc.output.skip_until(b'\n').unwrap()).sum::<usize>()
    });
    Nanos(all / at_once as f64)
}

/// One of the sizes that Linux gives in a process's status, such as `VmHWM`.
pub(crate) fn megabytes(process: &Child, field: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.id())).ok()?;
    let size = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1))?;
    Some(size.parse::<f64>().ok()? * 1024.0 / 1e6)
}
