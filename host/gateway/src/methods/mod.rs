//! The one table of methods behind `rpc` and the WebSocket. Each is a thin call into the library.

mod chat;
mod fault;
mod markdown;
mod models;
mod sessions;
mod shape;
mod text;
mod thinking;
mod turn;
mod word;

use std::{
    collections::BTreeSet,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

pub(crate) use fault::Fault;
use serde::{Deserialize, Serialize};
pub(crate) use sessions::Row;
use thinkdial::{Sender, config::Scope, limits, session::Session};

use crate::service::Service;

/// A method's result as JSON text.
pub(crate) type Answer = Result<String, Fault>;

pub(crate) struct Method {
    pub(crate) name: &'static str,
    /// The least that a gateway client needs.
    pub(crate) scope: Scope,
    pub(crate) work: Work,
    run: fn(&Request<'_>) -> Answer,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Work {
    /// It only computes.
    Quick,
    /// It may wait for the store or a server, so it is never called on an async worker.
    Slow,
}

pub(crate) static METHODS: &[Method] = &[
    Method { name: "thinking.normalize", scope: Scope::Read, work: Work::Quick, run: thinking::normalize },
    Method { name: "thinking.policy", scope: Scope::Read, work: Work::Quick, run: thinking::policy },
    Method { name: "thinking.default", scope: Scope::Read, work: Work::Quick, run: thinking::default },
    Method { name: "fast.default", scope: Scope::Read, work: Work::Quick, run: thinking::fast_default },
    Method { name: "directives.parse", scope: Scope::Read, work: Work::Quick, run: text::parse },
    Method { name: "reply.filter", scope: Scope::Read, work: Work::Quick, run: text::filter },
    Method { name: "request.shape", scope: Scope::Read, work: Work::Quick, run: shape::request },
    Method { name: "launch.shape", scope: Scope::Read, work: Work::Quick, run: shape::launch },
    Method { name: "turn.prepare", scope: Scope::Write, work: Work::Slow, run: turn::prepare },
    Method { name: "sessions.list", scope: Scope::Read, work: Work::Slow, run: sessions::list },
    Method { name: "sessions.patch", scope: Scope::Write, work: Work::Slow, run: sessions::patch },
    Method { name: "chat.send", scope: Scope::Write, work: Work::Quick, run: chat::send },
    Method { name: "chat.abort", scope: Scope::Write, work: Work::Quick, run: chat::abort },
    Method { name: "chat.history", scope: Scope::Read, work: Work::Slow, run: chat::history },
    Method { name: "models.list", scope: Scope::Read, work: Work::Slow, run: models::list },
    Method { name: "models.describe", scope: Scope::Read, work: Work::Quick, run: models::describe },
    Method { name: "markdown.render", scope: Scope::Read, work: Work::Quick, run: markdown::render },
    // It names files on the server.
    Method { name: "plugins.list", scope: Scope::Admin, work: Work::Quick, run: models::plugins },
];

impl Method {
    pub(crate) fn named(name: &str) -> Result<&'static Method, Fault> {
        METHODS.iter().find(|method| method.name == name).ok_or_else(|| Fault::unknown_method(name))
    }

    pub(crate) fn answer(&self, request: &Request<'_>) -> Answer {
        request.require(self.scope)?;
        // The host's state is only ever replaced whole, so a panic cannot leave it half changed.
        match catch_unwind(AssertUnwindSafe(|| (self.run)(request))) {
            Ok(Err(Fault::Unavailable(failure))) => {
                Err(Fault::unavailable(request.service.word_failure(request.caller, &failure)))
            }
            Ok(answer) => answer,
            Err(_) => Err(Fault::unavailable(format!("{} failed inside the host; please report this", self.name))),
        }
    }
}

/// Who makes a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Caller {
    /// The program that started `rpc`. It may do everything, and speak for any sender.
    Owner,
    /// A gateway client, with its highest scope.
    Client(Scope),
}

impl Caller {
    pub(crate) fn sender(self) -> Sender {
        match self {
            Caller::Owner => Sender::Owner,
            Caller::Client(scope) => Sender::Client(scope),
        }
    }
}

/// One call of a method.
pub(crate) struct Request<'a> {
    pub(crate) service: &'a Arc<Service>,
    pub(crate) caller: Caller,
    /// Still JSON text, so that a request body inside keeps its bytes.
    pub(crate) params: &'a str,
}

impl<'a> Request<'a> {
    fn require(&self, needed: Scope) -> Result<(), Fault> {
        match self.caller {
            Caller::Client(scope) if scope < needed => Err(Fault::MissingScope(needed)),
            _ => Ok(()),
        }
    }

    fn params<T: Deserialize<'a>>(&self) -> Result<T, Fault> {
        read_params(self.params)
    }

    /// On the gateway, learns the levels of these sessions' models. `rpc` uses the network only when it is told to.
    fn discover<'s>(&self, sessions: impl IntoIterator<Item = &'s Session>) {
        if self.caller != Caller::Owner {
            let config = self.service.host.config();
            let model_of =
                |session: &'s Session| session.model.as_ref().or(config.agent(Some(&session.agent())).model()).cloned();
            self.service.discover(sessions.into_iter().filter_map(model_of).collect::<BTreeSet<_>>());
        }
    }
}

pub(crate) fn read_params<'a, T: Deserialize<'a>>(params: &'a str) -> Result<T, Fault> {
    if !params.starts_with('{') {
        return Err(Fault::Invalid("invalid params: they must be an object of named fields".into()));
    }
    if is_too_deep(params) {
        let most = limits::DEPTH;
        return Err(Fault::Invalid(format!("invalid params: JSON is limited to {most} levels of nesting; flatten it")));
    }
    serde_json::from_str(params).map_err(|error| {
        // Tracking the path is slow, so it is done only once there is an error to place.
        let again = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(params));
        let path = again.err().map(|error| error.path().to_string()).filter(|path| path != ".");
        Fault::Invalid(format!("invalid {}: {error}", path.as_deref().unwrap_or("params")))
    })
}

/// Whether any one parameter is nested past the limit. Those that are skipped or kept as text meet no other check.
fn is_too_deep(params: &str) -> bool {
    let (mut bytes, mut depth, mut in_string) = (params.bytes().skip(1), 0_usize, false);
    while let Some(byte) = bytes.next().filter(|_| depth <= limits::DEPTH) {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    depth > limits::DEPTH
}

fn json(result: impl Serialize) -> Answer {
    serde_json::to_string(&result).map_err(|error| Fault::unavailable(format!("the result is not JSON: {error}")))
}
