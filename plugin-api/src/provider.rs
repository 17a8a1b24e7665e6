//! The trait that a provider plugin implements.

use serde::{Deserialize, Serialize};

use crate::{Description, Edits, Fast, Level, Model, Profile, Request, Result, Row};

/// A provider plugin. Its hooks return data and do no I/O, and the same question always gets the same answer:
/// the host caches them. A hook that returns `None` declines.
#[allow(unused_variables)]
pub trait Provider {
    /// Who the plugin is and what it answers for. Called once, when it is loaded.
    fn describe() -> Description;

    /// Its built-in catalog rows. Called once, when it is loaded.
    fn models() -> Vec<Row> {
        Vec::new()
    }

    /// The levels that a model offers.
    fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
        None
    }

    /// The edits that put the level and fast mode into a request. An error refuses the request.
    /// If it declines, the host asks the plugin that is the fallback for the request's dialect.
    fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
        Ok(None)
    }

    /// Whether fast mode does anything on this route. By default, whether turning it on changes the edits.
    fn fast_mode_applies(request: &Request<'_>) -> Option<bool> {
        let edits = |fast| Self::shape_request(&Request { fast, ..*request }).ok().flatten();
        Some(!edits(Fast::On)?.same_effect(&edits(Fast::Unset).unwrap_or_default()))
    }

    /// The request that asks the server at `base_url` about a model. The runtime makes the call.
    fn discovery(model: &Model<'_>, base_url: &str) -> Option<Probe> {
        None
    }

    /// The facts in the server's reply to [`discovery`](Self::discovery), or in an entry of its model list.
    fn read_discovery(model: &Model<'_>, reply: &str) -> Option<Row> {
        None
    }

    /// How to start a command-line backend at this level, given its configured arguments.
    fn shape_launch(model: &Model<'_>, level: Level, args: &[String]) -> Option<Launch> {
        None
    }

    /// Legacy hook, asked only when there is no profile: whether to add xhigh to the generic menu.
    fn supports_xhigh_thinking(model: &Model<'_>) -> Option<bool> {
        None
    }

    /// Legacy hook, asked only when there is no profile: whether the menu is just off and on.
    fn is_binary_thinking(model: &Model<'_>) -> Option<bool> {
        None
    }

    /// Legacy hook, asked only when there is no profile: the default level.
    fn resolve_default_thinking_level(model: &Model<'_>) -> Option<Level> {
        None
    }
}

/// A question for a server about one of its models.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Probe {
    /// Where to ask. It must lie on the provider's own server.
    pub url: String,
    /// The JSON to POST, or `None` for a GET.
    pub body: Option<String>,
}

impl Probe {
    /// A GET.
    pub fn get(url: String) -> Probe {
        Probe { url, body: None }
    }

    /// A POST of JSON.
    pub fn post(url: String, body: impl Serialize) -> Probe {
        Probe { url, body: Some(crate::abi::to_json(&body)) }
    }
}

/// How a command-line backend is started.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Launch {
    /// All of its arguments.
    pub args: Vec<String>,
    /// Changes to its environment, in order. `None` removes the variable.
    pub env: Vec<(String, Option<String>)>,
    /// Differences from what was asked, a sentence each.
    pub notes: Vec<String>,
}

impl Launch {
    /// With these arguments and the environment as it is.
    pub fn new(args: Vec<String>) -> Launch {
        Launch { args, ..Launch::default() }
    }
}
