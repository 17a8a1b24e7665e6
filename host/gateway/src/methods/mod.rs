//! The one table of methods behind `rpc` and the WebSocket. Each is a thin call into the library.

mod fault;
mod models;
mod sessions;
mod shape;
mod text;
mod thinking;
mod turn;
mod word;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) use fault::Fault;
use serde::{Deserialize, Serialize};
use thinkdial::{Host, config::Scope};

/// A method's result as JSON text.
pub(crate) type Answer = Result<String, Fault>;

pub(crate) struct Method {
    pub(crate) name: &'static str,
    /// The least that a gateway client needs.
    pub(crate) scope: Scope,
    run: fn(&Request<'_>) -> Answer,
}

pub(crate) static METHODS: &[Method] = &[
    Method { name: "thinking.normalize", scope: Scope::Read, run: thinking::normalize },
    Method { name: "thinking.policy", scope: Scope::Read, run: thinking::policy },
    Method { name: "thinking.default", scope: Scope::Read, run: thinking::default },
    Method { name: "fast.default", scope: Scope::Read, run: thinking::fast_default },
    Method { name: "directives.parse", scope: Scope::Read, run: text::parse },
    Method { name: "reply.filter", scope: Scope::Read, run: text::filter },
    Method { name: "request.shape", scope: Scope::Read, run: shape::request },
    Method { name: "launch.shape", scope: Scope::Read, run: shape::launch },
    Method { name: "turn.prepare", scope: Scope::Write, run: turn::prepare },
    Method { name: "sessions.list", scope: Scope::Read, run: sessions::list },
    Method { name: "sessions.patch", scope: Scope::Write, run: sessions::patch },
    Method { name: "models.describe", scope: Scope::Read, run: models::describe },
    // It names files on the server.
    Method { name: "plugins.list", scope: Scope::Admin, run: models::plugins },
];

/// Who makes a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Caller {
    /// The program that started `rpc`. It may do everything, and speak for any sender.
    Owner,
    /// A gateway client, with its highest scope.
    Client(Scope),
}

/// One call of a method.
pub(crate) struct Request<'a> {
    pub(crate) host: &'a Host,
    pub(crate) caller: Caller,
    /// Still JSON text, so that a request body inside keeps its bytes.
    pub(crate) params: &'a str,
}

impl<'a> Request<'a> {
    /// Runs the method with this name.
    pub(crate) fn answer(&self, name: &str) -> Answer {
        let method = METHODS.iter().find(|method| method.name == name).ok_or_else(|| Fault::unknown_method(name))?;
        self.require(method.scope)?;
        // The host's state is only ever replaced whole, so a panic cannot leave it half changed.
        catch_unwind(AssertUnwindSafe(|| (method.run)(self)))
            .unwrap_or_else(|_| Err(Fault::Unavailable(format!("{name} failed inside the host; please report this"))))
    }

    fn require(&self, needed: Scope) -> Result<(), Fault> {
        match self.caller {
            Caller::Client(scope) if scope < needed => Err(Fault::MissingScope(needed)),
            _ => Ok(()),
        }
    }

    fn params<T: Deserialize<'a>>(&self) -> Result<T, Fault> {
        if !self.params.starts_with('{') {
            return Err(Fault::Invalid("invalid params: they must be an object of named fields".into()));
        }
        serde_json::from_str(self.params).map_err(|error| {
            // Tracking the path is slow, so it is done only once there is an error to place.
            let again = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(self.params));
            let path = again.err().map(|error| error.path().to_string()).filter(|path| path != ".");
            Fault::Invalid(format!("invalid {}: {error}", path.as_deref().unwrap_or("params")))
        })
    }
}

fn json(result: impl Serialize) -> Answer {
    serde_json::to_string(&result).map_err(|error| Fault::Unavailable(format!("the result is not JSON: {error}")))
}
