//! What the host tells a provider's hooks.

use serde::{Deserialize, Serialize};

use crate::{Dialect, Facts, Level};

/// The id of the host's own runtime. The host folds the specification's `openclaw` and `auto` into it.
pub const EMBEDDED_RUNTIME: &str = "embedded";

/// The model that a hook is asked about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Model<'a> {
    /// The provider's id, in lower case. It is not one of the plugin's own when the plugin is a dialect's fallback.
    pub provider: &'a str,
    /// The model's id, as it is sent.
    pub id: &'a str,
    /// The runtime that will run it, in lower case, if the caller named one.
    pub runtime: Option<&'a str>,
    /// What the catalog knows about it.
    pub facts: Facts<'a>,
    /// This plugin's `plugins.entries.<id>.config`, as JSON text.
    pub config: Option<&'a str>,
    /// The operator's `thinkingMax`, for holding configured fields and arguments to it. The level that a hook is given
    /// is within it already. A profile must not depend on it: the host keeps one profile for all agents, and cuts it.
    pub ceiling: Option<Level>,
}

impl<'a> Model<'a> {
    /// A model of which nothing is known.
    pub fn new(provider: &'a str, id: &'a str) -> Self {
        Model { provider, id, runtime: None, facts: Facts::default(), config: None, ceiling: None }
    }
}

/// Fast mode for one call. The host has settled `auto` already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)] // The numbers cross the ABI, so they never change.
pub enum Fast {
    /// Nobody chose: add nothing.
    #[default]
    Unset = 0,
    /// Ask for the standard tier.
    Off = 1,
    /// Ask for the fast tier.
    On = 2,
    /// The operator bans paid tiers: remove one whoever set it.
    Forbidden = 3,
}

/// How a request is authorised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[repr(u8)] // The numbers cross the ABI, so they never change.
pub enum Auth {
    /// With an API key.
    #[default]
    #[serde(rename = "api-key", alias = "api_key")]
    ApiKey = 0,
    /// With a subscription's token.
    #[serde(rename = "oauth", alias = "token")]
    OAuth = 1,
}

/// A request that is about to be sent.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The model it goes to.
    pub model: Model<'a>,
    /// The API it is written in: the row's, or else the provider's.
    pub dialect: Option<Dialect<'a>>,
    /// The level to send. It is on the model's menu and is never ultra. With `None`, leave thinking fields alone.
    pub level: Option<Level>,
    /// The level that was asked for, before it was fitted to the menu.
    pub requested: Option<Level>,
    /// Fast mode.
    pub fast: Fast,
    /// Whether the user will see reasoning, so that the provider should be asked for it in readable form.
    pub shows_reasoning: bool,
    /// How it is authorised.
    pub auth: Auth,
    /// Where it goes. `None` is the vendor's own host.
    pub base_url: Option<&'a str>,
    /// The configured `params` of this model, as the text of a JSON object.
    pub params: Option<&'a str>,
    /// The caller's body, before any edit.
    pub body: Body<'a>,
}

impl<'a> Request<'a> {
    /// A request with no level and no fast mode.
    pub fn new(model: Model<'a>, body: Body<'a>) -> Self {
        let (fast, auth) = Default::default();
        let (level, requested, base_url, params) = (None, None, None, None);
        let dialect = model.facts.dialect();
        Request { model, dialect, level, requested, fast, shows_reasoning: false, auth, base_url, params, body }
    }

    /// Whether the request goes to the vendor itself: it has no base URL, or an HTTPS one on one of these hosts.
    pub fn goes_to(&self, hosts: &[&str]) -> bool {
        self.base_url.is_none_or(|base_url| {
            url::Url::parse(base_url)
                .is_ok_and(|url| url.scheme() == "https" && url.host_str().is_some_and(|host| hosts.contains(&host)))
        })
    }
}

/// Finds the JSON text of every value that a pointer matches.
pub(crate) type Select<'a> = dyn Fn(&str) -> Vec<&'a str> + 'a;

/// A view of a request's body that copies nothing.
///
/// Values are found by JSON pointer, in which `-1` is an array's last item and `*` is each of its items:
/// `/max_tokens`, `/messages/-1/role`, `/tools/*/type`.
#[derive(Clone, Copy)]
pub struct Body<'a>(pub(crate) &'a Select<'a>);

impl<'a> Body<'a> {
    #[doc(hidden)]
    pub fn new(select: &'a Select<'a>) -> Self {
        Body(select)
    }

    /// The value at `pointer`, if there is one of this type.
    pub fn get<T: Deserialize<'a>>(self, pointer: &str) -> Option<T> {
        self.each(pointer).next()
    }

    /// Every value of this type that `pointer` matches.
    pub fn each<T: Deserialize<'a>>(self, pointer: &str) -> impl Iterator<Item = T> + use<'a, T> {
        (self.0)(pointer).into_iter().filter_map(|json| serde_json::from_str(json).ok())
    }

    /// How many values `pointer` matches.
    pub fn count(self, pointer: &str) -> usize {
        (self.0)(pointer).len()
    }

    /// Whether there is a value other than `null` at `pointer`.
    pub fn has(self, pointer: &str) -> bool {
        (self.0)(pointer).iter().any(|&json| json != "null")
    }
}
