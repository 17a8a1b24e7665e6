//! One thinking dial for every LLM: the plugin host that applications embed.
//!
//! ```
//! # #[cfg(feature = "bundled")] {
//! use thinkdial::{Host, Level, ModelQuery, ShapeOptions};
//!
//! let host = Host::new();
//! let model = ModelQuery::new("anthropic", "claude-opus-4-7");
//! assert!(host.resolve_thinking_policy(model)?.offers(Level::XHigh));
//!
//! let shaped = host.shape_request(model, &ShapeOptions::level(Level::XHigh), r#"{"max_tokens":4096}"#)?;
//! assert!(shaped.body.contains(r#""effort":"xhigh""#));
//! # }
//! # Ok::<(), thinkdial::Error>(())
//! ```
//!
//! A whole turn starts at [`Host::prepare_turn`], which reads a message's directives and returns a [`Turn`]. Its [`Run`]
//! gives a [`Call`] for each request to a model; [`reply`] splits what comes back into reasoning and answer, and
//! [`delivery`] words what is shown beside it. The library is synchronous and never uses the network.

mod catalog;
pub mod check;
mod choice;
pub mod config;
pub mod delivery;
pub mod directive;
mod error;
mod file;
mod home;
mod host;
pub mod limits;
mod markdown;
mod model_ref;
mod overview;
mod picker;
mod plugin;
mod policy;
pub mod reply;
mod route;
pub mod session;
mod setting;
mod setup;
mod shape;
mod subject;
mod tool;
mod turn;

pub use catalog::FactSource;
pub use choice::{FastChoice, Settings, Thinking};
pub use error::{Error, Result};
pub use home::Home;
pub use host::Host;
pub use model_ref::{BadModelRef, ModelRef};
pub use overview::{Fact, LevelPreview, Overview};
pub use picker::Controls;
pub use plugin::{PluginOrigin, PluginReport, PluginStatus};
pub use policy::{MenuSource, Policy};
pub use route::Route;
pub use setting::{FastMode, ReasoningVisibility, Setting, Source, ToolDetail, TraceLevel, Verbosity};
pub use setup::{HostBuilder, ImportReport};
pub use shape::{ShapeOptions, Shaped};
pub use subject::ModelQuery;
pub use thinkdial_plugin_api::{
    Auth, Completion, Dialect, EMBEDDED_RUNTIME, Launch, Level, Offer, Probe, Row, ToolDescription,
};
pub use tool::{Complete, ToolOutput};
pub use turn::{Call, Run, Sender, Turn, TurnRequest};
