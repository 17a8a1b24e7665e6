//! The `gateway` section: where the server listens, and who may do what.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr},
    str::FromStr,
};

use serde::{Serialize, Serializer};

use super::{Secret, node::Node, spelling};

const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

/// The gateway's settings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GatewayConfig {
    /// `gateway.port`.
    pub port: Option<u16>,
    /// The address to listen on: loopback unless `gateway.bind` says otherwise.
    pub bind: IpAddr,
    /// `gateway.auth`.
    pub auth: GatewayAuth,
    /// `gateway.controlUi.allowedOrigins`: the other origins whose pages may connect.
    pub allowed_origins: Vec<String>,
}

/// The credentials that the gateway accepts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GatewayAuth {
    /// A token that grants every scope.
    pub token: Option<Secret>,
    /// A password that grants every scope.
    pub password: Option<Secret>,
    /// Tokens with scopes of their own.
    pub tokens: Vec<ScopedToken>,
}

/// One of `gateway.auth.tokens`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScopedToken {
    /// The token.
    pub token: Secret,
    /// What it grants; never empty.
    pub scopes: Vec<Scope>,
}

impl Default for GatewayConfig {
    fn default() -> GatewayConfig {
        GatewayConfig { port: None, bind: LOOPBACK, auth: GatewayAuth::default(), allowed_origins: Vec::new() }
    }
}

impl GatewayConfig {
    pub(super) fn read(section: &Node) -> GatewayConfig {
        let section = section.object(&["port", "bind", "customBindHost", "auth", "controlUi"]);
        let port = section.get("port");
        let auth = section.get("auth").object(&["token", "password", "tokens"]);
        let origins = section.get("controlUi").object(&["allowedOrigins"]).get("allowedOrigins");
        let number = port.value.as_u64().and_then(|number| number.try_into().ok());
        GatewayConfig {
            port: number.or_else(|| port.expected("a number up to 65535, without quotes")),
            bind: read_bind(&section).unwrap_or(LOOPBACK),
            auth: GatewayAuth {
                token: auth.get("token").secret(),
                password: auth.get("password").secret(),
                tokens: auth.get("tokens").items().filter_map(|entry| ScopedToken::read(&entry)).collect(),
            },
            allowed_origins: origins.items().filter_map(|origin| origin.expanded()).collect(),
        }
    }
}

fn read_bind(section: &Node) -> Option<IpAddr> {
    let bind = section.get("bind");
    let address = match bind.text()?.to_ascii_lowercase().as_str() {
        "loopback" | "localhost" | "auto" => Some(LOOPBACK),
        "lan" => Some(Ipv4Addr::UNSPECIFIED.into()),
        "custom" => section.get("customBindHost").text().and_then(|host| host.parse().ok()),
        other => other.parse().ok(),
    };
    address.or_else(|| bind.expected("loopback, lan, an IP address, or custom with one in customBindHost"))
}

impl ScopedToken {
    fn read(entry: &Node) -> Option<ScopedToken> {
        let entry = entry.object(&["token", "scopes"]);
        let scope = |item: Node| item.text()?.parse().inspect_err(|error| item.warn(error)).ok();
        let scopes: Vec<_> = entry.get("scopes").items().filter_map(scope).collect();
        let token = entry.get("token").secret().filter(|_| !scopes.is_empty());
        token.map(|token| ScopedToken { token, scopes }).or_else(|| entry.expected("a token with at least one scope"))
    }
}

/// What a gateway client may do. Each scope includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// `operator.read`: look.
    Read,
    /// `operator.write`: chat, and choose the model, level and fast mode.
    Write,
    /// `operator.admin`: everything.
    Admin,
}

impl Scope {
    /// Every scope, the weakest first.
    pub const ALL: [Scope; 3] = [Scope::Read, Scope::Write, Scope::Admin];

    /// The name that clients and configurations use.
    pub fn as_str(self) -> &'static str {
        ["operator.read", "operator.write", "operator.admin"][self as usize]
    }
}

/// Text that names no [`Scope`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not a scope; use operator.read, operator.write or operator.admin")]
pub struct UnknownScope(String);

impl FromStr for Scope {
    type Err = UnknownScope;

    fn from_str(name: &str) -> Result<Scope, UnknownScope> {
        Scope::ALL.into_iter().find(|scope| scope.as_str() == name).ok_or_else(|| UnknownScope(spelling::quote(name)))
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for Scope {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
