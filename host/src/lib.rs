//! One thinking dial for every LLM: the plugin host that applications embed.

pub mod limits;
mod model_ref;
mod setting;

pub use model_ref::{BadModelRef, ModelRef};
pub use setting::{FastMode, ReasoningVisibility, Setting, Source, ToolDetail, TraceLevel, Verbosity};
pub use thinkdial_plugin_api::Level;
