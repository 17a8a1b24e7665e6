//! A body while it is edited. Only the containers that an edit enters are taken apart; the rest stays as slices.

use std::borrow::Cow;

use thinkdial_plugin_api::Items;

use super::{
    body::{self, Body},
    scan::{self, Child},
};

pub(super) enum Node<'a> {
    /// JSON text, the caller's or a plugin's.
    Text(&'a str),
    Object(Vec<Slot<'a>>),
    Array(Vec<Slot<'a>>),
    /// Removed. It keeps its place, so that a field that is removed and then set does not move.
    Gone,
}

pub(super) struct Slot<'a> {
    /// Where it stood in the caller's body, unless it is new.
    origin: Option<Child<'a>>,
    /// The key of a new member.
    new_key: Cow<'a, str>,
    node: Node<'a>,
}

/// Why an edit cannot enter a value.
pub(super) enum Obstacle<'a> {
    WrongType {
        found: &'a str,
        expected: &'static str,
        /// The part of the edit's pointer that lies beyond that value.
        rest: &'a str,
    },
    /// This object or array has too many children.
    TooWide(&'a str),
}

type Edited<'a, T = ()> = Result<T, Obstacle<'a>>;

impl<'a> Slot<'a> {
    fn new(key: Cow<'a, str>, node: Node<'a>) -> Self {
        Slot { origin: None, new_key: key, node }
    }

    fn is(&self, key: &str) -> bool {
        self.origin.map_or_else(|| self.new_key == key, |origin| origin.is(key))
    }

    fn is_there(&self) -> bool {
        !matches!(self.node, Node::Gone)
    }
}

fn slots<'a>(children: &[Child<'a>]) -> Vec<Slot<'a>> {
    let slot = |&child: &Child<'a>| Slot { origin: Some(child), new_key: "".into(), node: Node::Text(child.value) };
    let mut slots = Vec::with_capacity(children.len() + 4);
    slots.extend(children.iter().map(slot));
    slots
}

impl<'a> Node<'a> {
    pub(super) fn of(body: &Body<'a>) -> Node<'a> {
        if body.members.is_empty() { Node::Text(body.object) } else { Node::Object(slots(&body.members)) }
    }

    /// Sets a field, creating the objects on the way to it.
    pub(super) fn set(&mut self, pointer: &'a str, value: &'a str) -> Edited<'a> {
        let field = self.make(pointer)?;
        if !matches!(field, Node::Text(old) if same_value(old, value)) {
            *field = Node::Text(value);
        }
        Ok(())
    }

    /// Removes a field, and each object that this leaves empty. Returns whether there was one.
    pub(super) fn remove(&mut self, pointer: &str) -> Edited<'a, bool> {
        let Some((step, rest)) = body::split(pointer) else {
            return Ok(!matches!(std::mem::replace(self, Node::Gone), Node::Gone));
        };
        let mut any = false;
        match self.look_into()? {
            Node::Object(members) => {
                for member in members.iter_mut().filter(|member| member.is(&step)) {
                    let removed = member.node.remove(rest)?;
                    if removed && matches!(&member.node, Node::Object(left) if !left.iter().any(Slot::is_there)) {
                        member.node = Node::Gone;
                    }
                    any |= removed;
                }
            }
            Node::Array(items) => {
                for item in chosen(items, &step) {
                    any |= item.node.remove(rest)?;
                }
                items.retain(Slot::is_there);
            }
            _ => {}
        }
        Ok(any)
    }

    /// Inserts an item into an array, before the one that the pointer's last step names.
    pub(super) fn insert(&mut self, pointer: &'a str, value: &'a str) -> Edited<'a> {
        let (array, step) = pointer.rsplit_once('/').unwrap_or((pointer, "-"));
        let array = self.make(array)?;
        if array.is_absent() {
            *array = Node::Array(Vec::new());
        }
        match array.open()? {
            Node::Array(items) => {
                let at = index(step, items.len()).unwrap_or(items.len());
                items.insert(at, Slot::new("".into(), Node::Text(value)));
                Ok(())
            }
            other => Err(other.wrong("an array", &pointer[pointer.len() - step.len() - 1..])),
        }
    }

    /// Sets `field` in each of the items that lack it, or with no value removes it. Returns how many changed.
    pub(super) fn edit_each(&mut self, items: Items<'_>, field: &'a str, value: Option<&'a str>) -> Edited<'a, usize> {
        let Some(Node::Array(all)) = self.find(items.array)?.map(Node::look_into).transpose()? else { return Ok(0) };
        let mut changed = 0;
        for item in all {
            // Each item is put back together unless it changes, so that memory stays near the body's size.
            let whole = if let Node::Text(text) = item.node { Some(text) } else { None };
            let Node::Object(members) = item.node.open()? else { continue };
            let is_wanted =
                |text: &str| serde_json::from_str::<Cow<'_, str>>(text).is_ok_and(|text| text == items.value);
            let is_chosen = matches!(member(members, items.key), Some(Node::Text(text)) if is_wanted(text))
                && items.having.is_none_or(|key| member(members, key).is_some_and(|node| !node.is_empty()));
            let changes = is_chosen
                && match (value, member(members, field)) {
                    (Some(_), present) => present.is_none_or(Node::is_absent),
                    (None, present) => present.is_some(),
                };
            if changes {
                *make_member(members, field.into()) = value.map_or(Node::Gone, Node::Text);
                members.shrink_to_fit();
                changed += 1;
            } else if let Some(text) = whole {
                item.node = Node::Text(text);
            }
        }
        Ok(changed)
    }

    /// The value at a pointer, if there is one.
    pub(super) fn find(&mut self, pointer: &str) -> Edited<'a, Option<&mut Node<'a>>> {
        let Some((step, rest)) = body::split(pointer) else { return Ok(Some(self)) };
        let child = match self.look_into()? {
            Node::Object(members) => members.iter_mut().rfind(|member| member.is(&step)),
            Node::Array(items) => chosen(items, &step).next(),
            _ => None,
        };
        child.filter(|child| child.is_there()).map_or(Ok(None), |child| child.node.find(rest))
    }

    /// The place at a pointer, with objects made on the way.
    fn make(&mut self, pointer: &'a str) -> Edited<'a, &mut Node<'a>> {
        let Some((step, rest)) = body::split(pointer) else { return Ok(self) };
        if self.is_absent() {
            *self = Node::Object(Vec::new());
        }
        let wrong = self.wrong("an object", pointer);
        match self.open()? {
            Node::Object(members) => make_member(members, step).make(rest),
            Node::Array(items) if step != "*" => chosen(items, &step).next().ok_or(wrong)?.node.make(rest),
            _ => Err(wrong),
        }
    }

    /// Takes an object or an array apart.
    fn open(&mut self) -> Edited<'a, &mut Node<'a>> {
        if let Node::Text(text) = *self
            && text.starts_with(['{', '['])
        {
            // The text is known to be valid, so only its width can be at fault.
            let slots = slots(&scan::all_children(text).map_err(|_| Obstacle::TooWide(text))?);
            *self = if text.starts_with('{') { Node::Object(slots) } else { Node::Array(slots) };
        }
        Ok(self)
    }

    /// The same, for an edit that adds no child. An empty one stays whole, and so keeps the space between its brackets.
    fn look_into(&mut self) -> Edited<'a, &mut Node<'a>> {
        if self.is_empty() { Ok(self) } else { self.open() }
    }

    fn wrong(&self, expected: &'static str, rest: &'a str) -> Obstacle<'a> {
        let found = match self {
            Node::Text(text) => text,
            Node::Array(_) => "[]",
            _ => "{}",
        };
        Obstacle::WrongType { found, expected, rest }
    }

    fn is_absent(&self) -> bool {
        matches!(self, Node::Gone | Node::Text("null"))
    }

    fn is_empty(&self) -> bool {
        match self {
            Node::Array(items) => items.is_empty(),
            Node::Text(text) if text.starts_with(['[', '{']) => text[1..].trim_ascii_start().starts_with([']', '}']),
            _ => self.is_absent(),
        }
    }

    pub(super) fn write(&self, out: &mut String) {
        let (slots, brackets) = match self {
            Node::Text(text) => return out.push_str(text),
            Node::Gone => return out.push_str("null"),
            Node::Object(members) => (members, ['{', '}']),
            Node::Array(items) => (items, ['[', ']']),
        };
        out.push(brackets[0]);
        // The space before the closing bracket stays there, whichever child is now the last.
        let last = slots.iter().rposition(|slot| slot.origin.is_some());
        let mut indent = "";
        for (count, (at, slot)) in slots.iter().enumerate().filter(|(_, slot)| slot.is_there()).enumerate() {
            if count > 0 {
                out.push(',');
            }
            match slot.origin {
                Some(origin) => {
                    indent = &origin.lead[..origin.lead.len() - origin.lead.trim_ascii_start().len()];
                    out.push_str(origin.lead);
                }
                None if brackets[0] == '{' => write_key(out, indent, &slot.new_key),
                None => out.push_str(indent),
            }
            slot.node.write(out);
            out.push_str(slot.origin.filter(|_| Some(at) != last).map_or("", |origin| origin.trail));
        }
        out.push_str(last.and_then(|at| slots[at].origin).map_or("", |origin| origin.trail));
        out.push(brackets[1]);
    }
}

fn write_key(out: &mut String, indent: &str, key: &str) {
    out.push_str(indent);
    if key.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
        out.extend(["\"", key, "\""]);
    } else {
        out.push_str(&serde_json::Value::from(key).to_string());
    }
    out.push_str(if indent.is_empty() { ":" } else { ": " });
}

fn member<'s, 'a>(members: &'s [Slot<'a>], key: &str) -> Option<&'s Node<'a>> {
    members.iter().rfind(|member| member.is(key)).filter(|member| member.is_there()).map(|member| &member.node)
}

/// The one member with this key. Its earlier twins go, or a parser that reads the first would miss the edit.
fn make_member<'s, 'a>(members: &'s mut Vec<Slot<'a>>, key: Cow<'a, str>) -> &'s mut Node<'a> {
    let at = members.iter().rposition(|member| member.is(&key)).unwrap_or(members.len());
    if at == members.len() {
        members.push(Slot::new(key, Node::Gone));
    } else {
        members[..at].iter_mut().filter(|twin| twin.is(&key)).for_each(|twin| twin.node = Node::Gone);
    }
    &mut members[at].node
}

fn chosen<'s, 'a>(items: &'s mut [Slot<'a>], step: &str) -> impl Iterator<Item = &'s mut Slot<'a>> + use<'s, 'a> {
    let range = if step == "*" { Some(0..items.len()) } else { index(step, items.len()).map(|at| at..at + 1) };
    items[range.unwrap_or_default()].iter_mut()
}

/// The place that a step names in an array of this length.
fn index(step: &str, len: usize) -> Option<usize> {
    if step == "-1" { len.checked_sub(1) } else { step.parse().ok().filter(|&at| at < len) }
}

/// Whether two JSON texts differ only in how they are written.
pub(super) fn same_value(a: &str, b: &str) -> bool {
    let parse = |text| serde_json::from_str::<serde_json::Value>(text).ok();
    // Two numbers that are written differently may be rounded to one.
    a == b
        || (a.starts_with(['{', '[', '"'])
            && a.as_bytes()[0] == b.as_bytes()[0]
            && parse(a).is_some_and(|a| Some(a) == parse(b)))
}
