//! The levels that a model offers.

use std::fmt;

use serde::Serialize;

use crate::{Level, abi};

/// A model's menu, as its plugin declares it. It can be built in a `const`, so a plugin can be a table.
///
/// ```
/// # use thinkdial_plugin_api::{Level::*, Profile};
/// const SWITCH: Profile = Profile::new(&[Off, Low]).label(Low, "on").default(Off);
/// assert_eq!(SWITCH.offers().map(|offer| offer.label).collect::<Vec<_>>(), ["off", "on"]);
/// ```
#[derive(Clone, Copy)]
pub struct Profile(pub(crate) abi::Profile);

/// One entry of a menu.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Offer {
    /// The level that is stored and validated.
    #[serde(rename = "id")]
    pub level: Level,
    /// What people see.
    pub label: &'static str,
    /// Its place in the menu, which also decides where a missing level is remapped to.
    #[serde(skip)]
    pub rank: u8,
}

impl Profile {
    /// Off, minimal, low, medium and high.
    pub const BASE: Profile = Profile::new(&[Level::Off, Level::Minimal, Level::Low, Level::Medium, Level::High]);
    /// [`BASE`](Self::BASE) with adaptive, xhigh and max.
    pub const FULL: Profile = Profile::BASE.with(&[Level::Adaptive, Level::XHigh, Level::Max]);
    /// Off, and low shown as "on".
    pub const SWITCH: Profile = Profile::new(&[Level::Off, Level::Low]).label(Level::Low, "on");

    /// Offers these levels. None at all is an answer too: the model has no control.
    pub const fn new(levels: &[Level]) -> Profile {
        Profile(abi::Profile::EMPTY).with(levels)
    }

    /// Offers the levels that these words name, read as a person's input is. Unknown words are dropped.
    pub fn from_words<'a>(words: impl IntoIterator<Item = &'a str>) -> Profile {
        words.into_iter().filter_map(Level::normalize).fold(Profile::new(&[]), |profile, level| profile.with(&[level]))
    }

    /// Also offers these levels.
    pub const fn with(mut self, mut levels: &[Level]) -> Profile {
        while let [level, rest @ ..] = levels {
            if !self.has(*level) {
                self.0.order[self.0.len as usize] = *level as u8;
                self.0.len += 1;
                self = self.rank(*level, level.rank()).label(*level, level.as_str());
            }
            levels = rest;
        }
        self
    }

    /// Stops offering these levels.
    pub const fn without(mut self, mut levels: &[Level]) -> Profile {
        while let [level, rest @ ..] = levels {
            if let Some(mut place) = self.place(*level) {
                self.0.len -= 1;
                while place < self.0.len as usize {
                    self.0.order[place] = self.0.order[place + 1];
                    place += 1;
                }
            }
            levels = rest;
        }
        self
    }

    /// Shows an offered level under another name.
    pub const fn label(mut self, level: Level, label: &'static str) -> Profile {
        self.0.labels[level as usize] = abi::text(label);
        self
    }

    /// Gives an offered level another rank than [`Level::rank`].
    pub const fn rank(mut self, level: Level, rank: u8) -> Profile {
        self.0.ranks[level as usize] = rank;
        self
    }

    /// Declares the level that applies when nobody has chosen one.
    pub const fn default(mut self, level: Level) -> Profile {
        self.0.default = level as u8;
        self
    }

    /// Keeps this menu even where a row says `reasoning: false`, for a model that is known to think regardless.
    pub const fn sticky(mut self) -> Profile {
        self.0.sticky = 1;
        self
    }

    /// Whether the level is offered.
    #[inline]
    pub const fn has(&self, level: Level) -> bool {
        self.place(level).is_some()
    }

    #[inline]
    const fn place(&self, level: Level) -> Option<usize> {
        let mut place = 0;
        while place < self.0.len as usize {
            if self.0.order[place] == level as u8 {
                return Some(place);
            }
            place += 1;
        }
        None
    }

    /// The offered levels. Those that only a newer API knows are skipped.
    #[inline]
    pub fn offers(&self) -> impl Iterator<Item = Offer> + Clone + '_ {
        let levels = self.0.order.iter().take(self.0.len.into()).filter_map(|&code| abi::decode_level(code));
        levels.map(|level| {
            let index = level as usize;
            Offer { level, label: self.0.labels[index].as_str(), rank: self.0.ranks[index] }
        })
    }

    /// The same profile in menu order: by rank, and as declared where ranks are equal.
    pub fn sorted(mut self) -> Profile {
        let abi::Profile { order, len, ranks, .. } = &mut self.0;
        order[..usize::from(*len)].sort_by_key(|&code| ranks.get(usize::from(code)).copied());
        self
    }

    /// The level given to [`default`](Self::default), offered or not.
    pub fn declared_default(&self) -> Option<Level> {
        abi::decode_level(self.0.default)
    }

    /// Whether [`sticky`](Self::sticky) was called.
    pub const fn is_sticky(&self) -> bool {
        self.0.sticky != 0
    }
}

impl PartialEq for Profile {
    fn eq(&self, other: &Profile) -> bool {
        self.offers().eq(other.offers()) && (self.0.default, self.0.sticky) == (other.0.default, other.0.sticky)
    }
}

impl Eq for Profile {}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Profile")
            .field("offers", &self.offers().collect::<Vec<_>>())
            .field("default", &self.declared_default())
            .field("sticky", &self.is_sticky())
            .finish()
    }
}

/// The refusal of a level that a model lacks, in the words that `/think` and tools share.
pub fn unsupported_level<'a>(
    level: Level,
    provider: &str,
    model: &str,
    labels: impl Iterator<Item = &'a str>,
) -> String {
    let refusal = format!("Thinking level \"{level}\" is not supported for {provider}/{model}.");
    match labels.collect::<Vec<_>>().join(", ").as_str() {
        "" => format!("{refusal} It has no levels to choose from."),
        labels => format!("{refusal} Use one of: {labels}."),
    }
}
