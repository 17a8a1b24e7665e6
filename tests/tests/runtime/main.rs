//! The runtime, against stand-in providers on loopback.

mod catalog;
#[cfg(unix)]
mod claude;
mod faults;
mod heartbeats;
mod replay;
mod rig;
mod rounds;
mod streams;
mod turns;
