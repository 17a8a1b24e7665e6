//! `connect`: the first request of every connection.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use thinkdial::{
    config::{MAIN_AGENT, Scope},
    limits,
    session::now,
};
use thinkdial_runtime::main_session;
use uuid::Uuid;

use super::{
    Gateway, SHUTDOWN, TICK, TICK_INTERVAL,
    access::{Access, Proof},
    feed::MOST_BUFFERED,
    wire::Call,
};
use crate::{
    event::{AGENT, CHAT, SESSIONS_CHANGED},
    methods::{METHODS, read_params},
};

/// How long a client has to send its headers, and then to connect.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(10);
pub(super) const CHALLENGE: &str = "connect.challenge";
pub(super) const CONNECT: &str = "connect";
const PROTOCOL: u64 = 4;
const ROLE: &str = "operator";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    min_protocol: u64,
    max_protocol: u64,
    role: Option<String>,
    scopes: Option<Vec<String>>,
    auth: Option<Auth>,
}

#[derive(Default, Deserialize)]
struct Auth {
    token: Option<String>,
    password: Option<String>,
}

/// What a connection was let in with.
pub(super) struct Pass {
    proof: Proof,
    /// Those that it asked for, each lowered to what its credential grants. The weakest come first.
    scopes: Vec<Scope>,
}

impl Pass {
    pub(super) fn scope(&self) -> Option<Scope> {
        self.scopes.last().copied()
    }

    pub(super) fn is_good(&self, access: &Access) -> bool {
        access.grant(self.proof).is_some_and(|granted| Some(granted) >= self.scope())
    }
}

pub(super) fn challenge() -> String {
    json!({ "nonce": Uuid::new_v4().to_string(), "ts": now() }).to_string()
}

/// Judges a connection's first request. The codes in an error's details tell a client not to try again.
pub(super) fn admit(call: &Call<'_>, access: &Access) -> Result<Pass, Value> {
    let refusal = |message: &str| json!({ "code": "INVALID_REQUEST", "message": message });
    let with_details = |message, details| {
        let mut error = refusal(message);
        error["details"] = details;
        error
    };
    if call.method.as_deref() != Some(CONNECT) {
        return Err(refusal("the first request must be connect"));
    }
    let params: Params = read_params(call.params).map_err(|fault| refusal(&fault.to_string()))?;
    if !(params.min_protocol..=params.max_protocol).contains(&PROTOCOL) {
        let details = json!({ "code": "PROTOCOL_MISMATCH", "expectedProtocol": PROTOCOL });
        return Err(with_details("protocol mismatch: this gateway speaks version 4", details));
    }
    if params.role.is_some_and(|role| role != ROLE) {
        return Err(refusal("invalid role: this gateway has only operator"));
    }
    let Auth { token, password } = params.auth.unwrap_or_default();
    let [token, password] = [token, password].map(|secret| secret.filter(|secret| !secret.trim().is_empty()));
    let proofs = token.iter().chain(&password).map(|secret| Proof::of(secret));
    let grants = proofs.filter_map(|proof| Some((proof, access.grant(proof)?)));
    let Some((proof, granted)) = grants.max_by_key(|&(_, granted)| granted) else {
        let (code, message) = match (token, password) {
            (Some(_), _) => {
                ("AUTH_TOKEN_MISMATCH", "unauthorized: the token is wrong; use the one in the gateway's link")
            }
            (_, Some(_)) => {
                ("AUTH_PASSWORD_MISMATCH", "unauthorized: the password is wrong; use gateway.auth.password")
            }
            _ => ("AUTH_TOKEN_MISSING", "unauthorized: there is no token; use the one in the gateway's link"),
        };
        return Err(with_details(message, json!({ "code": code })));
    };
    let asked = params.scopes.iter().flatten().filter_map(|name| name.parse::<Scope>().ok());
    let mut scopes: Vec<_> = asked.map(|scope| scope.min(granted)).collect();
    scopes.sort_unstable();
    scopes.dedup();
    Ok(Pass { proof, scopes })
}

/// The answer to `connect`.
pub(super) fn hello(gateway: &Gateway, pass: &Pass) -> String {
    let (methods, main) = (Vec::from_iter(METHODS.iter().map(|method| method.name)), main_session(MAIN_AGENT));
    let hello = json!({
        "type": "hello-ok",
        "protocol": PROTOCOL,
        "server": { "version": env!("CARGO_PKG_VERSION"), "connId": Uuid::new_v4().to_string() },
        "features": { "methods": methods, "events": [CHALLENGE, CHAT, AGENT, SESSIONS_CHANGED, TICK, SHUTDOWN] },
        "snapshot": {
            // OpenClaw's schema requires the first three.
            "presence": [],
            "health": {},
            "stateVersion": { "presence": 0, "health": 0 },
            "uptimeMs": gateway.started.elapsed().as_millis() as u64,
            "sessionDefaults": { "defaultAgentId": MAIN_AGENT, "mainKey": main, "mainSessionKey": main },
        },
        "auth": { "role": ROLE, "scopes": pass.scopes },
        "policy": {
            "maxPayload": limits::FRAME.bytes,
            "maxBufferedBytes": MOST_BUFFERED,
            "tickIntervalMs": TICK_INTERVAL.as_millis() as u64,
        },
    });
    hello.to_string()
}
