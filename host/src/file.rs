//! Reading the text files that people write.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, Read},
    path::Path,
};

use crate::limits;

/// Reads a configuration or catalog, refusing one past [`limits::FILE`].
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    let check = |size| limits::FILE.check(size).map_err(|error| io::Error::new(io::ErrorKind::FileTooLarge, error));
    let file = File::open(path)?;
    let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
    check(size)?;
    // A pipe states no size, so the read is bounded too.
    let mut bytes = Vec::with_capacity(size);
    check(file.take(limits::FILE.bytes as u64 + 1).read_to_end(&mut bytes)?)?;
    Ok(decode(&bytes).into_owned())
}

/// Decodes UTF-8, or whatever a byte-order mark announces.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
