//! The `thinkdial` binary.

fn main() {}
