//! The anthropic plugin for thinkdial.
