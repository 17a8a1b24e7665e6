//! Fast mode, which Anthropic sells as a speed on some models and as a service tier on others.

use thinkdial_plugin_api::{
    Auth, Edits, Fast, Request,
    vendor::{
        Version,
        claude::{Claude, Line},
        configured_tier,
    },
};

const TIER: &str = "/service_tier";
const PRIORITY: &str = "auto";
const STANDARD: &str = "standard_only";

/// The first version of each line that takes `speed`.
const SPEED_SINCE: [(Line, Version); 3] =
    [(Line::Opus, Version(4, 8)), (Line::Fable, Version(5, 2)), (Line::Mythos, Version(5, 2))];

pub(crate) fn write(request: &Request<'_>, claude: &Claude, edits: &mut Edits) {
    let has_speed = SPEED_SINCE.iter().any(|&(line, since)| claude.is(line, since));
    let has_tiers = !claude.is(Line::Opus, Version(5, 0)) && !claude.is(Line::Sonnet, Version(5, 0));
    if !has_tiers {
        edits.remove(TIER).because("the model has no service tiers");
    }
    let configured = configured_tier(request, &[PRIORITY, STANDARD]);
    if request.fast == Fast::Unset && configured.is_none() {
        return;
    }
    let direct = request.auth == Auth::ApiKey && request.goes_to(&["api.anthropic.com"]);
    let tier = match (request.fast, configured) {
        // A request without a tier may be given the priority one, so a ban has to name the other.
        (Fast::Forbidden, _) if direct && has_tiers => {
            edits.set(TIER, STANDARD).because("fastModeAllowed is false");
            return;
        }
        (Fast::Forbidden, _) if request.body.get(TIER) == Some(PRIORITY) => {
            edits.remove(TIER).because("fastModeAllowed is false");
            return;
        }
        (_, Some(_)) if !direct || !has_tiers => {
            edits.note("The configured service tier is not sent: this model or route takes none.");
            return;
        }
        _ if !direct => return,
        (_, Some(tier)) => tier,
        (Fast::On, None) if has_speed => {
            edits.set("/speed", "fast").add_to_header("anthropic-beta", "fast-mode-2026-02-01");
            edits.remove(TIER).because("fast mode replaces it");
            return;
        }
        (_, None) if has_speed => {
            edits.remove("/speed").because("fast mode is off");
            return;
        }
        (Fast::On, None) => PRIORITY,
        (_, None) => STANDARD,
    };
    if has_tiers && !request.body.has(TIER) {
        edits.set(TIER, tier);
    }
}
