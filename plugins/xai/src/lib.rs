//! The xai plugin for thinkdial.
