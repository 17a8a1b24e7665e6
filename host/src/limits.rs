//! Input past these sizes is refused at once. Below them, time and memory grow linearly.

use std::io::{Read, Take};

const MIB: usize = 1 << 20;

/// The most bytes that one kind of input may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    what: &'static str,
    /// The limit itself.
    pub bytes: usize,
}

/// A user's message or a model's reply.
pub const MESSAGE: Limit = Limit { what: "a message", bytes: 16 * MIB };
/// A request body, or a line of `rpc`.
pub const REQUEST: Limit = Limit { what: "a request", bytes: 128 * MIB };
/// A configuration or a catalog.
pub const FILE: Limit = Limit { what: "a configuration or catalog", bytes: 64 * MIB };
/// A session key, provider id or model id.
pub const NAME: Limit = Limit { what: "a session key or model id", bytes: 1024 };
/// A gateway frame.
pub const FRAME: Limit = Limit { what: "a gateway frame", bytes: 25 * MIB };
/// How deep JSON may be nested.
pub const DEPTH: usize = 128;
/// How many members or items a request may have at its top, or in an object or array that has to be edited.
pub const CHILDREN: usize = 1_000_000;

impl Limit {
    /// Refuses a size past the limit.
    pub fn check(self, bytes: usize) -> Result<(), TooLarge> {
        if bytes > self.bytes { Err(TooLarge(self)) } else { Ok(()) }
    }

    /// Stops a reader one byte past the limit, which is enough for [`check`](Self::check) to refuse what it gave.
    pub fn bound<R: Read>(self, reader: R) -> Take<R> {
        reader.take(self.bytes as u64 + 1)
    }
}

/// Input past a [`Limit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge(pub Limit);

impl std::fmt::Display for TooLarge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Limit { what, bytes } = self.0;
        let (size, unit) = if bytes >= MIB { (bytes / MIB, "MiB") } else { (bytes / 1024, "KiB") };
        write!(f, "{what} is limited to {size} {unit}; use a smaller one")
    }
}

impl std::error::Error for TooLarge {}
