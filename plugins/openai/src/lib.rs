//! The openai plugin for thinkdial.
