//! Input that people mistype and servers garble.

use std::collections::BTreeSet;

use crate::limits;

/// What a server might say to a discovery request.
pub(super) const REPLIES: [&str; 6] = ["", "null", "[]", "{}", "{\"", "<html>é</html>"];

/// Ids that are odd in themselves, and ids that start like real ones and so reach the code that reads them.
pub(super) fn ids<'a>(real: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
    let strange = ["", "-", "/", ".", ":", "0", "é", "İ", "模型", "🤖", "a b", "a\0b", "\"\\", "../..", "%s{}"];
    let mut ids = BTreeSet::from(strange.map(String::from));
    ids.insert("x".repeat(limits::NAME.bytes));
    // Cut short, in the middle of a character to code that counts bytes, and too large for any integer.
    let endings = ["", "é", &"9".repeat(40)];
    for id in real {
        let starts = id.char_indices().map(|(at, _)| &id[..at]).chain([id]);
        ids.extend(starts.flat_map(|start| endings.map(|ending| format!("{start}{ending}"))));
        ids.insert(id.to_uppercase());
    }
    ids
}
