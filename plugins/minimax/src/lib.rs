//! The minimax plugin for thinkdial.
