//! What the end-to-end tests and the benchmarks share.

mod built;
mod cli;
#[cfg(doctest)]
mod docs;
pub mod gateway;
pub mod stand_in;

pub use built::{binary, bundled_packages, library, plugin_dir, root};
pub use cli::{Cli, Ran, Rpc};
