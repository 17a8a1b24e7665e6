//! One thinking dial for every LLM: the plugin host that applications embed.

mod setting;

pub use setting::{FastMode, ReasoningVisibility, Setting, TraceLevel, Verbosity};
pub use thinkdial_plugin_api::Level;
