//! What a provider wants changed in a request.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::abi;

/// Edits to a request, which the host applies in order. Fields are named by JSON pointer.
///
/// The host tells the user of every value of the caller's that an edit changes or removes, so state what the
/// request must look like and leave the comparing to the host:
///
/// ```
/// # use thinkdial_plugin_api::Edits;
/// let mut edits = Edits::new();
/// edits.set("/reasoning/effort", "high");
/// edits.remove("/temperature").because("the model takes no temperature while it thinks");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edits(pub(crate) Vec<abi::Edit>);

type Text = Cow<'static, str>;

/// What an edit does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)] // The numbers cross the ABI, so they never change.
#[doc(hidden)]
pub enum Operation {
    Set = 0,
    Remove = 1,
    Insert = 2,
    Fill = 3,
    Strip = 4,
    SetHeader = 5,
    AddToHeader = 6,
    Note = 7,
    StillThinks = 8,
}

impl Edits {
    /// No edits.
    pub fn new() -> Edits {
        Edits(Vec::with_capacity(8))
    }

    /// Sets a field, creating the objects on the way to it.
    pub fn set(&mut self, pointer: impl Into<Text>, value: impl Serialize) -> &mut Self {
        self.push(Operation::Set, pointer, abi::to_json(&value))
    }

    /// Removes a field if it is there, and with it each object that this leaves empty.
    pub fn remove(&mut self, pointer: impl Into<Text>) -> &mut Self {
        self.push(Operation::Remove, pointer, "")
    }

    /// Inserts an item into an array, before the one that `pointer` ends in: an index, `-1` for the last, or `-`
    /// for the end.
    pub fn insert(&mut self, pointer: impl Into<Text>, value: impl Serialize) -> &mut Self {
        self.push(Operation::Insert, pointer, abi::to_json(&value))
    }

    /// Gives `field` this value in each of the items where it is missing or `null`.
    pub fn fill(&mut self, items: Items<'_>, field: impl Into<Text>, value: impl Serialize) -> &mut Self {
        self.push(Operation::Fill, field, abi::to_json(&(items, value)))
    }

    /// Removes `field` from each of the items.
    pub fn strip(&mut self, items: Items<'_>, field: impl Into<Text>) -> &mut Self {
        self.push(Operation::Strip, field, abi::to_json(&(items, ())))
    }

    /// Sets a header.
    pub fn set_header(&mut self, name: impl Into<Text>, value: impl Into<Text>) -> &mut Self {
        self.push(Operation::SetHeader, name, value)
    }

    /// Adds a value to a comma-separated header, unless it is there.
    pub fn add_to_header(&mut self, name: impl Into<Text>, value: impl Into<Text>) -> &mut Self {
        self.push(Operation::AddToHeader, name, value)
    }

    /// Gives the reason for the edit before, which the user sees if that edit changes something of the caller's.
    pub fn because(&mut self, reason: impl Into<Text>) -> &mut Self {
        if let Some(edit) = self.0.last_mut() {
            edit.reason = reason.into().into();
        }
        self
    }

    /// Tells the user, in a sentence, of a difference from what was asked.
    pub fn note(&mut self, sentence: impl Into<Text>) -> &mut Self {
        self.push(Operation::Note, "", sentence)
    }

    /// Tells the user, in a sentence, that off does not stop this model. It also follows the reply to `/think off`.
    pub fn still_thinks(&mut self, sentence: impl Into<Text>) -> &mut Self {
        self.push(Operation::StillThinks, "", sentence)
    }

    fn push(&mut self, operation: Operation, target: impl Into<Text>, value: impl Into<Text>) -> &mut Self {
        let (target, value) = (target.into().into(), value.into().into());
        self.0.push(abi::Edit { operation: operation as u8, target, value, reason: "".into() });
        self
    }

    /// Whether both would make the same request, whatever they say about it.
    pub(crate) fn same_effect(&self, other: &Edits) -> bool {
        fn effects(edits: &Edits) -> impl Iterator<Item = Edit<'_>> {
            let speaks = |edit: &Edit<'_>| matches!(edit.operation, Some(Operation::Note | Operation::StillThinks));
            edits.iter().filter(move |edit| !speaks(edit)).map(|edit| Edit { reason: "", ..edit })
        }
        effects(self).eq(effects(other))
    }

    #[doc(hidden)]
    pub fn iter(&self) -> impl Iterator<Item = Edit<'_>> {
        use Operation::*;
        const OPERATIONS: [Operation; 9] =
            [Set, Remove, Insert, Fill, Strip, SetHeader, AddToHeader, Note, StillThinks];
        self.0.iter().map(|edit| Edit {
            operation: OPERATIONS.get(usize::from(edit.operation)).copied(),
            target: &edit.target,
            value: &edit.value,
            reason: &edit.reason,
        })
    }
}

/// One edit, as the host reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Edit<'a> {
    /// `None` if only a newer API knows it.
    pub operation: Option<Operation>,
    pub target: &'a str,
    pub value: &'a str,
    pub reason: &'a str,
}

/// Some of the objects in an array, such as the assistant's messages.
///
/// ```
/// # use thinkdial_plugin_api::{Edits, Items};
/// let replies = Items::of("/messages", "role", "assistant");
/// Edits::new().fill(replies.having("tool_calls"), "reasoning_content", "");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Items<'a> {
    /// The array's pointer.
    pub array: &'a str,
    /// The field that tells the items apart.
    pub key: &'a str,
    /// The string that it must hold.
    pub value: &'a str,
    /// A field that must be there too, and be neither `null` nor an empty list.
    pub having: Option<&'a str>,
}

impl<'a> Items<'a> {
    /// The items of `array` whose field `key` is the string `value`.
    pub const fn of(array: &'a str, key: &'a str, value: &'a str) -> Self {
        Items { array, key, value, having: None }
    }

    /// Only those that have something in this field.
    pub const fn having(self, field: &'a str) -> Self {
        Items { having: Some(field), ..self }
    }
}
