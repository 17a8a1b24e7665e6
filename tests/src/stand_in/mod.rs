//! Stand-in providers: a loopback server that speaks every HTTP dialect, and a stand-in for the Claude CLI.
//!
//! ```
//! use thinkdial_tests::stand_in::{Reply, StandIn};
//!
//! let server = StandIn::start();
//! server.then(Reply::new().reasoning("Add them.").answer("Four."));
//! let config = serde_json::json!({"models": {"providers": server.providers()}});
//! // A turn with `messages/thinker` now gets that reply, and `server.requests()` holds what it sent.
//! ```

#[cfg(unix)]
mod claude;
mod reply;
mod server;
mod wire;

#[cfg(unix)]
pub use claude::{Claude, Launched};
pub use reply::{Gate, Reply};
pub use server::{KEY, PROVIDERS, Received, StandIn};
pub use wire::SIGNATURE;
