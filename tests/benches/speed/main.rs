//! thinkdial beside its peers, in one run. `scripts/bench` builds it and says what it takes.

mod gateway;
mod measure;
mod peers;
mod plugins;
mod policy;
mod report;
mod runtime;
mod shape;
mod start;
mod text;
mod turn;

use peers::Peers;

type Section = (&'static str, fn(&Peers));

const SECTIONS: &[Section] = &[
    ("policy", policy::run),
    ("start", start::run),
    ("plugins", plugins::run),
    ("text", text::run),
    ("scaling", text::scaling),
    ("shape", shape::run),
    ("turn", turn::run),
    ("runtime", runtime::run),
    ("gateway", gateway::run),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let peers = Peers::from_env();
    for (name, run) in SECTIONS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name)) {
        report::heading(name);
        run(&peers);
    }
}
