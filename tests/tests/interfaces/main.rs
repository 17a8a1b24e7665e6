//! The built binary: its commands, `rpc`, the conformance cases, and the examples in the docs.

mod commands;
mod conformance;
#[cfg(unix)]
mod docs;
mod rpc;
mod sessions;
