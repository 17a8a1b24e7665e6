//! One thinking dial for every LLM: the plugin host that applications embed.

pub mod config;
pub mod delivery;
pub mod directive;
mod file;
pub mod limits;
mod markdown;
mod model_ref;
pub mod reply;
pub mod session;
mod setting;

pub use model_ref::{BadModelRef, ModelRef};
pub use setting::{FastMode, ReasoningVisibility, Setting, Source, ToolDetail, TraceLevel, Verbosity};
pub use thinkdial_plugin_api::Level;
