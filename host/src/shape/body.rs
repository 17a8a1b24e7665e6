//! A caller's request body, checked and indexed, and never changed.

use std::borrow::Cow;

use super::scan::{self, Child, Flaw};
use crate::{Error, Result, limits};

pub(super) struct Body<'a> {
    /// As given, with the space around the object.
    pub(super) text: &'a str,
    pub(super) object: &'a str,
    pub(super) members: Vec<Child<'a>>,
}

impl<'a> Body<'a> {
    pub(super) fn from_bytes(bytes: &'a [u8]) -> Result<Body<'a>> {
        limits::REQUEST.check(bytes.len())?;
        let text = simdutf8::compat::from_utf8(bytes).map_err(|error| {
            Error::Body(format!("is not UTF-8 at byte {}; send JSON in UTF-8", error.valid_up_to()))
        })?;
        Body::new(text.trim_start_matches('\u{feff}'))
    }

    pub(super) fn new(text: &'a str) -> Result<Body<'a>> {
        let object = text.trim_matches([' ', '\t', '\n', '\r']);
        let members = if object.starts_with('{') { scan::all_children(object) } else { Err(Flaw::Syntax) };
        let mut body = Body { text, object, members: Vec::new() };
        body.members = members.map_err(|flaw| body.explain(flaw))?;
        Ok(body)
    }

    #[cold]
    fn explain(&self, flaw: Flaw) -> Error {
        // The scanner only knows that something is wrong. A full parser says what, and where.
        Error::Body(match flaw {
            Flaw::TooDeep(at) => {
                let place = self.position(&self.object[at - 1..]);
                format!("is nested more than {} deep at {place}; flatten it", limits::DEPTH)
            }
            Flaw::TooWide => format!("has more than {} fields; send fewer", limits::CHILDREN),
            Flaw::Syntax => match serde_json::from_str::<serde::de::IgnoredAny>(self.text) {
                Err(error) if error.is_eof() => format!("is cut short: {error}; send all of it"),
                Err(error) => format!("is not valid JSON: {error}"),
                Ok(_) => {
                    format!("must be a JSON object, and has {} at {}", kind(self.object), self.position(self.object))
                }
            },
        })
    }

    /// The line and column at which `part`, a slice of the body, starts.
    pub(super) fn position(&self, part: &str) -> String {
        let before = &self.text[..self.offset(part).unwrap_or_default()];
        let column = before.len() - before.rfind('\n').map_or(0, |at| at + 1) + 1;
        format!("line {} column {column}", before.matches('\n').count() + 1)
    }

    /// Where `part` starts, if it is a slice of the body.
    pub(super) fn offset(&self, part: &str) -> Option<usize> {
        part.as_ptr().addr().checked_sub(self.text.as_ptr().addr()).filter(|&offset| offset <= self.text.len())
    }

    /// The JSON text of every value that a pointer matches. `-1` is an array's last item, and `*` each of its items.
    pub(super) fn select(&self, pointer: &str) -> Vec<&'a str> {
        let mut found = Vec::new();
        match split(pointer) {
            Some((key, rest)) => self.members.iter().rfind(|member| member.is(&key)).into_iter().for_each(|member| {
                descend(member.value, member.last_item, rest, &mut found);
            }),
            None => found.extend(pointer.is_empty().then_some(self.object)),
        }
        found
    }
}

fn descend<'a>(value: &'a str, last_item: Option<&'a str>, pointer: &str, found: &mut Vec<&'a str>) {
    let Some((step, rest)) = split(pointer) else { return found.push(value) };
    if let (Some(item), "-1") = (last_item, &*step) {
        return descend(item, None, rest, found);
    }
    // The value is known to be valid, and a scalar has no children.
    let mut children =
        value.starts_with(['{', '[']).then(|| scan::children(value)).into_iter().flatten().map_while(Result::ok);
    let mut enter = |child: Child<'a>| descend(child.value, child.last_item, rest, found);
    let chosen = match &*step {
        _ if value.starts_with('{') => children.filter(|child| child.is(&step)).last(),
        "*" => return children.for_each(enter),
        "-1" => children.last(),
        _ => step.parse().ok().and_then(|at| children.nth(at)),
    };
    chosen.into_iter().for_each(&mut enter);
}

impl Child<'_> {
    /// Of two members with one key the last counts, as it does for the providers' parsers.
    pub(super) fn is(&self, key: &str) -> bool {
        self.key == key || (self.key.len() > key.len() && scan::unescape(self.key) == key)
    }
}

/// A JSON pointer's first step, and the rest.
pub(super) fn split(pointer: &str) -> Option<(Cow<'_, str>, &str)> {
    let steps = pointer.strip_prefix('/')?;
    let (step, rest) = steps.split_at(steps.bytes().position(|byte| byte == b'/').unwrap_or(steps.len()));
    Some((if step.contains('~') { step.replace("~1", "/").replace("~0", "~").into() } else { step.into() }, rest))
}

pub(super) fn kind(value: &str) -> &'static str {
    match value.as_bytes().first() {
        Some(b'{') => "an object",
        Some(b'[') => "an array",
        Some(b'"') => "a string",
        Some(b't' | b'f') => "a boolean",
        Some(b'n') => "null",
        _ => "a number",
    }
}
