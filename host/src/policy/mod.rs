//! A model's thinking policy: its menu, its default, and where every other level lands.

mod legacy;
mod memo;
mod profile;

use std::fmt;

pub(crate) use memo::Memo;
use serde::{Serialize, Serializer, ser::SerializeMap};
use thinkdial_plugin_api::{Level, Offer, Profile};

/// The levels of one model on one runtime. Pickers, `/think`, requests and tools all read this.
///
/// It serializes as `{levels, defaultLevel, remap, menuSource}`. Where nothing says whether the model reasons and no
/// default is declared, `defaultLevel` is off, and `remap` says what that becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy {
    /// In menu order.
    menu: Profile,
    /// By level.
    remapped: [Level; Level::ALL.len()],
    default: OwnDefault,
    source: MenuSource,
}

/// The level that a model has when nobody chooses one, before any ceiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OwnDefault {
    /// Its plugin names one.
    Declared(Level),
    /// It follows from whether the model reasons.
    Implied(Level),
    /// Nothing is known, so requests are left to the provider's own default.
    Unknown,
}

impl OwnDefault {
    pub(crate) fn level(self) -> Level {
        match self {
            OwnDefault::Declared(level) | OwnDefault::Implied(level) => level,
            OwnDefault::Unknown => Level::Off,
        }
    }
}

/// What gave a model its menu.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MenuSource {
    /// The profile from the provider's plugin, which has this id.
    Plugin(&'static str),
    /// The legacy hooks of the provider's plugin.
    LegacyHooks(&'static str),
    /// The profile from the plugin that is the fallback for the row's dialect.
    DialectFallback(&'static str),
    /// The row, which says that the model does not reason or lists its efforts.
    Row,
    /// Nothing: this is the generic menu, which the model may not match.
    Generic,
}

impl Policy {
    fn new(menu: Profile, default: OwnDefault, source: MenuSource) -> Policy {
        let menu = menu.sorted();
        let declared = if let OwnDefault::Declared(level) = default { Some(level) } else { None };
        Policy { menu, remapped: Level::ALL.map(|level| remap(&menu, declared, level)), default, source }
    }

    /// The menu, in order.
    pub fn levels(&self) -> impl Iterator<Item = Offer> + Clone + '_ {
        self.menu.offers()
    }

    /// Whether the level is on the menu, so that a person may choose it.
    #[inline]
    pub fn offers(&self, level: Level) -> bool {
        self.menu.has(level)
    }

    /// The level that applies when `level` is stored or configured.
    #[inline]
    pub fn remap(&self, level: Level) -> Level {
        self.remapped[level as usize]
    }

    /// The level that applies when nothing is stored or configured.
    pub fn default_level(&self) -> Level {
        self.remap(self.default.level())
    }

    /// What gave the menu.
    pub fn source(&self) -> MenuSource {
        self.source
    }

    pub(crate) fn own_default(&self) -> OwnDefault {
        self.default
    }

    /// The levels as people see them, in order.
    pub fn labels(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.levels().map(|offer| offer.label)
    }

    /// The level that a plugin is given for `level`: never ultra, and none if the model has no control.
    pub(crate) fn native(&self, level: Level) -> Option<Level> {
        let level = if level == Level::Ultra { highest(&self.menu, u8::MAX).unwrap_or(Level::Off) } else { level };
        self.offers(level).then_some(level)
    }

    /// Without the levels above the operator's ceiling. `None` if that leaves nothing.
    pub(crate) fn up_to(&self, ceiling: Level) -> Option<Policy> {
        let above = self.levels().filter(|offer| is_above(offer.level, ceiling));
        let menu = above.fold(self.menu, |menu, offer| menu.without(&[offer.level]));
        menu.offers().next().map(|_| Policy::new(menu, self.default, self.source))
    }
}

/// A plugin's own ranks do not count here, and adaptive may think as hard as high.
pub(crate) fn is_above(level: Level, ceiling: Level) -> bool {
    let level = if level == Level::Adaptive { Level::High } else { level };
    level.rank() > ceiling.rank()
}

fn remap(menu: &Profile, declared: Option<Level>, level: Level) -> Level {
    if menu.has(level) {
        return level;
    }
    let for_adaptive =
        declared.filter(|&default| level == Level::Adaptive && default != Level::Off && menu.has(default));
    let reach = if matches!(level, Level::XHigh | Level::Max) { u8::MAX } else { level.rank() };
    let lowest = || efforts(menu).min_by_key(|offer| (offer.rank, offer.level != Level::Adaptive));
    for_adaptive.or_else(|| highest(menu, reach)).or_else(|| Some(lowest()?.level)).unwrap_or(Level::Off)
}

/// The highest effort whose rank is within `reach`.
fn highest(menu: &Profile, reach: u8) -> Option<Level> {
    let within = efforts(menu).filter(|offer| offer.rank <= reach);
    within.max_by_key(|offer| (offer.rank, offer.level != Level::Adaptive)).map(|offer| offer.level)
}

/// The levels at which the provider itself thinks.
fn efforts(menu: &Profile) -> impl Iterator<Item = Offer> {
    menu.offers().filter(|offer| !matches!(offer.level, Level::Off | Level::Ultra))
}

impl Serialize for Policy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Remap<'a>(&'a Policy);

        impl Serialize for Remap<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(Level::ALL.into_iter().zip(self.0.remapped))
            }
        }

        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("levels", &self.levels().collect::<Vec<_>>())?;
        let default = if self.default == OwnDefault::Unknown { Level::Off } else { self.default_level() };
        fields.serialize_entry("defaultLevel", &default)?;
        fields.serialize_entry("remap", &Remap(self))?;
        fields.serialize_entry("menuSource", &self.source)?;
        fields.end()
    }
}

impl fmt::Display for MenuSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            MenuSource::Plugin(id) => write!(f, "plugin {id}"),
            MenuSource::LegacyHooks(id) => write!(f, "legacy hooks of plugin {id}"),
            MenuSource::DialectFallback(id) => write!(f, "plugin {id}, for the row's dialect"),
            MenuSource::Row => f.write_str("catalog row"),
            MenuSource::Generic => f.write_str("generic fallback"),
        }
    }
}

impl Serialize for MenuSource {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
