//! The google plugin for thinkdial.
