//! Reading the text files that people write.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use crate::limits;

/// Reads a configuration or catalog, refusing one past [`limits::FILE`].
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let check = |size| limits::FILE.check(size).map_err(|error| io::Error::new(io::ErrorKind::FileTooLarge, error));
    let file = File::open(path)?;
    let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
    check(size)?;
    // A pipe states no size, so the read is bounded too.
    let mut bytes = Vec::with_capacity(size);
    check(limits::FILE.bound(file).read_to_end(&mut bytes)?)?;
    Ok(bytes)
}

/// The same, as text.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    Ok(decode(&read(path)?).into_owned())
}

/// Decodes UTF-8, or whatever a byte-order mark announces.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The files with this extension in a folder, in the order of their names. Hidden ones are editors' and tools' own.
pub(crate) fn list(folder: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    paths.retain(|path| path.extension().is_some_and(|its| its == extension) && !is_hidden(path));
    paths.sort();
    Ok(paths)
}
