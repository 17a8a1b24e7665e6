//! The openrouter plugin for thinkdial.
