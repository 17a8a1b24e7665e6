//! Write a thinkdial plugin: one trait and one macro. This is a whole provider:
//!
//! ```
//! use thinkdial_plugin_api::{Level::*, *};
//!
//! struct Acme;
//!
//! impl Provider for Acme {
//!     fn describe() -> Description {
//!         let api = Endpoint::new("acme").dialect(Dialect::OPENAI_COMPLETIONS);
//!         Description::new("acme").provider(api.base_url("https://api.acme.example/v1").key_variable("ACME_API_KEY"))
//!     }
//!
//!     fn models() -> Vec<Row> {
//!         vec![Row::new("acme", "deep-1").reasoning(true)]
//!     }
//!
//!     fn resolve_thinking_profile(model: &Model) -> Option<Profile> {
//!         model.id.starts_with("deep-").then_some(Profile::new(&[Off, Low, High]).default(Low))
//!     }
//!
//!     fn shape_request(request: &Request) -> Result<Option<Edits>> {
//!         let mut edits = Edits::new();
//!         match request.level {
//!             None => return Ok(None),
//!             Some(Off) => edits.remove("/depth"),
//!             Some(level) => edits.set("/depth", level).remove("/temperature").because("Acme fixes it while thinking"),
//!         };
//!         Ok(Some(edits))
//!     }
//! }
//!
//! export_provider!(Acme);
//! ```
//!
//! With `crate-type = ["cdylib", "rlib"]` the crate is both a library that the host loads and one that an application
//! links in. `thinkdial plugin new NAME` writes such a crate. For a tool, implement [`Tool`] and call [`export_tool!`].

#[doc(hidden)]
pub mod abi;
mod context;
mod description;
mod dialect;
mod edits;
mod facts;
mod level;
mod profile;
mod provider;
mod row;
mod tool;
pub mod vendor;

pub use context::{Auth, Body, EMBEDDED_RUNTIME, Fast, Model, Request};
pub use description::{Description, Endpoint, Package, Runtime, Ultra};
pub use dialect::Dialect;
pub use edits::{Edits, Items};
pub use facts::{Facts, Mapping};
pub use level::{Level, UnknownLevel, is_space};
pub use log;
pub use profile::{Offer, Profile, unsupported_level};
pub use provider::{Launch, Probe, Provider};
pub use row::{BadFact, Row};
pub use serde_json::{self, Value, json};
pub use tool::{Completion, Host, LevelOption, PolicyQuery, ThinkingPolicy, Tool, ToolDescription};
pub use vendor::claude::resolve_claude_thinking_profile;

/// Why a hook refuses. Its text reaches the user, so say what to do next: `Err("...".into())`.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// A hook's result.
pub type Result<T, E = Error> = std::result::Result<T, E>;
