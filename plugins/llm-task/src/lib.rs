//! The llm-task plugin for thinkdial.

use thinkdial_plugin_api::{Description, Provider, export_provider};

struct Plugin;

impl Provider for Plugin {
    fn describe() -> Description {
        Description::new("llm-task")
    }
}

export_provider!(Plugin);
