//! The openai-compatible plugin for thinkdial.
