//! What holds for parsing any message. The property tests and the fuzzer share it.

use std::collections::HashSet;

use thinkdial::directive::{self, Directives};
use thinkdial_plugin_api::is_space;

const NAMES: [&str; 9] = ["t", "think", "thinking", "fast", "v", "verbose", "trace", "reason", "reasoning"];

pub(crate) fn check(message: &str) {
    let parsed = directive::parse(message);
    if parsed.directives == Directives::default() {
        assert_eq!((&*parsed.text, parsed.directive_only), (message, false));
        return;
    }
    assert!(parsed.text.len() < message.len(), "a directive stayed in {message:?}");
    assert_eq!(parsed.directive_only, parsed.text.is_empty(), "{message:?}");
    assert_eq!(parsed.directive_only, parsed.text.chars().all(is_space), "{message:?}");
    assert!(lacks_only_directives(message, &parsed.text), "{message:?} became {:?}", parsed.text);
}

/// Searches for a way to get `kept` from `message` by cutting out nothing but directives and whitespace beside them.
fn lacks_only_directives(message: &str, kept: &str) -> bool {
    let mut seen = HashSet::new();
    let mut open = vec![(message, kept)];
    while let Some((rest, wanted)) = open.pop() {
        if rest.is_empty() && wanted.is_empty() {
            return true;
        }
        if seen.insert((rest.len(), wanted.len())) {
            let slash = message.len() - rest.trim_start_matches(is_space).len();
            if slash == 0 || message[..slash].ends_with(is_space) {
                open.extend(after_directive(&message[slash..]).into_iter().map(|rest| (rest, wanted)));
            }
            open.extend(rest.chars().next().and_then(|c| rest.strip_prefix(c).zip(wanted.strip_prefix(c))));
        }
    }
    false
}

/// Everything that may be left of `text` once a directive at its start is cut out.
fn after_directive(text: &str) -> Vec<&str> {
    let Some(text) = text.strip_prefix('/') else { return Vec::new() };
    let after_name = text.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    if !NAMES.contains(&text[..text.len() - after_name.len()].to_ascii_lowercase().as_str()) {
        return Vec::new();
    }
    let after_bot = after_name.strip_prefix('@').map_or(after_name, after_word);
    let bare = after_gap(after_bot).strip_prefix(':').unwrap_or(after_bot);
    let word = after_gap(bare);
    let mut ends = vec![bare, after_word(word)];
    if word.get(.."extra".len()).is_some_and(|start| start.eq_ignore_ascii_case("extra")) {
        ends.push(after_word(after_gap(after_word(word))));
    }
    let spaces = |end: &str| end.len() - end.trim_start_matches(is_space).len();
    ends.into_iter().flat_map(|end| (0..=spaces(end)).filter_map(|len| end.get(len..))).collect()
}

fn after_gap(text: &str) -> &str {
    text.trim_start_matches(|c| is_space(c) && c != '\n' && c != '\r')
}

fn after_word(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '\u{c0}'..='\u{24f}'))
}
