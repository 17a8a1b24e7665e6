//! Looks at a library without running it. Opening a cut file would crash the process, and opening a stranger runs its code.

use std::{env::consts, fs::File, io::Read, path::Path};

use object::{Architecture, Object, ObjectKind, ObjectSegment, ReadCache};
use thinkdial_plugin_api::abi::ENTRY_PREFIX;

/// How a plugin crate's name starts, by convention. The rest is the plugin's id.
pub(super) const CRATE_PREFIX: &str = "thinkdial_plugin_";

const DAMAGED: &str = "the library is cut short or damaged; build or copy it again";

/// The entry symbol of the plugin in `file`, which was found at `path`.
pub(super) fn entry_symbol(file: &File, path: &Path) -> Result<String, String> {
    let mut magic = Vec::new();
    let size = file.take(4).read_to_end(&mut magic).and_then(|_| file.metadata()).map_err(|e| e.to_string())?.len();
    let cache = ReadCache::new(file);
    let library = object::File::parse(&cache).map_err(|_| match magic[..] {
        [0x7f, b'E', b'L', b'F'] | [b'M', b'Z', ..] | [_, 0xfa, 0xed, 0xfe] => DAMAGED,
        _ => "this is not a library; remove it from the plugin folder",
    })?;
    if library.segments().map(|segment| segment.file_range()).any(|(start, len)| start.saturating_add(len) > size) {
        return Err(DAMAGED.into());
    }
    if library.kind() != ObjectKind::Dynamic {
        return Err("this is not a dynamic library; build the plugin with crate-type = [\"cdylib\"]".into());
    }
    if OURS.is_some_and(|ours| ours != library.architecture()) {
        return Err(format!("it was built for {:?}; rebuild it for {}", library.architecture(), consts::ARCH));
    }
    let mut symbols = Vec::new();
    for export in library.exports().map_err(|_| DAMAGED)? {
        let name = export.map_err(|_| DAMAGED)?.into_name().into_name().unwrap_or_default();
        // Mach-O puts an underscore before every name.
        let name = str::from_utf8(&name).unwrap_or_default().trim_start_matches('_');
        symbols.extend(name.starts_with(ANY_ENTRY).then(|| name.to_owned()));
    }
    choose(symbols, path)
}

/// How the entry symbol of every ABI generation starts.
const ANY_ENTRY: &str = "thinkdial_plugin_v";

const OURS: Option<Architecture> = if cfg!(target_arch = "x86_64") {
    Some(Architecture::X86_64)
} else if cfg!(target_arch = "aarch64") {
    Some(Architecture::Aarch64)
} else {
    None
};

/// A plugin that builds on another plugin's crate exports both symbols; the file's name tells which is its own.
fn choose(symbols: Vec<String>, path: &Path) -> Result<String, String> {
    let (mut ours, others): (Vec<_>, Vec<_>) = symbols.into_iter().partition(|name| name.starts_with(ENTRY_PREFIX));
    let named = format!("{ENTRY_PREFIX}{}", crate_name(path));
    match (ours.len(), others.first()) {
        (0, None) => Err("this library is no thinkdial plugin; remove it, or call export_provider! in it".into()),
        (0, Some(other)) => Err(format!("it has the entry {other} of another ABI; rebuild it for this thinkdial")),
        (1, _) => Ok(ours.remove(0)),
        _ if ours.contains(&named) => Ok(named),
        _ => Err(format!("it holds several plugins ({}); name the file after its own crate", ours.join(", "))),
    }
}

/// The crate that Cargo would have built this file from.
pub(super) fn crate_name(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.strip_prefix(consts::DLL_PREFIX).unwrap_or(&stem).replace('-', "_")
}
