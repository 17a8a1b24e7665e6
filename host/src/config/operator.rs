//! The operator's limits. They fail closed: one that would not take effect stops the load.

use serde_json::Value;

use super::{
    node::{Node, Reader},
    spelling, syntax,
};
use crate::{Level, limits};

const THINKING_MAX: &str = "thinkingMax";
const FAST_MODE_ALLOWED: &str = "fastModeAllowed";
const LIMITS: [&str; 2] = [THINKING_MAX, FAST_MODE_ALLOWED];

/// What no user, session or tool can go past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperatorLimits {
    /// The highest level allowed. Never adaptive, which counts as high.
    pub thinking_max: Option<Level>,
    /// Whether a paid fast tier may be used.
    pub fast_mode_allowed: bool,
}

impl Default for OperatorLimits {
    fn default() -> OperatorLimits {
        OperatorLimits { thinking_max: None, fast_mode_allowed: true }
    }
}

impl OperatorLimits {
    /// The stricter of these limits and those that `agent` states.
    pub(super) fn tightened_by(self, agent: &Node) -> OperatorLimits {
        let levels = "off, minimal, low, medium, high, xhigh, max or ultra";
        let ceiling = read_limit(agent, THINKING_MAX, levels, |value| Level::normalize(value.as_str()?));
        let ceiling = ceiling.map(|level| if level == Level::Adaptive { Level::High } else { level });
        let fast = read_limit(agent, FAST_MODE_ALLOWED, "true or false, without quotes", Value::as_bool);
        OperatorLimits {
            thinking_max: self.thinking_max.into_iter().chain(ceiling).min_by_key(|level| level.rank()),
            fast_mode_allowed: self.fast_mode_allowed && fast != Some(false),
        }
    }
}

fn read_limit<T>(agent: &Node, key: &str, choices: &str, parse: impl Fn(&Value) -> Option<T>) -> Option<T> {
    let value = agent.value.get(key)?;
    agent.reader.limits_in_force.borrow_mut().insert(value);
    parse(value).or_else(|| {
        agent.get(key).refuse(format_args!("this limit is invalid; use {choices}"));
        None
    })
}

/// The limit that is lost when a repeated `key` replaces `value`.
pub(super) fn hidden_limit(key: &str, value: &Value) -> Option<&'static str> {
    Region::Elsewhere.limit_meant_by(key).or_else(|| match value {
        Value::Object(fields) => fields.iter().find_map(|(key, value)| hidden_limit(key, value)),
        Value::Array(items) => items.iter().find_map(|item| hidden_limit("", item)),
        _ => None,
    })
}

/// Refuses every key that looks like a limit and was not read as one, whatever kept it from being read.
pub(super) fn audit(document: &Value, reader: &Reader) {
    if let Err(problem) = (Audit { reader, path: String::new() }).walk(document, "", Region::Top, 1) {
        reader.refuse(problem);
    }
}

/// A part of the document, by how freely keys are chosen there.
#[derive(Clone, Copy, PartialEq)]
enum Region {
    Top,
    /// Where limits are written, so that anything like one is one.
    Agents,
    /// Only a limit's own name counts.
    Elsewhere,
    /// A plugin's settings, variables and headers, where any name may have a meaning of its own.
    Opaque,
}

impl Region {
    fn enter(self, key: &str) -> Region {
        match (self, key) {
            (Region::Top, _) if spelling::is_near(key, "agents") => Region::Agents,
            (Region::Agents, "params" | "cliBackends" | "sandbox" | "tools") => Region::Elsewhere,
            (Region::Agents, _) => self,
            (Region::Opaque, _) | (_, "config" | "env" | "headers") => Region::Opaque,
            _ => Region::Elsewhere,
        }
    }

    fn limit_meant_by(self, key: &str) -> Option<&'static str> {
        // A path may have been written as one key. A key with a slash is a model's name.
        let name = key.rsplit('.').next().filter(|name| name.len() >= "thinkmax".len() && !key.contains('/'))?;
        let folded = spelling::fold(name);
        let has = |words: &[&str]| words.iter().any(|word| folded.contains(word));
        match self {
            Region::Opaque => None,
            Region::Elsewhere => LIMITS.into_iter().find(|limit| limit.eq_ignore_ascii_case(&folded)),
            _ if has(&["think"]) && has(&["max", "limit", "cap", "ceiling"]) => Some(THINKING_MAX),
            _ if has(&["fast"]) && has(&["allow", "able", "permit", "forbid", "deny"]) => Some(FAST_MODE_ALLOWED),
            _ => LIMITS.into_iter().find(|limit| spelling::is_near(name, limit)),
        }
    }
}

struct Audit<'a> {
    reader: &'a Reader,
    path: String,
}

impl Audit<'_> {
    /// Visits `value`, which stands under the key `name`.
    fn walk(&mut self, value: &Value, name: &str, region: Region, depth: usize) -> Result<(), String> {
        if depth > limits::DEPTH && (value.is_array() || value.is_object()) {
            return Err(syntax::too_deep());
        }
        let parent = self.path.len();
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            spelling::push_index(&mut self.path, index);
            self.walk(item, "", region, depth + 1)?;
            self.path.truncate(parent);
        }
        for (key, field) in value.as_object().into_iter().flatten() {
            spelling::push_key(&mut self.path, key);
            if matches!(name, "entries" | "providers") && field.is_object() {
                // The key is an id, which may be any word.
                self.walk(field, "", region, depth + 1)?;
            } else {
                self.check(key, field, region)?;
                self.walk(field, key, region.enter(key), depth + 1)?;
            }
            self.path.truncate(parent);
        }
        Ok(())
    }

    fn check(&self, key: &str, value: &Value, region: Region) -> Result<(), String> {
        let is_unread = |_: &&str| !self.reader.limits_in_force.borrow().contains(&std::ptr::from_ref(value));
        let Some(limit) = region.limit_meant_by(key).filter(is_unread) else { return Ok(()) };
        let remedy = if key != limit && region == Region::Agents {
            format!("did you mean {limit}?")
        } else if self.path.starts_with("agents.list[") {
            format!("put {limit} directly in an agent with an id of its own; agents.entries hides agents.list")
        } else {
            format!("put {limit} directly in agents.defaults, or in an agent with an id of its own")
        };
        Err(format!("{}: this limit would have no effect; {remedy}", self.path))
    }
}
