//! Who may do what.

use std::str::FromStr;

use crate::config::Scope;

/// Who sent a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sender {
    /// The host's owner, who may do everything.
    #[default]
    Owner,
    /// Somebody on a channel who may use every directive but `/trace`.
    Authorized,
    /// Anybody else. Their text reaches the model whole, and they never see reasoning.
    Unauthorized,
    /// A gateway client, with its highest scope.
    Client(Scope),
}

impl Sender {
    /// Whether their directives count, and they may see reasoning.
    pub fn may_direct(self) -> bool {
        !matches!(self, Sender::Unauthorized | Sender::Client(Scope::Read))
    }

    pub(super) fn may_store_verbosity(self) -> bool {
        self.may_trace() || self == Sender::Authorized
    }

    /// Whether they may use `/trace` and see trace lines.
    pub fn may_trace(self) -> bool {
        matches!(self, Sender::Owner | Sender::Client(Scope::Admin))
    }
}

impl FromStr for Sender {
    type Err = String;

    /// Reads `owner`, `authorized`, `unauthorized` or a scope.
    fn from_str(word: &str) -> Result<Sender, String> {
        match word {
            "owner" => Ok(Sender::Owner),
            "authorized" => Ok(Sender::Authorized),
            "unauthorized" => Ok(Sender::Unauthorized),
            _ => word.parse().map(Sender::Client).map_err(|_| {
                "the sender must be owner, authorized, unauthorized or a scope such as operator.write".into()
            }),
        }
    }
}
