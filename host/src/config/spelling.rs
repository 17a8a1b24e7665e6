//! Near misses of keys, and paths as messages show them.

use std::fmt::Write;

/// Longer text is no misspelling of anything, and is cut in messages.
const LONGEST: usize = 80;

/// A key without its case and punctuation.
pub(super) fn fold(key: &str) -> String {
    key.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether `key` could be a slip for `known`. A short key leaves less room for one.
pub(super) fn is_near(key: &str, known: &str) -> bool {
    if key.len() > LONGEST {
        return false;
    }
    let (key, known) = (fold(key), fold(known));
    let slips = match known.len() {
        0..=3 => 0,
        4..=7 => 1,
        _ => 2,
    };
    key.len().abs_diff(known.len()) <= slips && strsim::osa_distance(&key, &known) <= slips
}

/// The known key that an unknown one was probably meant to be.
pub(super) fn suggest<'a>(key: &str, known: &[&'a str]) -> Option<&'a str> {
    let folded = fold(key);
    // A session's `thinkingLevel` or `fastMode` is an agent's `thinkingDefault` or `fastModeDefault`.
    let as_default = format!("{}default", folded.strip_suffix("level").unwrap_or(&folded));
    let slips = known.iter().filter(|known| is_near(key, known));
    let nearest = slips.min_by_key(|known| strsim::osa_distance(&folded, &fold(known)));
    nearest.or_else(|| known.iter().find(|known| known.eq_ignore_ascii_case(&as_default))).copied()
}

/// Text from the file, quoted and short enough for one line.
pub(super) fn quote(text: &str) -> String {
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Extends a path such as `agents.defaults.models["acme/large"]` by a key.
pub(super) fn push_key(path: &mut String, key: &str) {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-$".contains(&byte);
    if (1..=LONGEST).contains(&key.len()) && key.bytes().all(is_plain) {
        path.push_str(if path.is_empty() { "" } else { "." });
        path.push_str(key);
    } else {
        _ = write!(path, "[{}]", quote(key));
    }
}

/// Extends a path by a position in a list.
pub(super) fn push_index(path: &mut String, index: usize) {
    _ = write!(path, "[{index}]");
}
