//! Typed access to a document. What does not fit is reported with its path, and counts as unset.

use std::{
    cell::{OnceCell, RefCell},
    collections::{BTreeMap, HashSet, btree_map::Entry},
    fmt::Display,
};

use serde_json::Value;

use super::{ConfigError, secret::Variables, spelling};
use crate::Setting;

/// Nobody reads more, and a generated file may have a mistake on each of millions of lines.
const MOST_WARNINGS: usize = 1000;

/// What reading one document has found so far.
pub(super) struct Reader {
    pub(super) variables: Variables,
    /// The addresses of the values that were taken as operator limits.
    pub(super) limits_in_force: RefCell<HashSet<*const Value>>,
    warnings: RefCell<Vec<String>>,
    error: OnceCell<ConfigError>,
}

impl Reader {
    pub(super) fn new(variables: Variables, warnings: Vec<String>) -> Reader {
        Reader { variables, limits_in_force: RefCell::default(), warnings: warnings.into(), error: OnceCell::new() }
    }

    pub(super) fn root<'a>(&'a self, document: &'a Value) -> Node<'a> {
        self.node(document, String::new())
    }

    /// Stops the load. The first cause is the one reported.
    pub(super) fn refuse(&self, problem: impl Display) {
        self.error.get_or_init(|| ConfigError::new(problem));
    }

    pub(super) fn finish(self) -> Result<Vec<String>, ConfigError> {
        let mut warnings = self.warnings.into_inner();
        if warnings.len() > MOST_WARNINGS {
            warnings.truncate(MOST_WARNINGS);
            warnings.push(format!("there are more than {MOST_WARNINGS} warnings; correct these to see the rest"));
        }
        self.error.into_inner().map_or(Ok(warnings), Err)
    }

    fn node<'a>(&'a self, value: &'a Value, path: String) -> Node<'a> {
        let node = Node { reader: self, value, path };
        if value.get("$include").is_some() {
            node.get("$include").refuse("thinkdial does not follow includes; put those settings in this file");
        }
        node
    }
}

/// A value and its path. A missing one is `null`.
#[derive(Clone)]
pub(super) struct Node<'a> {
    pub(super) reader: &'a Reader,
    pub(super) value: &'a Value,
    path: String,
}

impl<'a> Node<'a> {
    pub(super) fn warn(&self, problem: impl Display) {
        let mut warnings = self.reader.warnings.borrow_mut();
        if warnings.len() <= MOST_WARNINGS {
            warnings.push(format!("{}: {problem}", self.path));
        }
    }

    pub(super) fn refuse(&self, problem: impl Display) {
        self.reader.refuse(format_args!("{}: {problem}", self.path));
    }

    /// Reports a value that is present and not `what`. It is not repeated, since it could be a key.
    pub(super) fn expected<T>(&self, what: &str) -> Option<T> {
        if self.is_set() {
            self.warn(format_args!("this value is ignored; use {what}"));
        }
        None
    }

    pub(super) fn is_set(&self) -> bool {
        !self.value.is_null()
    }

    pub(super) fn get(&self, key: &str) -> Node<'a> {
        let mut path = String::with_capacity(self.path.len() + key.len() + 1) + &self.path;
        spelling::push_key(&mut path, key);
        self.reader.node(&self.value[key], path)
    }

    /// Checks that this is an object, and reports the keys that nearly match the `known` ones.
    pub(super) fn object(&self, known: &[&str]) -> Node<'a> {
        for key in self.keys().filter(|key| !known.contains(key)) {
            if let Some(meant) = spelling::suggest(key, known) {
                self.get(key).warn(format_args!("this key is ignored; did you mean {meant}?"));
            }
        }
        self.clone()
    }

    fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let fields = self.value.as_object().or_else(|| self.expected("an object, between { and }"));
        fields.into_iter().flat_map(|fields| fields.keys().map(String::as_str))
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        self.keys().map(|key| (key, self.get(key)))
    }

    pub(super) fn items(&self) -> impl Iterator<Item = Node<'a>> {
        let items = self.value.as_array().or_else(|| self.expected("a list, between [ and ]"));
        items.into_iter().flatten().enumerate().map(|(index, item)| {
            let mut path = self.path.clone();
            spelling::push_index(&mut path, index);
            self.reader.node(item, path)
        })
    }

    /// The `id` of an entry in a list, which is of no use without one.
    pub(super) fn id(&self) -> Option<&'a str> {
        let id = self.value["id"].as_str().map(str::trim).filter(|id| !id.is_empty());
        id.or_else(|| self.expected("an object with an id"))
    }

    /// Trimmed text that is not blank.
    pub(super) fn text(&self) -> Option<&'a str> {
        self.verbatim().map(str::trim).filter(|text| !text.is_empty())
    }

    pub(super) fn verbatim(&self) -> Option<&'a str> {
        self.value.as_str().or_else(|| self.expected("text in quotes"))
    }

    pub(super) fn flag(&self) -> Option<bool> {
        self.value.as_bool().or_else(|| self.expected("true or false, without quotes"))
    }

    pub(super) fn positive_integer(&self) -> Option<u64> {
        let number = self.value.as_f64().filter(|number| *number >= 1.0 && number.fract() == 0.0);
        number.map(|number| number as u64).or_else(|| self.expected("a whole number above zero, without quotes"))
    }

    /// A setting in any of its spellings, or a boolean where `true` and `false` are among them.
    pub(super) fn setting<T: Setting>(&self, choices: &str) -> Option<T> {
        match self.value {
            Value::String(word) => T::parse(word).or_else(|| {
                self.warn(format_args!("{} is ignored; use {choices}", spelling::quote(word)));
                None
            }),
            other => other.as_bool().and_then(|flag| T::parse(&flag.to_string())).or_else(|| self.expected(choices)),
        }
    }
}

/// Reads entries under ids that are trimmed and lower-cased. Of two with one id, the first counts.
pub(super) fn read_by_id<'a, T>(
    entries: impl Iterator<Item = (&'a str, Node<'a>)>,
    mut read: impl FnMut(&str, &Node<'a>) -> T,
) -> BTreeMap<String, T> {
    let mut by_id = BTreeMap::new();
    for (id, node) in entries {
        match by_id.entry(id.trim().to_lowercase()) {
            Entry::Occupied(_) => node.warn("this entry is ignored, because another has the same id; merge the two"),
            Entry::Vacant(entry) => {
                let value = read(entry.key(), &node);
                entry.insert(value);
            }
        }
    }
    by_id
}
