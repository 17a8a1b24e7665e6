//! Calls models for thinkdial: HTTP dialects, command-line backends, tools and heartbeats.
