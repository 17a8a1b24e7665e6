//! Builds a policy from a plugin's answer and the row's facts.

use thinkdial_plugin_api::{EMBEDDED_RUNTIME, Facts, Level, Level::*, Mapping, Profile, Ultra as UltraRule};

use super::{MenuSource, OwnDefault, Policy, efforts, legacy::LegacyAnswers, remap};
use crate::{Result, plugin::Plugin, subject::Subject};

impl Policy {
    pub(crate) fn build(subject: &Subject<'_>) -> Result<Policy> {
        let facts = subject.facts();
        let (profile, source) = match ask_plugins(subject)? {
            Answer::Profile(profile, source) if profile.is_sticky() => (narrowed(profile, facts), source),
            _ if facts.reasoning() == Some(false) => (Profile::new(&[Off]).default(Off), MenuSource::Row),
            Answer::Profile(profile, source) => (narrowed(profile, facts), source),
            Answer::Legacy(answers, source) => (narrowed(answers.adapt(generic(facts)), facts), source),
            Answer::None => {
                let profile = narrowed(generic(facts), facts);
                let is_guess = profile == Profile::BASE && facts.efforts().is_none() && facts.levels().is_none();
                (profile, if is_guess { MenuSource::Generic } else { MenuSource::Row })
            }
        };
        let default = match (profile.declared_default().filter(|&level| profile.has(level)), facts.reasoning()) {
            (Some(level), _) => OwnDefault::Declared(level),
            (None, Some(true)) => OwnDefault::Implied(remap(&profile, None, Medium)),
            (None, Some(false)) => OwnDefault::Implied(Off),
            (None, None) => OwnDefault::Unknown,
        };
        let menu = if offers_ultra(subject, &profile) { profile.with(&[Ultra]) } else { profile };
        Ok(Policy::new(menu, default, source))
    }
}

#[expect(clippy::large_enum_variant, reason = "it lives for one call, and a box would allocate")]
enum Answer {
    Profile(Profile, MenuSource),
    Legacy(LegacyAnswers, MenuSource),
    None,
}

/// The provider's plugin, then its legacy hooks, then the plugin that stands in for the row's dialect.
fn ask_plugins(subject: &Subject<'_>) -> Result<Answer> {
    let registry = &subject.state.registry;
    let ask = |plugin: &Plugin| plugin.call(|hooks| hooks.resolve_thinking_profile(&subject.context(plugin)));
    registry.check_not_broken(&subject.provider)?;
    if let Some(owner) = subject.owner() {
        if let Some(profile) = ask(owner)? {
            return Ok(Answer::Profile(profile, MenuSource::Plugin(owner.id())));
        }
        if let Some(answers) = LegacyAnswers::ask(owner, &subject.context(owner))? {
            return Ok(Answer::Legacy(answers, MenuSource::LegacyHooks(owner.id())));
        }
    }
    let Some(fallback) = subject.facts().dialect().and_then(|dialect| registry.profile_fallback(dialect)) else {
        return Ok(Answer::None);
    };
    Ok(ask(fallback)?
        .map_or(Answer::None, |profile| Answer::Profile(profile, MenuSource::DialectFallback(fallback.id()))))
}

/// The base menu, plus the higher levels that the row names.
fn generic(facts: Facts<'_>) -> Profile {
    let listed = [facts.efforts(), facts.levels()].map(Option::unwrap_or_default).concat();
    let is_named = |level: &Level| {
        listed.contains(&level.as_str()) || (matches!(level, XHigh | Max) && facts.word(*level).is_some())
    };
    [Adaptive, XHigh, Max, Ultra].into_iter().filter(is_named).fold(Profile::BASE, |menu, level| menu.with(&[level]))
}

/// Without the levels that the row's map sets to `null`, or that its list of levels lacks.
fn narrowed(profile: Profile, facts: Facts<'_>) -> Profile {
    let profile = facts.levels().map_or(profile, |words| within(profile, &words));
    let removable = Level::ALL.into_iter().filter(|level| !matches!(level, Adaptive | Ultra));
    let removed = removable.filter(|&level| facts.mapping(level) == Some(Mapping::Removed));
    removed.fold(profile, |menu, level| menu.without(&[level]))
}

/// Adaptive is no control of its own, so it stays as long as the model can be told to think at all.
fn within(profile: Profile, words: &[&str]) -> Profile {
    let listed = Profile::from_words(words.iter().copied());
    let listed = if efforts(&listed).next().is_some() { listed.with(&[Adaptive]) } else { listed };
    let unlisted = Level::ALL.into_iter().filter(|&level| !listed.has(level));
    let menu = unlisted.fold(profile, |menu, level| menu.without(&[level]));
    if words.contains(&"on") { menu.label(Low, "on") } else { menu }
}

fn offers_ultra(subject: &Subject<'_>, profile: &Profile) -> bool {
    let rule = subject.runtime.as_deref().and_then(|runtime| match runtime {
        EMBEDDED_RUNTIME => Some(UltraRule::Always),
        _ => subject.state.registry.ultra_rule(runtime),
    });
    match rule {
        Some(UltraRule::Always) => true,
        Some(UltraRule::WhenThinking) => efforts(profile).next().is_some(),
        _ => false,
    }
}
