//! The ollama plugin for thinkdial.
