//! The credentials that open the gateway, and what each grants.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use ring::digest::{Digest, SHA256, digest};
use subtle::ConstantTimeEq;
use thinkdial::{Host, config::Scope};

use super::StartError;

const TOKEN_FILE: &str = "gateway.token";

/// A token or a password in a form of fixed length, so that comparing two shows nothing of either.
#[derive(Clone, Copy)]
pub(super) struct Proof(Digest);

impl Proof {
    pub(super) fn of(secret: &str) -> Proof {
        Proof(digest(&SHA256, secret.trim().as_bytes()))
    }
}

struct Credential {
    proof: Proof,
    scope: Scope,
    /// A password never goes into a link.
    token: Option<String>,
}

impl Credential {
    fn token(token: String, scope: Scope) -> Credential {
        Credential { proof: Proof::of(&token), scope, token: Some(token) }
    }
}

pub(super) struct Access(Vec<Credential>);

impl Access {
    /// The configured credentials or, if there are none, the token in the home.
    pub(super) fn load(host: &Host) -> Result<Access, StartError> {
        credentials(host).into_iter().collect::<Result<_, _>>().map(Access)
    }

    /// The same, without any that cannot be read: one bad entry must not keep a revoked token alive.
    pub(super) fn reload(host: &Host) -> Access {
        let usable = |credential: Result<_, _>| credential.inspect_err(|error| log::warn!("{error}")).ok();
        Access(credentials(host).into_iter().filter_map(usable).collect())
    }

    /// The highest scope that a proof is good for. It takes the same time whichever credential matches.
    pub(super) fn grant(&self, Proof(proof): Proof) -> Option<Scope> {
        let matches = |known: &&Credential| known.proof.0.as_ref().ct_eq(proof.as_ref()).into();
        self.0.iter().filter(matches).map(|known| known.scope).max()
    }

    pub(super) fn strongest_token(&self) -> Option<&str> {
        self.0.iter().rev().filter(|known| known.token.is_some()).max_by_key(|known| known.scope)?.token.as_deref()
    }
}

fn credentials(host: &Host) -> Vec<Result<Credential, StartError>> {
    let config = host.config();
    let auth = &config.gateway().auth;
    let scoped = auth.tokens.iter().filter_map(|entry| Some((&entry.token, *entry.scopes.iter().max()?)));
    let tokens = auth.token.iter().map(|token| (token, Scope::Admin)).chain(scoped);
    let tokens = tokens.map(|(token, scope)| Ok(Credential::token(token.reveal()?, scope)));
    let password = (auth.password.iter())
        .map(|password| Ok(Credential { token: None, ..Credential::token(password.reveal()?, Scope::Admin) }));
    let configured: Vec<_> = tokens.chain(password).collect();
    if configured.is_empty() { vec![generated(host)] } else { configured }
}

fn generated(host: &Host) -> Result<Credential, StartError> {
    let folder = host.home().ok_or(StartError::NoToken)?.data();
    let path = folder.join(TOKEN_FILE);
    let made = if path.exists() { Ok(()) } else { make_token(folder, &path) };
    match made.and_then(|()| read_token(&path)) {
        Ok(token) => Ok(Credential::token(token, Scope::Admin)),
        Err(error) => {
            Err(StartError::TokenFile(path, format!("{error}; delete it for a new token, or set gateway.auth.token")))
        }
    }
}

/// The file is its owner's alone from the first byte, and appears whole. Of gateways that start together, the first wins.
fn make_token(folder: &Path, path: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{}", uuid::Uuid::new_v4().simple())?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}

fn read_token(path: &Path) -> io::Result<String> {
    let text = fs::read_to_string(path)?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&fs::metadata(path)?) & 0o077 != 0 {
        return Err(io::Error::other("other users have access to it (`chmod 600` ends that)"));
    }
    let token = text.trim_start_matches('\u{feff}').trim();
    if token.is_empty() { Err(io::Error::other("it is empty")) } else { Ok(token.into()) }
}
