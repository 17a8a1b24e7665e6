//! Applies a plugin's edits to a body and its headers, and tells of everything of the caller's that they change.

use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use thinkdial_plugin_api::{
    Edits, Items,
    abi::{EditView, Operation},
};

use super::{
    body::{self, Body},
    draft::{Node, Obstacle, same_value},
};
use crate::{Error, limits};

pub(super) type Headers = Vec<(String, String)>;

/// Why edits could not be applied.
pub(super) enum Misfit {
    /// The caller's body is at fault.
    Body(Error),
    /// The plugin is, which did this.
    Plugin(String),
}

/// The edited body. `headers` and `notes` are changed in place.
pub(super) fn splice(
    body: &Body<'_>,
    edits: &Edits,
    headers: &mut Headers,
    notes: &mut Vec<String>,
) -> Result<String, Misfit> {
    let mut draft = Node::of(body);
    let mut added = 0;
    for edit in edits.iter() {
        apply(&mut draft, edit, headers, notes).map_err(|misfit| misfit.explain(body, edit))?;
        added += edit.target.len() + edit.value.len() + 16;
    }
    note_changes(body, &mut draft, edits, notes);

    // Filling adds to each message, and growing the buffer for that would copy the body a second time.
    let mut out = String::with_capacity(body.text.len() + body.text.len() / 8 + added);
    let start = body.offset(body.object).unwrap_or_default();
    out.push_str(&body.text[..start]);
    draft.write(&mut out);
    out.push_str(&body.text[start + body.object.len()..]);
    Ok(out)
}

/// The fields that `edits` set, as one JSON object.
pub(super) fn fields(edits: &Edits) -> String {
    let mut draft = Node::Object(Vec::new());
    for edit in edits.iter() {
        match edit.operation {
            // These edits have been applied to a body already. Only one that enters an array of it can fail here.
            Some(Operation::Set) => drop(draft.set(edit.target, edit.value)),
            Some(Operation::Remove) => drop(draft.remove(edit.target)),
            _ => {}
        }
    }
    let mut out = String::new();
    draft.write(&mut out);
    out
}

enum Problem<'a> {
    Obstacle(Obstacle<'a>),
    Malformed,
    UnknownOperation,
}

impl<'a> From<Obstacle<'a>> for Problem<'a> {
    fn from(obstacle: Obstacle<'a>) -> Self {
        Problem::Obstacle(obstacle)
    }
}

impl Problem<'_> {
    #[cold]
    fn explain(self, body: &Body<'_>, edit: EditView<'_>) -> Misfit {
        match self {
            Problem::Obstacle(Obstacle::WrongType { found, expected, rest }) => {
                let field = &edit.target[..edit.target.len() - rest.len()];
                let Some(original) = body.select(field).pop().filter(|old| body::kind(old) == body::kind(found)) else {
                    return Misfit::Plugin(format!("edits {}, but has not made {field} {expected}", edit.target));
                };
                let (found, place) = (body::kind(found), body.position(original));
                let problem = format!("has {found} at {field} ({place}); make it {expected} or leave it out");
                Misfit::Body(Error::Body(problem))
            }
            Problem::Obstacle(Obstacle::TooWide(found)) => {
                let (kind, place, most) = (body::kind(found), body.position(found), limits::CHILDREN);
                let problem =
                    format!("has {kind} at {place} that must be edited, with more than {most} entries; send fewer");
                Misfit::Body(Error::Body(problem))
            }
            Problem::Malformed => Misfit::Plugin(format!("asked for an invalid edit of {:?}", edit.target)),
            Problem::UnknownOperation => Misfit::Plugin("asked for an edit that only a newer thinkdial knows".into()),
        }
    }
}

fn apply<'a>(
    draft: &mut Node<'a>,
    edit: EditView<'a>,
    headers: &mut Headers,
    notes: &mut Vec<String>,
) -> Result<(), Problem<'a>> {
    let EditView { target, value, reason, .. } = edit;
    let is_pointer = || target.starts_with('/') && target.bytes().filter(|&byte| byte == b'/').count() < limits::DEPTH;
    match edit.operation.ok_or(Problem::UnknownOperation)? {
        Operation::Set | Operation::Remove | Operation::Insert if !is_pointer() => return Err(Problem::Malformed),
        Operation::Set => draft.set(target, value)?,
        Operation::Remove => drop(draft.remove(target)?),
        Operation::Insert => {
            draft.insert(target, value)?;
            notes.push(sentence(
                format_args!("Added an item to {}", dotted(target.rsplit_once('/').unwrap_or_default().0)),
                reason,
            ));
        }
        Operation::Fill => {
            let (items, value): (Items<'_>, &RawValue) = serde_json::from_str(value).map_err(|_| Problem::Malformed)?;
            let count = draft.edit_each(items, target, Some(value.get()))?;
            let array = dotted(items.array);
            notes.extend(
                (count > 0).then(|| sentence(format_args!("Added {target} to {count} of the {array}"), reason)),
            );
        }
        Operation::Strip => {
            let (items, IgnoredAny): (Items<'_>, _) = serde_json::from_str(value).map_err(|_| Problem::Malformed)?;
            let (count, array) = (draft.edit_each(items, target, None)?, dotted(items.array));
            notes.extend(
                (count > 0).then(|| sentence(format_args!("Removed {target} from {count} of the {array}"), reason)),
            );
        }
        Operation::SetHeader | Operation::AddToHeader
            if [target, value].iter().any(|text| text.contains(char::is_control)) =>
        {
            return Err(Problem::Malformed);
        }
        Operation::SetHeader => {
            if headers.iter().any(|(name, old)| name.eq_ignore_ascii_case(target) && old != value) {
                // A header's value may be a key.
                notes.push(sentence(format_args!("Changed the header {target}"), reason));
            }
            headers.retain(|(name, _)| !name.eq_ignore_ascii_case(target));
            headers.push((target.into(), value.into()));
        }
        Operation::AddToHeader => match headers.iter_mut().find(|(name, _)| name.eq_ignore_ascii_case(target)) {
            Some((_, list)) if list.split(',').any(|item| item.trim() == value) => {}
            Some((_, list)) if list.trim().is_empty() => *list = value.into(),
            Some((_, list)) => list.extend([",", value]),
            None => headers.push((target.into(), value.into())),
        },
        Operation::Note | Operation::StillThinks => notes.push(value.into()),
    }
    Ok(())
}

/// Compares the ends, not the steps, so that a field that is removed and then set as it was gets no note.
fn note_changes(body: &Body<'_>, draft: &mut Node<'_>, edits: &Edits, notes: &mut Vec<String>) {
    let changes = || edits.iter().filter(|edit| matches!(edit.operation, Some(Operation::Set | Operation::Remove)));
    for (at, edit) in changes().enumerate() {
        let Some(old) = body.select(edit.target).pop().filter(|&old| old != "null") else { continue };
        let covers = |other: &EditView<'_>| other.target == edit.target;
        if changes().skip(at + 1).any(|later| covers(&later)) {
            continue;
        }
        let new = draft.find(edit.target).ok().flatten().map(|node| {
            let mut text = String::new();
            node.write(&mut text);
            text
        });
        let reason = changes().filter(covers).map(|edit| edit.reason).filter(|reason| !reason.is_empty()).last();
        let (field, reason) = (dotted(edit.target), reason.unwrap_or_default());
        notes.extend(match new {
            Some(new) if same_value(old, &new) => None,
            Some(new) => Some(sentence(format_args!("Changed {field} from {} to {}", short(old), short(&new)), reason)),
            None => Some(sentence(format_args!("Removed {field} ({})", short(old)), reason)),
        });
    }
}

fn sentence(deed: std::fmt::Arguments<'_>, reason: &str) -> String {
    if reason.is_empty() { format!("{deed}.") } else { format!("{deed}: {}.", reason.trim_end_matches('.')) }
}

fn dotted(pointer: &str) -> String {
    pointer.trim_start_matches('/').replace('/', ".")
}

/// A value, short enough for one line of a note.
fn short(value: &str) -> String {
    const LONGEST: usize = 60;
    let start = &value[..value.floor_char_boundary(LONGEST)];
    let line = start.split_whitespace().collect::<Vec<_>>().join(" ");
    if start.len() < value.len() { line + "…" } else { line }
}
