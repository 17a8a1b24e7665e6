//! A catalog row: one model and its facts.

use std::{borrow::Cow, fmt};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Map, Value};

use crate::{Dialect, Facts, Level, abi, facts::MAP_ENTRIES};

/// One model and what is known about it. As JSON it has the shape of a model in `openclaw.json`.
///
/// ```
/// # use thinkdial_plugin_api::{Level, Row};
/// let row = Row::new("acme", "deep-1").reasoning(true).without(&[Level::Minimal]);
/// assert_eq!(row.facts().reasoning(), Some(true));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row(pub(crate) abi::Row);

impl Row {
    /// A row of which nothing is known yet.
    pub fn new(provider: &str, id: &str) -> Row {
        let (provider, id) = (provider.trim().to_lowercase().into(), id.trim().into());
        Row(abi::Row { provider, id, facts: Default::default() })
    }

    /// States whether the model can think.
    pub fn reasoning(self, reasoning: bool) -> Row {
        self.with_json("reasoning", if reasoning { "true" } else { "false" })
    }

    /// States which API the model speaks.
    pub fn dialect(self, dialect: Dialect<'_>) -> Row {
        self.with("api", dialect.as_str())
    }

    /// States the most tokens that the model can write.
    pub fn max_tokens(self, tokens: u64) -> Row {
        self.with("maxTokens", tokens)
    }

    /// States which efforts the model accepts, in the provider's words.
    pub fn efforts(self, efforts: &[&str]) -> Row {
        self.with("compat.supportedReasoningEfforts", efforts)
    }

    /// States the only levels that the model may be offered, with `on` for a switch's low.
    pub fn levels(self, levels: &[&str]) -> Row {
        self.with("compat.thinkingLevels", levels)
    }

    /// States the provider's word for a level.
    pub fn word(self, level: Level, word: &str) -> Row {
        self.with(MAP_ENTRIES[level as usize], word)
    }

    /// Takes levels off the model's menu.
    pub fn without(self, levels: &[Level]) -> Row {
        levels.iter().fold(self, |row, &level| row.with_json(MAP_ENTRIES[level as usize], "null"))
    }

    /// States any fact, by the name that [`Facts::get`] reads.
    pub fn with(self, name: impl Into<Cow<'static, str>>, value: impl Serialize) -> Row {
        self.with_json(name, abi::to_json(&value))
    }

    fn with_json(mut self, name: impl Into<Cow<'static, str>>, json: impl Into<Cow<'static, str>>) -> Row {
        self.put(abi::Fact { name: name.into().into(), json: json.into().into() });
        self
    }

    fn put(&mut self, fact: abi::Fact) {
        match self.0.facts.iter_mut().find(|known| known.name == fact.name) {
            Some(known) => *known = fact,
            None => self.0.facts.push(fact),
        }
    }

    /// Takes over each of `other`'s facts for whose name `wanted` is true.
    pub fn merge(&mut self, other: &Row, mut wanted: impl FnMut(&str) -> bool) {
        other.0.facts.iter().filter(|fact| wanted(&fact.name)).for_each(|fact| self.put(fact.clone()));
    }

    /// The provider's id, in lower case.
    pub fn provider(&self) -> &str {
        &self.0.provider
    }

    /// The model's id.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// What the row states.
    pub fn facts(&self) -> Facts<'_> {
        Facts(&self.0.facts)
    }

    /// The names of the facts that have a fixed type.
    pub const KEYS: [&str; TYPED.len()] = {
        let mut keys = [""; TYPED.len()];
        let mut i = 0;
        while i < keys.len() {
            keys[i] = TYPED[i].0;
            i += 1;
        }
        keys
    };

    /// Reads a row from JSON, leaving out the facts of a wrong type and the fields that are no facts.
    pub fn read(provider: &str, id: &str, fields: &Map<String, Value>) -> (Row, Vec<BadFact>) {
        let mut reader = Reader { row: Row::new(provider, id), bad: Vec::new() };
        for (key, value) in fields {
            match (TYPED.iter().find(|(name, _)| name == key), value) {
                (Some((group, Type::Group)), Value::Object(members)) => {
                    members.iter().for_each(|(member, value)| reader.take(format!("{group}.{member}").into(), value));
                }
                (Some((name, _)), _) => reader.take(Cow::Borrowed(name), value),
                (None, _) => {}
            }
        }
        (reader.row, reader.bad)
    }
}

/// A fact that [`Row::read`] left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadFact {
    /// The fact's name.
    pub name: String,
    /// What it has to be.
    pub expected: &'static str,
}

impl fmt::Display for BadFact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} must be {}", self.name, self.expected)
    }
}

#[derive(Clone, Copy)]
enum Type {
    Flag,
    Count,
    Word,
    Words,
    WordMap,
    /// An object whose members are facts of their own, and so merge one by one.
    Group,
}

const TYPED: [(&str, Type); 17] = [
    ("api", Type::Word),
    ("baseUrl", Type::Word),
    ("reasoning", Type::Flag),
    ("maxTokens", Type::Count),
    ("thinkingLevelMap", Type::Group),
    ("params", Type::Group),
    ("compat", Type::Group),
    ("compat.thinkingFormat", Type::Word),
    ("compat.supportsReasoningEffort", Type::Flag),
    ("compat.supportedReasoningEfforts", Type::Words),
    ("compat.reasoningEffortMap", Type::WordMap),
    ("compat.thinkingLevels", Type::Words),
    ("compat.minThinkingBudget", Type::Count),
    ("compat.maxThinkingBudget", Type::Count),
    ("compat.supportsTemperature", Type::Flag),
    ("compat.startsInReasoning", Type::Flag),
    ("compat.reasoningTags", Type::Flag),
];

impl Type {
    /// What the value would have to be, if it is not of this type.
    fn refuses(self, value: &Value) -> Option<&'static str> {
        let (fits, expected) = match self {
            Type::Flag => (value.is_boolean(), "true or false"),
            Type::Count => (value.is_u64(), "a whole number"),
            Type::Word => (value.is_string(), "a string"),
            Type::Words => (value.as_array().is_some_and(|all| all.iter().all(Value::is_string)), "a list of strings"),
            Type::WordMap => (value.as_object().is_some_and(|map| map.values().all(is_word)), "an object of strings"),
            Type::Group => (value.is_object(), "an object"),
        };
        (!fits).then_some(expected)
    }
}

fn is_word(value: &Value) -> bool {
    value.is_string() || value.is_null()
}

struct Reader {
    row: Row,
    bad: Vec<BadFact>,
}

impl Reader {
    fn take(&mut self, name: Cow<'static, str>, value: &Value) {
        let problem = match name.strip_prefix("thinkingLevelMap.") {
            Some(level) if Level::from_id(level).is_none() => Some("keyed by a level's id, such as xhigh"),
            Some(_) => (!is_word(value)).then_some("a string or null"),
            None if value.is_null() => return,
            None => TYPED.iter().find(|(typed, _)| *typed == name).and_then(|(_, kind)| kind.refuses(value)),
        };
        match problem {
            Some(expected) => self.bad.push(BadFact { name: name.into_owned(), expected }),
            // An object's keys are distinct, so there is nothing to replace.
            None => self.row.0.facts.push(abi::Fact { name: name.into(), json: value.to_string().into() }),
        }
    }
}

impl<'de> Deserialize<'de> for Row {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Row, D::Error> {
        let fields = Map::deserialize(deserializer)?;
        let name = |key| {
            let name = fields.get(key).and_then(Value::as_str);
            name.ok_or_else(|| de::Error::custom(format_args!("a catalog row needs the string \"{key}\"")))
        };
        let (row, bad) = Row::read(name("provider")?, name("id")?, &fields);
        match bad.first() {
            Some(bad) => Err(de::Error::custom(format_args!("{}/{}: {bad}", row.provider(), row.id()))),
            None => Ok(row),
        }
    }
}

impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = Map::from_iter([("provider".into(), self.provider().into()), ("id".into(), self.id().into())]);
        for (name, json) in self.facts().iter() {
            let value = serde_json::from_str(json).map_err(serde::ser::Error::custom)?;
            match name.split_once('.') {
                None => drop(fields.insert(name.into(), value)),
                Some((group, member)) => {
                    if let Value::Object(members) = fields.entry(group).or_insert_with(|| Map::new().into()) {
                        members.insert(member.into(), value);
                    }
                }
            }
        }
        fields.serialize(serializer)
    }
}
