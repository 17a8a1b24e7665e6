//! The one symbol that a plugin exports.

use abi_stable::{
    library::{CheckTypeLayout, LibHeader, RootModuleError},
    prefix_type::PrefixTypeTrait,
    std_types::{RResult, RStr},
};

use super::{
    export,
    hooks::Hooks,
    layout::{Table, TableRef},
};
use crate::{Provider, Tool};

/// The version of the plugin API. A host loads the plugins whose version Cargo would call compatible with its own.
pub const API_VERSION: &str = env!("CARGO_PKG_VERSION");

/// The entry symbol is this and the crate's name, so that many plugins can be linked into one program.
pub const ENTRY_PREFIX: &str = "thinkdial_plugin_v1_";

/// A plugin's entry point: what `PLUGIN` is in each plugin crate.
#[repr(C)]
pub struct Entry {
    stamp: Stamp,
    version: RStr<'static>,
    header: LibHeader,
}

/// The start of an [`Entry`], which every API version keeps. It is plain bytes, so it is safe to read first.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Stamp {
    /// Padded with zeros.
    api_version: [u8; 31],
    unwinds: u8,
}

impl Stamp {
    pub fn api_version(&self) -> &str {
        std::str::from_utf8(&self.api_version).unwrap_or_default().trim_end_matches('\0')
    }

    /// Whether the plugin can catch its own panics, which one built with `panic = "abort"` cannot.
    pub fn unwinds(&self) -> bool {
        self.unwinds != 0
    }
}

type Constructed = RResult<abi_stable::prefix_type::PrefixRef<abi_stable::marker_type::ErasedPrefix>, RootModuleError>;

impl Entry {
    pub const fn provider<P: Provider>(version: &'static str, unwinds: bool) -> Entry {
        extern "C" fn construct<P: Provider>() -> Constructed {
            leak(export::provider_table::<P>())
        }
        Entry::new(version, unwinds, construct::<P>)
    }

    pub const fn tool<T: Tool>(version: &'static str, unwinds: bool) -> Entry {
        extern "C" fn construct<T: Tool>() -> Constructed {
            leak(export::tool_table::<T>())
        }
        Entry::new(version, unwinds, construct::<T>)
    }

    const fn new(version: &'static str, unwinds: bool, construct: extern "C" fn() -> Constructed) -> Entry {
        let mut api_version = [0; 31];
        api_version.split_at_mut(API_VERSION.len()).0.copy_from_slice(API_VERSION.as_bytes());
        // SAFETY: both constructors return a `TableRef`, through `leak`.
        let header = unsafe { LibHeader::from_constructor::<TableRef>(construct, CheckTypeLayout::Yes) };
        Entry { stamp: Stamp { api_version, unwinds: unwinds as u8 }, version: RStr::from_str(version), header }
    }

    /// The plugin's own version.
    pub fn version(&self) -> &'static str {
        self.version.as_str()
    }

    /// What the loader checks the layout against, before it calls [`hooks`](Self::hooks).
    pub fn header(&self) -> &LibHeader {
        &self.header
    }

    pub fn hooks(&'static self) -> Hooks {
        // SAFETY: safe code only gets an `Entry` from the constructors above, which are built against this very
        // layout. The loader checks the layout of an entry from a library before it calls this.
        let table = unsafe { self.header.unchecked_layout::<TableRef>() };
        Hooks(table.unwrap_or_else(|_| unreachable!("building a table cannot fail")))
    }
}

fn leak(table: Table) -> Constructed {
    let table: TableRef = table.leak_into_prefix();
    // SAFETY: `unchecked_layout` casts the erased pointer back to a `TableRef`.
    RResult::ROk(unsafe { table.0.cast() })
}

/// Makes a [`Provider`] this crate's plugin, both for loading and, as `PLUGIN`, for linking in.
#[macro_export]
macro_rules! export_provider {
    ($provider:ty) => {
        $crate::export_entry!(provider, $provider);
    };
}

/// Makes a [`Tool`] this crate's plugin, both for loading and, as `PLUGIN`, for linking in.
#[macro_export]
macro_rules! export_tool {
    ($tool:ty) => {
        $crate::export_entry!(tool, $tool);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! export_entry {
    ($kind:ident, $plugin:ty) => {
        /// This plugin, for an application that links it in.
        #[unsafe(export_name = concat!("thinkdial_plugin_v1_", env!("CARGO_CRATE_NAME")))]
        pub static PLUGIN: $crate::abi::Entry =
            $crate::abi::Entry::$kind::<$plugin>(env!("CARGO_PKG_VERSION"), cfg!(panic = "unwind"));
    };
}
