//! What can go wrong with the database, and what to do about it. No message repeats the URL.

use std::error::Error;

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("the URL is malformed or has an unknown parameter; write postgres://user:password@host/database")]
    BadUrl,
    #[error("the URL is ambiguous; in its user, password and parameters write @ as %40 and ? as %3F")]
    AmbiguousUrl,
    #[error("the URL's sslmode is unknown; use disable, prefer, require, verify-ca or verify-full")]
    BadSslMode,
    #[error("no trusted certificate can be read; set sslrootcert to a PEM file that holds one")]
    NoRoots,
    #[error("{}; check the database and the URL", cause(.0))]
    Database(#[from] tokio_postgres::Error),
    #[error("the database did not answer in time; check that it is running and reachable")]
    Timeout,
    #[error("a newer thinkdial wrote it (schema version {0}); upgrade thinkdial")]
    Newer(i32),
    #[error("a stored session is damaged; restore the database from a backup")]
    Damaged,
    #[error("its thread is not running; restart the program")]
    Stopped,
}

impl From<tokio::time::error::Elapsed> for Fault {
    fn from(_: tokio::time::error::Elapsed) -> Fault {
        Fault::Timeout
    }
}

/// The driver's own message names only the kind of error.
fn cause(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().replace(char::is_control, " "),
        (None, Some(source)) => format!("{error}: {}", source.to_string().to_lowercase()),
        (None, None) => error.to_string(),
    }
}
