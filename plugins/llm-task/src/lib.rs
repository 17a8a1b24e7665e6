//! The llm-task plugin for thinkdial.
