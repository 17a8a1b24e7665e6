//! thinkdial's methods over standard input and WebSocket, and its web chat.

mod methods;
mod reload;
mod rpc;

pub use reload::reload_on_change;
pub use rpc::serve_rpc;
