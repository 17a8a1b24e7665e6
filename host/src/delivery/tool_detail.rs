//! A tool's emoji and label, and a few words on what a call of it is about.

use serde_json::Value;

use super::{ToolCall, markup};
use crate::ToolDetail;

/// The longest detail that `explain` shows, and the longest label, in UTF-16 units.
const MAX_SHORT: usize = 120;

/// The arguments that say what a call is about. No other is shown, since it may be a file's content or a secret.
const PATH_KEYS: [&str; 3] = ["path", "file_path", "filePath"];
const OTHER_KEYS: [&str; 6] = ["action", "url", "query", "pattern", "name", "model"];

pub(super) fn emoji(name: &str) -> &'static str {
    match name.to_ascii_lowercase().as_str() {
        "exec" | "bash" | "shell" => "🛠️",
        "read" => "📖",
        "write" => "✍️",
        "edit" => "📝",
        "web_search" => "🔎",
        "web_fetch" => "📄",
        "browser" => "🌐",
        _ => "🧩",
    }
}

/// `my_tool` is `My Tool`. Models write the name, so only its letters and digits are kept.
pub(super) fn label(name: &str) -> String {
    let capitalized = |word: &str| {
        let mut letters = word.chars();
        Some(letters.next()?.to_uppercase().chain(letters).collect::<String>())
    };
    let words: Vec<String> = name.split(|c: char| !c.is_alphanumeric()).filter_map(capitalized).collect();
    if words.is_empty() { "Tool".into() } else { shortened(&words.join(" ")) }
}

/// The detail of a call that runs no command.
pub(super) fn describe(ToolCall { name, arguments }: ToolCall<'_>, detail: ToolDetail) -> Option<String> {
    let argument = |key: &str| {
        let value = text(arguments, key)?;
        Some(if key == "url" && detail == ToolDetail::Explain { public_address(value) } else { value.to_owned() })
    };
    let path = || PATH_KEYS.into_iter().find_map(argument);
    let described = match name.to_ascii_lowercase().as_str() {
        "read" => format!("{}from {}", line_range(arguments).unwrap_or_default(), path()?),
        "write" => format!("to {}", path()?),
        "edit" => format!("in {}", path()?),
        "web_search" => format!("for \"{}\"", argument("query")?),
        "web_fetch" => format!("from {}", argument("url")?),
        _ => {
            let others = OTHER_KEYS.into_iter().filter_map(|key| Some((key, argument(key)?)));
            match path().map(|path| ("path", path)).into_iter().chain(others).collect::<Vec<_>>().as_slice() {
                [] => return None,
                [(_, only)] => only.clone(),
                several => several.iter().map(|(key, value)| format!("{key} {value}")).collect::<Vec<_>>().join(", "),
            }
        }
    };
    Some(if detail == ToolDetail::Explain { shortened(&described) } else { described })
}

fn line_range(arguments: &Value) -> Option<String> {
    let (first, count) = (arguments["offset"].as_u64().unwrap_or(1), arguments["limit"].as_u64()?);
    Some(format!("lines {first}-{} ", first.checked_add(count.checked_sub(1)?)?))
}

/// An argument that is a string and not blank.
pub(super) fn text<'a>(arguments: &'a Value, key: &str) -> Option<&'a str> {
    arguments[key].as_str().map(str::trim).filter(|text| !text.is_empty())
}

/// An address without its user, password and query, where keys travel.
pub(super) fn public_address(url: &str) -> String {
    let url = url.split(['?', '#']).next().unwrap_or(url);
    let (scheme, rest) = url.split_at(url.find("://").map_or(0, |at| at + "://".len()));
    let authority = rest.split('/').next().unwrap_or(rest);
    [scheme, &rest[authority.rfind('@').map_or(0, |at| at + 1)..]].concat()
}

pub(super) fn shortened(text: &str) -> String {
    markup::cut(text, MAX_SHORT, "…").into_owned()
}
