//! Where a model's requests go, and with which key. The host itself makes no call.

use std::{borrow::Cow, fmt, sync::Arc};

use thinkdial_plugin_api::{Auth, Endpoint, Probe, Row};
use url::Url;

use crate::{Error, Host, ModelRef, Result, subject::Subject};

/// How to reach a model over HTTP.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// The API that it speaks, if anything says.
    pub dialect: Option<String>,
    /// Its provider's address, with no slash at the end.
    pub base_url: String,
    /// Its key, unless it needs none.
    pub key: Option<String>,
    /// The kind of credential that the key is.
    pub auth: Auth,
    /// Whether the key goes in `Authorization`, whatever the dialect's habit.
    pub auth_header: bool,
    /// The configured headers, which may hold keys too.
    pub headers: Vec<(String, String)>,
}

/// Leaves out whatever may hold a key.
impl fmt::Debug for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Route").field("dialect", &self.dialect).field("auth", &self.auth).finish_non_exhaustive()
    }
}

impl Host {
    /// How to reach a model, or what has to be set first.
    pub fn route(&self, model: &ModelRef) -> Result<Route> {
        let state = self.state();
        let subject = Subject::new(&state, model.into())?;
        let configured = state.config.provider(&subject.provider);
        let base_url = subject.address().ok_or_else(|| Error::UnknownProvider {
            provider: model.provider.clone(),
            suggestion: state.similar_provider(&model.provider).filter(|similar| *similar != model.provider),
        })?;
        let headers = configured.into_iter().flat_map(|provider| &provider.headers);
        Ok(Route {
            dialect: subject.dialect().map(|dialect| dialect.as_str().into()),
            base_url,
            key: subject.key()?,
            auth: subject.auth(),
            auth_header: configured.is_some_and(|provider| provider.auth_header),
            headers: headers.map(|(name, value)| Ok((name.clone(), value.reveal()?))).collect::<Result<_>>()?,
        })
    }

    /// The request that would ask a model's server about it. `None` if its plugin has none, or it has been answered.
    pub fn discovery(&self, model: &ModelRef) -> Result<Option<Probe>> {
        let state = self.state();
        let subject = Subject::new(&state, model.into())?;
        let is_it = |row: &Row| row.provider() == subject.provider && row.id() == subject.id;
        let (Some(plugin), Some(base_url), false) =
            (subject.owner(), subject.address(), state.discovered.iter().any(is_it))
        else {
            return Ok(None);
        };
        let probe = plugin.call(|hooks| hooks.discovery(&subject.context(plugin), &base_url))?;
        match probe {
            // The probe carries the provider's key.
            Some(probe) if origin(&probe.url) != origin(&base_url) => Err(plugin.fault("asked for another server")),
            probe => Ok(probe),
        }
    }

    /// Merges the facts in a server's reply to [`discovery`](Self::discovery), until the next reload.
    /// Returns whether the reply held any.
    pub fn read_discovery(&self, model: &ModelRef, reply: &str) -> Result<bool> {
        let _writing = self.sources();
        let state = self.state();
        let subject = Subject::new(&state, model.into())?;
        let read =
            |plugin: &crate::plugin::Plugin| plugin.call(|hooks| hooks.read_discovery(&subject.context(plugin), reply));
        let Some(found) = subject.owner().map(read).transpose()?.flatten() else { return Ok(false) };
        let mut row = Row::new(&subject.provider, subject.id);
        row.merge(&found, |fact| fact != "baseUrl");
        let others = state.discovered.iter().filter(|old| (old.provider(), old.id()) != (row.provider(), row.id()));
        let discovered = others.chain([&row]).cloned().collect();
        self.0.state.store(Arc::new(state.with(state.config.clone(), discovered)));
        Ok(true)
    }
}

impl<'a> Subject<'a> {
    /// The address that somebody has put in place of the plugin's own.
    pub(crate) fn base_url(&self) -> Option<Cow<'a, str>> {
        let configured = || self.state.config.provider(&self.provider)?.base_url.as_deref();
        let stated = self.own_facts().get::<Cow<'a, str>>("baseUrl").or_else(|| configured().map(Cow::from));
        stated.or_else(|| {
            let endpoint = self.endpoint()?;
            match self.owner() {
                Some(_) => self.address_from_variable(endpoint).map(Cow::from),
                None => endpoint.base_url.as_deref().map(Cow::from),
            }
        })
    }

    /// Whether it is served by the host that its plugin names, and not by a proxy.
    pub(crate) fn is_at_own_address(&self) -> bool {
        let own = self.endpoint().and_then(|endpoint| endpoint.base_url.as_deref());
        self.base_url().is_none_or(|url| own.is_some_and(|own| origin(own) == origin(&url)))
    }

    fn address_from_variable(&self, endpoint: &Endpoint) -> Option<String> {
        let value = self.state.config.variable(endpoint.base_url_variable.as_deref()?)?;
        let value = value.trim().trim_matches(['"', '\'']);
        let usual = endpoint.base_url.as_deref().and_then(|url| Url::parse(url).ok());
        // A value that is no address is kept as it is, so that the call fails and does not go somewhere else.
        Some(usual.and_then(|usual| complete(value, &usual)).map_or_else(|| value.to_owned(), String::from))
    }

    /// Where calls go. An imported provider is called only once the configuration names it.
    fn address(&self) -> Option<String> {
        self.owner().map(drop).or(self.state.config.provider(&self.provider).map(drop))?;
        let address = self.base_url().or_else(|| Some(self.endpoint()?.base_url.as_deref()?.into()))?;
        Some(address.trim_end_matches('/').to_owned())
    }

    fn key(&self) -> Result<Option<String>> {
        let config = &self.state.config;
        let configured = config.provider(&self.provider);
        if let Some(key) = configured.and_then(|provider| provider.api_key.as_ref()) {
            return Ok(Some(key.reveal()?));
        }
        let variables = self.endpoint().map_or(&[][..], |endpoint| &endpoint.key_variables);
        let key = variables.iter().find_map(|name| config.variable(name)).map(|key| key.trim().to_owned());
        // A proxy may take its credential in a configured header.
        if key.is_none() && !variables.is_empty() && configured.is_none_or(|provider| provider.headers.is_empty()) {
            return Err(Error::MissingKey { provider: self.provider.to_string(), variables: variables.to_vec() });
        }
        Ok(key)
    }

    pub(crate) fn auth(&self) -> Auth {
        self.state.config.provider(&self.provider).and_then(|provider| provider.auth).unwrap_or_default()
    }
}

fn origin(url: &str) -> Option<url::Origin> {
    Url::parse(url).ok().map(|url| url.origin())
}

/// Fills in what `host`, `host:port` or `:port` leaves out from the usual address.
fn complete(address: &str, usual: &Url) -> Option<Url> {
    if address.contains("://") {
        return Url::parse(address).ok();
    }
    let host = if address.starts_with(':') { usual.host_str()? } else { "" };
    // Under a scheme that has no default port, every port that was written is kept.
    let given = Url::parse(&format!("address://{host}{address}")).ok()?;
    let mut url = usual.clone();
    url.set_host(given.host_str()).ok()?;
    url.set_port(given.port().or(usual.port())).ok()?;
    if given.path().len() > 1 {
        url.set_path(given.path());
    }
    Some(url)
}
