//! Calls models for thinkdial: HTTP dialects, command-line backends, tools and heartbeats.
//!
//! ```
//! use thinkdial::Host;
//! use thinkdial_runtime::{CancellationToken, Ending, Event, Request, Runtime};
//!
//! # #[tokio::main] async fn main() {
//! let runtime = Runtime::new(Host::new());
//! let request = Request { model: "acme/large".parse().ok(), ..Request::new("main", "/verbose on") };
//! let print = |event: Event| {
//!     if let Event::Answer { delta, .. } = event {
//!         print!("{delta}");
//!     }
//! };
//! let outcome = runtime.run(request, CancellationToken::new(), print).await;
//! assert_eq!(outcome.ending, Ending::Replied("Verbose logging enabled.".into()));
//! # }
//! ```
//!
//! A [`Runtime::run`] goes down through `turn` (directives and the transcript), `rounds` (fallbacks and tools), `ask`
//! (retries), `backend` (the shaped request) and a `transport`. What comes back goes up through `relay`, the one place
//! that decides what the sender sees.

mod ask;
mod backend;
mod catalog;
mod event;
mod failure;
mod heartbeat;
mod http;
mod postgres;
mod process;
mod queue;
mod relay;
mod replay;
mod rounds;
mod runtime;
pub mod transcript;
mod transport;
mod turn;

pub use catalog::MODELS_DEV;
pub use event::{CallReport, Ending, Event, Outcome, Request};
pub use heartbeat::{Alert, main_session};
pub use postgres::PostgresStore;
pub use runtime::Runtime;
pub use tokio_util::sync::CancellationToken;
#[doc(hidden)]
pub use transport::decode::{DECODERS, Decoded, decode_stream};
