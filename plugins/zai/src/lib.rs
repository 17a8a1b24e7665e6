//! The zai plugin for thinkdial.
