//! Everything that crosses the boundary between the host and a plugin.
//!
//! Plain structs are frozen. Prefix types may gain fields at their end, which older code sees as `None`.
//! What crosses only once a load or once a network call travels as JSON, and may gain optional fields.

use abi_stable::{
    StableAbi,
    library::RootModule,
    sabi_types::{RRef, VersionStrings},
    std_types::{RCowStr, ROption, RResult, RSlice, RStr, RString, RVec},
};

/// A plugin's hooks. Linked in or loaded, the host calls it through this table.
#[repr(C)]
#[derive(StableAbi)]
#[sabi(kind(Prefix(prefix_ref = TableRef)), missing_field(option))]
pub struct Table {
    /// Sends a loaded library's log records and panic messages to the host.
    pub attach: extern "C" fn(LoggerRef),
    /// Returns a `Description`.
    pub describe: extern "C" fn() -> Outcome<RString>,
    pub models: extern "C" fn() -> Outcome<RVec<Row>>,
    /// Writes the profile in place, because returning it would copy it several times. Returns whether there is one.
    pub resolve_thinking_profile: extern "C" fn(ModelRef<'_>, &mut Profile) -> Outcome<bool>,
    pub supports_xhigh_thinking: extern "C" fn(ModelRef<'_>) -> Outcome<ROption<bool>>,
    pub is_binary_thinking: extern "C" fn(ModelRef<'_>) -> Outcome<ROption<bool>>,
    pub resolve_default_thinking_level: extern "C" fn(ModelRef<'_>) -> Outcome<u8>,
    pub shape_request: extern "C" fn(RequestRef<'_>) -> Outcome<ROption<RVec<Edit>>>,
    pub fast_mode_applies: extern "C" fn(RequestRef<'_>) -> Outcome<ROption<bool>>,
    /// Takes the base URL and returns an `Option<Probe>`.
    pub discovery: extern "C" fn(ModelRef<'_>, RStr<'_>) -> Outcome<RString>,
    pub read_discovery: extern "C" fn(ModelRef<'_>, RStr<'_>) -> Outcome<ROption<Row>>,
    /// Takes the level and the arguments, and returns an `Option<Launch>`.
    pub shape_launch: extern "C" fn(ModelRef<'_>, RStr<'_>) -> Outcome<RString>,
    /// Takes the arguments and a way to put a `Question` to the host.
    #[sabi(last_prefix_field)]
    pub call_tool: extern "C" fn(RStr<'_>, Callback<'_, RString>) -> Outcome<RString>,
}

impl RootModule for TableRef {
    abi_stable::declare_root_module_statics! {TableRef}
    const BASE_NAME: &'static str = "thinkdial_plugin";
    const NAME: &'static str = "thinkdial_plugin";
    const VERSION_STRINGS: VersionStrings = abi_stable::package_version_strings!();
}

#[repr(C)]
#[derive(StableAbi)]
#[sabi(kind(Prefix(prefix_ref = ModelRef)), missing_field(option))]
pub struct Model<'a> {
    pub provider: RStr<'a>,
    pub id: RStr<'a>,
    pub runtime: ROption<RStr<'a>>,
    pub facts: RSlice<'a, Fact>,
    pub config: ROption<RStr<'a>>,
    #[sabi(last_prefix_field)]
    pub ceiling: u8,
}

#[repr(C)]
#[derive(StableAbi)]
#[sabi(kind(Prefix(prefix_ref = RequestRef)), missing_field(option))]
pub struct Request<'a> {
    pub model: ModelRef<'a>,
    pub dialect: ROption<RStr<'a>>,
    pub level: u8,
    pub requested: u8,
    pub fast: u8,
    pub shows_reasoning: bool,
    pub auth: u8,
    pub base_url: ROption<RStr<'a>>,
    pub params: ROption<RStr<'a>>,
    /// Takes a pointer and returns the JSON text of each value that it matches.
    #[sabi(last_prefix_field)]
    pub body: Callback<'a, RVec<RStr<'a>>>,
}

/// The host's `log`. Levels are the numbers of `log::Level`.
#[repr(C)]
#[derive(StableAbi)]
#[sabi(kind(Prefix(prefix_ref = LoggerRef)), missing_field(option))]
pub struct Logger {
    /// Takes the level and the target.
    pub enabled: extern "C" fn(usize, RStr<'_>) -> bool,
    /// Takes the level, the target and the text.
    #[sabi(last_prefix_field)]
    pub log: extern "C" fn(usize, RStr<'_>, RStr<'_>),
}

/// A borrowed closure from text to `T`.
#[repr(C)]
#[derive(StableAbi)]
pub struct Callback<'a, T> {
    pub(super) closure: RRef<'a, ()>,
    pub(super) call: unsafe extern "C" fn(RRef<'_, ()>, RStr<'_>) -> Outcome<T>,
}

pub(super) type Outcome<T> = RResult<T, Failure>;

/// A hook's error or panic.
#[repr(C)]
#[derive(Debug, StableAbi)]
pub struct Failure {
    pub panicked: bool,
    pub message: RString,
}

/// Stands for no level wherever a level is a number.
pub(super) const NO_LEVEL: u8 = u8::MAX;

/// The arrays have room for three levels more than there are today.
#[repr(C)]
#[derive(Clone, Copy, StableAbi)]
pub struct Profile {
    /// By level.
    pub(crate) labels: [RStr<'static>; 12],
    /// By level.
    pub(crate) ranks: [u8; 12],
    /// The first `len` are the offered levels.
    pub(crate) order: [u8; 12],
    pub(crate) len: u8,
    pub(crate) default: u8,
    /// Not a `bool`, whose spare values an `Option` would use, which splits every copy into slow pieces.
    pub(crate) sticky: u8,
}

impl Profile {
    pub const EMPTY: Profile =
        Profile { labels: [RStr::EMPTY; 12], ranks: [0; 12], order: [0; 12], len: 0, default: NO_LEVEL, sticky: 0 };
}

#[repr(C)]
#[derive(Clone, Debug, PartialEq, Eq, StableAbi)]
pub struct Row {
    pub provider: RString,
    pub id: RString,
    pub facts: RVec<Fact>,
}

/// Facts are named, so a new one needs no change to this file.
#[repr(C)]
#[derive(Clone, Debug, PartialEq, Eq, StableAbi)]
pub struct Fact {
    pub name: RCowStr<'static>,
    pub json: RCowStr<'static>,
}

#[repr(C)]
#[derive(Clone, Debug, PartialEq, Eq, StableAbi)]
pub struct Edit {
    pub operation: u8,
    pub target: RCowStr<'static>,
    pub value: RCowStr<'static>,
    pub reason: RCowStr<'static>,
}
