//! Google's model families.

use thinkdial_plugin_api::{
    Facts,
    Level::*,
    Model, Profile,
    vendor::{Ladder, Version, lists_efforts},
};

pub(crate) struct Family {
    pub menu: Profile,
    pub control: Control,
}

#[derive(Clone, Copy)]
pub(crate) enum Control {
    /// `thinkingBudget`. Low and medium are the same for every model.
    Budget {
        off: u64,
        minimal: u64,
        high: u64,
    },
    /// `thinkingLevel`, on a model that cannot stop.
    Level(Ladder),
    /// `thinkingLevel`, on a model that does not think without one.
    Gemma,
    Unknown,
}

const MENU: Profile = Profile::BASE.with(&[Adaptive]);

const GEMINI_4: Family = Family { menu: MENU, control: Control::Level(Ladder::new(&[Low, Medium, High])) };
const PRO_3: Family = Family {
    menu: Profile::new(&[Off, Low, Adaptive, High]).sticky(),
    control: Control::Level(Ladder::new(&[Low, High])),
};
const FLASH_3: Family =
    Family { menu: MENU.sticky(), control: Control::Level(Ladder::new(&[Minimal, Low, Medium, High])) };
const FLASH_3_7: Family = Family { menu: MENU.sticky(), control: Control::Level(Ladder::new(&[Low, Medium, High])) };
const PRO_2_5: Family = Family { menu: MENU, control: Control::Budget { off: 128, minimal: 128, high: 32_768 } };
const FLASH_2_5: Family = Family { menu: MENU, control: Control::Budget { off: 0, minimal: 128, high: 24_576 } };
const FLASH_LITE_2_5: Family = Family { menu: MENU, control: Control::Budget { off: 0, minimal: 512, high: 24_576 } };
const GEMMA_4: Family = Family { menu: MENU, control: Control::Gemma };

impl Family {
    pub(crate) fn of(model: &Model<'_>) -> Family {
        let id = model.id.to_ascii_lowercase();
        let after_slashes = id.match_indices('/').map(|(at, _)| &id[at + 1..]);
        std::iter::once(&*id).chain(after_slashes).find_map(|name| named(name, model.facts)).unwrap_or_else(|| {
            // A Gemini that is newer than this table takes the levels that its row lists.
            let listed = id.contains("gemini") && lists_efforts(model.facts);
            match (listed, model.facts.levels()) {
                (true, _) => Family { menu: MENU, control: Control::Level(Ladder::ANY) },
                // An import lists levels that there is no known way to send.
                (false, Some(_)) => Family { menu: Profile::new(&[]), control: Control::Unknown },
                (false, None) => Family { menu: MENU, control: Control::Unknown },
            }
        })
    }
}

fn named(name: &str, facts: Facts<'_>) -> Option<Family> {
    let Some(name) = name.strip_prefix("gemini-") else { return name.starts_with("gemma-4").then_some(GEMMA_4) };
    let (version, kind) = Version::read(name, '.').map_or((None, name), |(version, rest)| (Some(version), rest));
    let is = |word: &str| kind.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
    Some(match version {
        Some(Version(4, _)) if !lists_efforts(facts) => GEMINI_4,
        Some(Version(3, _)) if is("-pro") => PRO_3,
        Some(Version(3, 7..)) if is("-flash") => FLASH_3_7,
        Some(Version(3, _)) if is("-flash") => FLASH_3,
        Some(Version(2, 5)) if kind.starts_with("-pro") => PRO_2_5,
        Some(Version(2, 5)) if kind.starts_with("-flash-lite") => FLASH_LITE_2_5,
        Some(Version(2, 5)) if kind.starts_with("-flash") => FLASH_2_5,
        None if is("pro-latest") => PRO_3,
        None if is("flash-latest") || is("flash-lite-latest") => FLASH_3,
        _ => return None,
    })
}
