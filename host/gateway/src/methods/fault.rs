//! Why a method gave no result. Each framing has its own codes for these.

use thinkdial::{Error, config::Scope, session::StoreError};

use super::METHODS;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("{0}")]
    UnknownMethod(String),
    /// The same request would fail again.
    #[error("{0}")]
    Invalid(String),
    #[error("missing scope: {}", .0.as_str())]
    MissingScope(Scope),
    /// The request is sound, and something on our side is not.
    #[error("{0}")]
    Unavailable(Error),
}

impl Fault {
    pub(crate) fn unavailable(words: impl Into<String>) -> Fault {
        Fault::Unavailable(Error::Refused(words.into()))
    }

    pub(super) fn unknown_method(name: &str) -> Fault {
        let name: String = name.chars().take(100).collect();
        let names = || METHODS.iter().map(|method| method.name);
        let next_step = match names().map(|known| (strsim::osa_distance(&name, known), known)).min() {
            Some((0..=2, known)) => format!("did you mean {known}?"),
            _ => format!("use one of {}", names().collect::<Vec<_>>().join(", ")),
        };
        Fault::UnknownMethod(format!("unknown method: {name}; {next_step}"))
    }
}

impl<E: Into<Error>> From<E> for Fault {
    fn from(error: E) -> Fault {
        match error.into() {
            error @ (Error::Store(StoreError::Failed { .. }) | Error::Plugin { .. } | Error::File { .. }) => {
                Fault::Unavailable(error)
            }
            error => Fault::Invalid(error.to_string()),
        }
    }
}
