//! Opens a plugin's library. Each step trusts only what the steps before it have checked.

#![allow(unsafe_code)]

use std::{error::Error, fs::File, path::Path};

use abi_stable::{
    StableAbi,
    abi_stability::abi_checking::{CheckingGlobals, check_layout_compatibility_with_globals},
    library::{AbiHeaderRef, LibHeader},
};
use semver::{Comparator, Op, Prerelease, Version};
use tempfile::NamedTempFile;
use thinkdial_plugin_api::abi::{API_VERSION, Entry, Stamp, TableRef};

use super::{
    exports,
    library::{Library, one_line},
    trust::{self, unreadable},
};

/// Which file the system is asked to map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Opening {
    /// The plugin's own. Overwriting it would crash the process, and opening it again would give the old code.
    #[default]
    InPlace,
    /// A copy that nobody else can reach.
    PrivateCopy,
    /// The plugin's own, which a person has named in order to check it.
    Trial,
}

/// Opens and starts the plugin at `path`, or says in one line why not and what to do.
pub(crate) fn open(path: &Path, opening: Opening) -> Result<Library, String> {
    trust::check(path, opening)?;
    let copy = (opening == Opening::PrivateCopy).then(|| private_copy(path)).transpose();
    let copy = copy.map_err(|error| format!("cannot be copied ({error}); set TMPDIR to a folder with room"))?;
    // A path with no folder in it would be looked for among the system's libraries.
    let mapped = std::path::absolute(copy.as_ref().map_or(path, NamedTempFile::path)).map_err(unreadable)?;
    let symbol = exports::entry_symbol(&File::open(&mapped).map_err(unreadable)?, path)?;

    let entry = entry(&mapped, &symbol, opening)?;
    check_layout(entry.header())?;
    let hooks = entry.hooks();
    hooks.forward_logs();
    Library::start(hooks, entry.version())
}

fn private_copy(path: &Path) -> std::io::Result<NamedTempFile> {
    let mut copy = tempfile::Builder::new().prefix("thinkdial-").suffix(std::env::consts::DLL_SUFFIX).tempfile()?;
    std::io::copy(&mut File::open(path)?, copy.as_file_mut())?;
    Ok(copy)
}

fn entry(path: &Path, symbol: &str, opening: Opening) -> Result<&'static Entry, String> {
    let refused = |error: libloading::Error| {
        let reason = error.source().map_or_else(|| error.to_string(), ToString::to_string);
        let or = if opening == Opening::PrivateCopy { ", and see that TMPDIR is not mounted noexec" } else { "" };
        format!("the system cannot open it ({}); rebuild it on this machine{or}", one_line(&reason))
    };
    // SAFETY: this runs the library's initialisers. It is whole, calls itself a plugin and only the operator can
    // write to it: that is all the trust there can be in native code.
    let library = unsafe { libloading::Library::new(path) }.map_err(refused)?;
    // Never unloaded: labels, rows and hooks all point into it.
    let library = std::mem::ManuallyDrop::new(library);
    // SAFETY: the symbol is a static, so its address is a valid raw pointer.
    let address = *unsafe { library.get::<*const Entry>(symbol) }.map_err(refused)?;
    // SAFETY: the entry of every API version starts with a `Stamp`, in which any bytes are valid.
    check_stamp(unsafe { address.cast::<Stamp>().read() })?;
    // SAFETY: a compatible API version has this `Entry`, and the library stays mapped.
    Ok(unsafe { &*address })
}

fn check_stamp(stamp: Stamp) -> Result<(), String> {
    let theirs = stamp.api_version();
    if !is_compatible(theirs) {
        return Err(format!(
            "it was built for plugin API {}, and this host has {API_VERSION}; \
             rebuild it with thinkdial-plugin-api {API_VERSION}",
            theirs.escape_debug()
        ));
    }
    if !stamp.unwinds() {
        return Err("it was built with panic = \"abort\", so a panic would stop the host; \
                    rebuild it with panic = \"unwind\""
            .into());
    }
    Ok(())
}

/// Compatible as Cargo means it, whichever of the two is newer.
fn is_compatible(theirs: &str) -> bool {
    let ours = Version::parse(API_VERSION).expect("Cargo has checked the version");
    let minor = (ours.major == 0).then_some(ours.minor);
    let series = Comparator { op: Op::Caret, major: ours.major, minor, patch: None, pre: Prerelease::EMPTY };
    Version::parse(theirs).is_ok_and(|theirs| theirs == ours || series.matches(&theirs))
}

fn check_layout(header: &'static LibHeader) -> Result<(), String> {
    let differs = |detail: String| {
        format!("its ABI differs from this host's ({detail}); rebuild it with thinkdial-plugin-api {API_VERSION}")
    };
    // SAFETY: `AbiHeaderRef` is a transparent reference to the `AbiHeader` that starts a `LibHeader`. It is how
    // abi_stable reads the same symbol, and has no constructor.
    let unchecked = unsafe { std::mem::transmute::<&'static LibHeader, AbiHeaderRef>(header) };
    let header = unchecked.upgrade().map_err(|error| differs(one_line(&error.to_string())))?;
    let theirs = header.layout().ok_or_else(|| differs("it does not describe its layout".into()))?;
    // The checker wants the older side first. Its shared state would make the verdict depend on the order of loading.
    let check = |older, newer| check_layout_compatibility_with_globals(older, newer, &CheckingGlobals::new());
    let ours = TableRef::LAYOUT;
    let Err(as_newer) = check(ours, theirs) else { return Ok(()) };
    let Err(as_older) = check(theirs, ours) else { return Ok(()) };
    // In the wrong order, every field that the API has gained counts as a difference too, and lengthens the report.
    let report = std::cmp::min_by_key(as_newer.to_string(), as_older.to_string(), String::len);
    log::debug!("{report}");
    let cause = report.lines().skip_while(|line| !line.contains("Error:")).take(5).collect::<Vec<_>>().join(" ");
    Err(differs(one_line(&cause).trim_start_matches("Error:").trim().chars().take(200).collect()))
}
