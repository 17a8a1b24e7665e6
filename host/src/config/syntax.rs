//! JSON5 text to a document, with bounded nesting and an eye on repeated keys.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value, map::Entry};

use super::{ConfigError, SECTIONS, operator, spelling};
use crate::limits;

/// The document, and a warning for each value in our sections that a repeated key hides.
pub(crate) fn parse(text: &str) -> Result<(Value, Vec<String>), ConfigError> {
    match json5::from_str::<Document>(text) {
        Ok(Document(document, warnings)) => Ok((document, warnings)),
        // A file with nothing but comments is a configuration with nothing set.
        Err(error) if error.position().is_none() && json5::from_str::<()>(&format!("{text}\nnull")).is_ok() => {
            Ok((Map::new().into(), Vec::new()))
        }
        // The builder's own refusals already name the next step.
        Err(error) if error.to_string().contains("; ") => Err(ConfigError::new(error)),
        Err(error) => {
            let error = error.with_position(json5::Position::from_offset(text.len(), text));
            Err(ConfigError::new(format!("{error}; correct the JSON5 there")))
        }
    }
}

pub(super) fn too_deep() -> String {
    format!("a configuration is limited to {} levels of nesting; flatten it", limits::DEPTH)
}

struct Document(Value, Vec<String>);

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Document, D::Error> {
        let mut builder = Builder::default();
        Ok(Document(deserializer.deserialize_any(&mut builder)?, builder.warnings))
    }
}

#[derive(Default)]
struct Builder {
    path: String,
    depth: usize,
    /// In a section that is not ours only a misplaced limit matters, so nothing else is kept.
    is_foreign: bool,
    warnings: Vec<String>,
}

impl Builder {
    fn descend<E: de::Error>(&mut self) -> Result<usize, E> {
        self.depth += 1;
        if self.depth > limits::DEPTH { Err(E::custom(too_deep())) } else { Ok(self.path.len()) }
    }

    fn keeps(&self, key: &str, value: &Value) -> bool {
        !self.is_foreign || self.depth == 1 || operator::hidden_limit(key, value).is_some()
    }

    /// The last of two values wins, as in JavaScript, unless that would lift a limit.
    fn repeated<E: de::Error>(&mut self, key: &str, hidden: &Value) -> Result<(), E> {
        let path = &self.path;
        if let Some(limit) = operator::hidden_limit(key, hidden) {
            return Err(E::custom(format!("{path}: appears twice, which hides {limit}; merge the two in the object")));
        }
        if path.split(['.', '[']).next().is_some_and(|section| SECTIONS.contains(&section)) {
            self.warnings.push(format!("{path}: appears twice, and only the last counts; merge the two"));
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Builder {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident($from:ty) as $to:ty,)+) => {
        $(fn $visit<E>(self, value: $from) -> Result<Value, E> {
            Ok(Value::from(value as $to))
        })+
    };
}

impl<'de> Visitor<'de> for &mut Builder {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON5 value")
    }

    scalars! {
        visit_bool(bool) as bool,
        visit_i64(i64) as i64,
        visit_u64(u64) as u64,
        visit_i128(i128) as f64,
        visit_u128(u128) as f64,
        visit_str(&str) as &str,
    }

    /// As in JavaScript, `8192.0` is the same number as `8192`.
    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        let whole = number as i32;
        Ok(if f64::from(whole) == number { whole.into() } else { number.into() })
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let parent = self.descend()?;
        let mut items = Vec::new();
        for index in 0.. {
            spelling::push_index(&mut self.path, index);
            let item = source.next_element_seed(&mut *self)?;
            self.path.truncate(parent);
            let Some(item) = item else { break };
            if self.keeps("", &item) {
                items.resize(index, Value::Null);
                items.push(item);
            }
        }
        self.depth -= 1;
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let parent = self.descend()?;
        let mut fields = Map::new();
        while let Some(key) = source.next_key::<String>()? {
            spelling::push_key(&mut self.path, &key);
            if self.depth == 1 {
                self.is_foreign = !(SECTIONS.contains(&&*key) || key == "env" || spelling::is_near(&key, "agents"));
            }
            let value = source.next_value_seed(&mut *self)?;
            match fields.entry(key) {
                Entry::Vacant(field) if !self.keeps(field.key(), &value) => {}
                Entry::Vacant(field) => _ = field.insert(value),
                Entry::Occupied(field) if *field.get() == value => {}
                Entry::Occupied(mut field) => {
                    let hidden = field.insert(value);
                    self.repeated(field.key(), &hidden)?;
                }
            }
            self.path.truncate(parent);
        }
        self.depth -= 1;
        Ok(fields.into())
    }
}
