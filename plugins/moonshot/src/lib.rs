//! The moonshot plugin for thinkdial.
