//! Write a thinkdial provider or tool plugin: one trait and one macro.

mod level;

pub use level::{Level, UnknownLevel, is_space};
