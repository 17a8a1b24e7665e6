//! The nine thinking levels and the words that name them.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// How hard a model is asked to think.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)] // The numbers cross the ABI, so they never change.
pub enum Level {
    /// No thinking.
    Off = 0,
    /// The least thinking that is not none.
    Minimal = 1,
    /// A little thinking; also "on" for a model that only has a switch.
    Low = 2,
    /// The usual amount.
    Medium = 3,
    /// The model decides how much.
    Adaptive = 4,
    /// A lot.
    High = 5,
    /// More than high.
    XHigh = 6,
    /// The most that the provider offers.
    Max = 7,
    /// A host mode: the model's highest effort, plus guidance to plan and verify. Never sent to a provider.
    Ultra = 8,
}

impl Level {
    /// Every level, in menu order.
    pub const ALL: [Level; 9] = {
        use Level::*;
        [Off, Minimal, Low, Medium, Adaptive, High, XHigh, Max, Ultra]
    };

    /// The canonical id, which is what sessions store.
    pub const fn as_str(self) -> &'static str {
        ["off", "minimal", "low", "medium", "adaptive", "high", "xhigh", "max", "ultra"][self as usize]
    }

    /// The level's place in a menu, unless a profile gives it another.
    pub const fn rank(self) -> u8 {
        [0, 10, 20, 30, 30, 40, 60, 70, 80][self as usize]
    }

    /// The level with exactly this canonical id.
    pub fn from_id(id: &str) -> Option<Level> {
        Level::ALL.into_iter().find(|level| level.as_str() == id)
    }

    /// The level that a person means by `word`, in any case and any of its spellings.
    ///
    /// ```
    /// # use thinkdial_plugin_api::Level;
    /// assert_eq!(Level::normalize(" Extra-High "), Some(Level::XHigh));
    /// assert_eq!(Level::normalize("big"), None);
    /// ```
    pub fn normalize(word: &str) -> Option<Level> {
        let word = word.trim_matches(is_space);
        let mut buffer = [0; LONGEST_SPELLING];
        let exact = lowercase(word.chars(), &mut buffer).and_then(exact_spelling);
        exact.or_else(|| {
            let letters = word.chars().filter(|&c| !is_space(c) && c != '_' && c != '-');
            lowercase(letters, &mut buffer).and_then(loose_spelling)
        })
    }
}

const LONGEST_SPELLING: usize = "think-harder".len();

fn exact_spelling(word: &[u8]) -> Option<Level> {
    Some(match word {
        b"off" | b"none" => Level::Off,
        b"minimal" | b"min" | b"think" => Level::Minimal,
        b"low" | b"on" | b"enable" | b"enabled" | b"thinkhard" | b"think-hard" | b"think_hard" => Level::Low,
        b"medium" | b"med" | b"mid" | b"harder" | b"thinkharder" | b"think-harder" => Level::Medium,
        b"high" | b"highest" | b"ultrathink" | b"thinkhardest" => Level::High,
        _ => return None,
    })
}

/// The spellings in which separators do not count.
fn loose_spelling(word: &[u8]) -> Option<Level> {
    Some(match word {
        b"adaptive" | b"auto" => Level::Adaptive,
        b"xhigh" | b"extrahigh" => Level::XHigh,
        b"max" | b"maximum" => Level::Max,
        b"ultra" => Level::Ultra,
        _ => return None,
    })
}

/// Lower-cases without allocating. `None` if the word is too long or too foreign to be a level.
fn lowercase(word: impl Iterator<Item = char>, buffer: &mut [u8]) -> Option<&[u8]> {
    let mut len = 0;
    for letter in word {
        *buffer.get_mut(len)? = u8::try_from(letter).ok()?.to_ascii_lowercase();
        len += 1;
    }
    Some(&buffer[..len])
}

/// Whitespace as the specification has it: Unicode's, with the byte-order mark and without U+0085.
pub fn is_space(c: char) -> bool {
    c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}')
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A word that names no level.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownLevel(String);

impl fmt::Display for UnknownLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} is not a thinking level; use one of {}", self.0, Level::ALL.map(Level::as_str).join(", "))
    }
}

impl std::error::Error for UnknownLevel {}

impl FromStr for Level {
    type Err = UnknownLevel;

    fn from_str(word: &str) -> Result<Level, UnknownLevel> {
        Level::normalize(word).ok_or_else(|| UnknownLevel(word.chars().take(64).collect()))
    }
}

impl Serialize for Level {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Level {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Level, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
