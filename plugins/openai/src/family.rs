//! OpenAI's model families.

use thinkdial_plugin_api::{
    Dialect, EMBEDDED_RUNTIME,
    Level::{self, *},
    Model, Profile,
    vendor::{Ladder, Version, chat::Format, lacks_effort_control},
};

use crate::CODEX;

pub(crate) struct Family {
    /// The GPT version, or 0.0 for a model of another name.
    pub version: Version,
    /// The efforts that it accepts, unless its row lists them.
    pub ladder: Ladder,
    menu: Menu,
}

/// A family's menu when its row says little. The built-in rows narrow it to the ladder.
#[derive(Clone, Copy, PartialEq)]
enum Menu {
    /// The ladder itself.
    Exact,
    /// GPT-5.6 Sol, Terra and Luna, which have max on every runtime.
    Trio,
    /// With xhigh, and with max outside Codex.
    Max,
    /// With xhigh.
    XHigh,
    /// A guess, which gives way to a row's list: with xhigh.
    LikelyXHigh,
    /// A guess too, without.
    LikelyBase,
}

const ALWAYS_TO_MAX: Ladder = Ladder::new(&[Low, Medium, High, XHigh, Max]);
const TO_MAX: Ladder = Ladder::new(&[Off, Low, Medium, High, XHigh, Max]);
const TO_XHIGH: Ladder = TO_MAX.without(Max);
const TO_HIGH: Ladder = TO_XHIGH.without(XHigh);

const WITH_XHIGH: Profile = Profile::BASE.with(&[XHigh]);
const WITH_MAX: Profile = WITH_XHIGH.with(&[Max]);

impl Family {
    pub(crate) fn of(id: &str) -> Family {
        let id = id.to_ascii_lowercase();
        let gpt = id.strip_prefix("gpt-").and_then(|rest| Version::read(rest, '.'));
        let (version, variant) = gpt.unwrap_or_default();
        let usual = match version {
            Version(5, 4 | 5) => Menu::XHigh,
            Version(5, 3) if variant.starts_with("-codex-spark") => Menu::XHigh,
            Version(5, 1) if variant.starts_with("-codex-max") => Menu::LikelyXHigh,
            Version(5, 2..) | Version(6.., _) => Menu::LikelyXHigh,
            _ => Menu::LikelyBase,
        };
        let (ladder, menu) = match (version, variant, undated(variant)) {
            (Version(6, 0), "-astra", _) => (ALWAYS_TO_MAX, Menu::Exact),
            (Version(6, 0), "-sol" | "-luna", _) => (TO_MAX, Menu::Exact),
            (Version(6, 1..), ..) => (ALWAYS_TO_MAX, usual),
            (Version(5, 6), "-sol" | "-terra" | "-luna", _) => (TO_MAX, Menu::Trio),
            (Version(5, 6), ..) => (TO_MAX, Menu::Max),
            (Version(5, 0), _, "-pro") => (Ladder::new(&[High]), usual),
            (Version(5, _), _, "-pro") => (Ladder::new(&[Medium, High, XHigh]), usual),
            (Version(5, _), ..) if variant.contains("-codex") => (TO_XHIGH.without(Off), usual),
            (Version(5, 2..=5), ..) => (TO_XHIGH, usual),
            (Version(5, 1), _, "") => (TO_HIGH, usual),
            (Version(5, 0), _, "" | "-mini" | "-nano") => (Ladder::new(&[Minimal, Low, Medium, High]), usual),
            _ => (TO_HIGH.without(Off), usual),
        };
        Family { version, ladder, menu }
    }

    /// Whether this is GPT-6 Astra.
    pub(crate) fn is_astra(&self) -> bool {
        self.menu == Menu::Exact && !self.ladder.has(Off)
    }

    /// `None` leaves the menu to the row's list of efforts.
    pub(crate) fn profile(&self, model: &Model<'_>) -> Option<Profile> {
        let facts = model.facts;
        if lacks_effort_control(facts) {
            return Some(if has_foreign_switch(model) { Profile::BASE } else { Profile::new(&[]) });
        }
        let codex = model.runtime == Some(CODEX);
        let native = codex && matches!(facts.dialect(), None | Some(Dialect::OPENAI_CHATGPT_RESPONSES));
        Some(match (self.menu, facts.efforts().map(listed_levels)) {
            (Menu::Exact, Some(listed)) => {
                [Medium, Low].into_iter().find(|&level| listed.has(level)).map_or(listed, |level| listed.default(level))
            }
            (Menu::Exact, None) if codex || !self.ladder.has(Off) => WITH_MAX.without(&[Off, Minimal]).default(Medium),
            (Menu::Exact, None) => WITH_MAX.without(&[Minimal]).default(Medium),
            (Menu::Trio, listed) if native => {
                let unlisted = |&level: &Level| !listed.is_some_and(|listed| listed.has(level));
                WITH_MAX.without(&[Off, Minimal].into_iter().filter(unlisted).collect::<Vec<_>>()).default(Medium)
            }
            (_, Some(listed)) if native => listed,
            (Menu::LikelyXHigh | Menu::LikelyBase, None) if native => WITH_MAX,
            (Menu::Trio, _) => WITH_MAX.default(Medium),
            (Menu::Max, _) if !codex => WITH_MAX,
            (Menu::Max | Menu::XHigh, _) => WITH_XHIGH,
            (Menu::LikelyXHigh | Menu::LikelyBase, Some(_)) => return None,
            (Menu::LikelyXHigh, None) if self.ladder.has(Max) && facts.word(Max).is_some() => WITH_MAX,
            (Menu::LikelyXHigh, None) => WITH_XHIGH,
            (Menu::LikelyBase, None) => Profile::BASE,
        })
    }
}

/// Whether this is another maker's model, configured under `openai` with a switch of its own.
fn has_foreign_switch(model: &Model<'_>) -> bool {
    model.facts.dialect() == Some(Dialect::OPENAI_COMPLETIONS)
        && matches!(model.runtime, None | Some(EMBEDDED_RUNTIME))
        && Format::of(model.facts).is_some_and(|format| format.has_switch() && format != Format::OpenRouter)
}

fn listed_levels(efforts: Vec<&str>) -> Profile {
    let level = |effort: &str| Ladder::rung(effort).or(Level::from_id(&effort.to_ascii_lowercase()));
    Profile::new(&efforts.into_iter().filter_map(level).filter(|&level| level != Adaptive).collect::<Vec<_>>())
}

/// Without a snapshot's `-2025-08-07`.
fn undated(variant: &str) -> &str {
    variant.split_once("-20").map_or(variant, |(name, _)| name)
}
