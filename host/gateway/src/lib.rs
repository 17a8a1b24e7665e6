//! thinkdial's methods over standard input and WebSocket, and its web chat.
//!
//! One table of `methods` works on a `service`, which has the host and the runs of `chat`. Two framings carry requests to
//! the table and events back: [`serve_rpc`] for the program that started this one, and a [`Server`] for everyone else.

mod chat;
mod event;
mod methods;
mod reload;
mod rpc;
mod server;
mod service;
mod web;
mod wording;

pub use reload::reload_on_change;
pub use rpc::serve_rpc;
pub use server::{Server, StartError};
