//! The settings that directives change, and the words for their values.

use std::fmt;

use serde::{Serialize, Serializer};
use thinkdial_plugin_api::{Level, is_space};

/// A value that people name with a word, in a directive, a configuration or a method call.
pub trait Setting: Copy + PartialEq {
    /// Every canonical word, joined by `|`.
    const WORDS: &str;

    /// The value that `word` stands for, in any of its spellings and any case.
    fn parse(word: &str) -> Option<Self>;

    /// The canonical word.
    fn as_str(self) -> &'static str;
}

impl Setting for Level {
    const WORDS: &str = "off|minimal|low|medium|high|xhigh|adaptive|max|ultra";

    fn parse(word: &str) -> Option<Self> {
        Level::normalize(word)
    }

    fn as_str(self) -> &'static str {
        Level::as_str(self)
    }
}

/// Declares a setting whose first value is its default, with each value's canonical word and other spellings.
macro_rules! setting {
    ($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $value:ident = $word:literal $(| $alias:literal)*,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$meta])* $value,)+
        }

        impl Setting for $name {
            const WORDS: &str = concat!($("|", $word),+).split_at(1).1;

            fn parse(word: &str) -> Option<Self> {
                let word = word.trim_matches(is_space);
                let is_among = |spellings: &[&str]| spellings.iter().any(|known| known.eq_ignore_ascii_case(word));
                $(if is_among(&[$word $(, $alias)*]) {
                    return Some(Self::$value);
                })+
                None
            }

            fn as_str(self) -> &'static str {
                match self {
                    $(Self::$value => $word,)+
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }
    };
}

setting! {
    /// Whether to ask for a provider's faster, dearer tier (`/fast`).
    FastMode {
        /// Never.
        #[default]
        Off = "off" | "false" | "no" | "0" | "disable" | "disabled" | "normal",
        /// For every model call.
        On = "on" | "true" | "yes" | "1" | "enable" | "enabled" | "fast",
        /// For the calls that start early in a run.
        Auto = "auto" | "automatic",
    }
}

impl FastMode {
    /// As sessions spell it in JSON: `true`, `false` or `"auto"`.
    pub fn to_json(self) -> serde_json::Value {
        match self {
            FastMode::Auto => self.as_str().into(),
            _ => (self == FastMode::On).into(),
        }
    }
}

setting! {
    /// How much of its tool use a run shows (`/verbose`).
    Verbosity {
        /// Failures only.
        #[default]
        Off = "off" | "false" | "no" | "0",
        /// A line as each tool starts.
        On = "on" | "minimal" | "true" | "yes" | "1",
        /// Commands, results and errors too.
        Full = "full" | "all" | "everything",
    }
}

setting! {
    /// Whether plugins' diagnostic lines follow an answer (`/trace`).
    TraceLevel {
        /// They do not.
        #[default]
        Off = "off" | "false" | "no" | "0",
        /// They do.
        On = "on" | "true" | "yes" | "1",
        /// They do, with how each setting was resolved and the request's edits.
        Raw = "raw" | "unfiltered",
    }
}

setting! {
    /// Whether the user sees the model's reasoning (`/reasoning`).
    ReasoningVisibility {
        /// Never.
        #[default]
        Off = "off" | "false" | "no" | "0" | "hide" | "hidden" | "disable" | "disabled",
        /// As a message of its own, before the answer.
        On = "on" | "true" | "yes" | "1" | "show" | "visible" | "enable" | "enabled",
        /// As a live preview that the answer replaces.
        Stream = "stream" | "streaming" | "draft" | "live",
    }
}

setting! {
    /// How a verbose tool summary words its detail (`toolProgressDetail`).
    ToolDetail {
        /// A short description.
        #[default]
        Explain = "explain",
        /// Shell commands as typed, and other details unshortened.
        Raw = "raw",
    }
}

/// The layer that decided a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// This message.
    Inline,
    /// The session's stored choice.
    Session,
    /// The agent's default.
    Agent,
    /// The agent's parameters for this model.
    AgentModel,
    /// The parameters that all agents share for this model.
    Model,
    /// `agents.defaults`.
    Global,
    /// The default that the model's plugin declares.
    Provider,
    /// Nothing set it.
    Fallback,
}

impl Source {
    /// The name that results carry.
    pub fn as_str(self) -> &'static str {
        ["inline", "session", "agent", "agent-model", "model", "global", "provider", "fallback"][self as usize]
    }
}

impl Serialize for Source {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
