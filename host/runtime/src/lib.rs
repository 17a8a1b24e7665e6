//! Calls models for thinkdial: HTTP dialects, command-line backends, tools and heartbeats.

mod failure;
mod http;
mod postgres;
mod process;
mod queue;
pub mod transcript;
mod transport;

#[doc(hidden)]
pub use transport::decode::{DECODERS, Decoded, decode_stream};
pub use postgres::PostgresStore;
