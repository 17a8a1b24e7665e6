//! The deepseek plugin for thinkdial.
