//! The kimi plugin for thinkdial.
