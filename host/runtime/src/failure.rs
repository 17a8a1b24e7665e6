//! Why a model call gave no whole reply.

use std::time::Duration;

use url::Url;

use crate::transport::Fault;

/// The most of a provider's words that an error repeats.
const QUOTED_CHARS: usize = 1000;
/// Anything shorter is a placeholder, and hiding it would only garble a message.
const SHORTEST_SECRET: usize = 4;

/// One failed attempt at a model call.
#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) words: String,
    pub(crate) kind: Kind,
}

/// What a failure means for the attempts after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The same request may succeed soon, or after the wait that the provider named.
    Busy(Option<Duration>),
    /// The provider objects to the request itself, so later turns must not repeat this one.
    Rejected,
    /// Trying again at once would not help.
    Broken,
}

impl Failure {
    pub(crate) fn broken(words: impl ToString) -> Failure {
        Failure { words: words.to_string(), kind: Kind::Broken }
    }
}

/// Waits for something that a silent peer would hold up for ever.
pub(crate) async fn within<T>(patience: Duration, waiting: impl Future<Output = T>) -> Result<T, Failure> {
    let advice = "try again, or raise a slow provider's `timeoutSeconds`";
    let stalled = |_| Failure::broken(format_args!("nothing came for {} s; {advice}", patience.as_secs_f64()));
    tokio::time::timeout(patience, waiting).await.map_err(stalled)
}

impl From<thinkdial::Error> for Failure {
    fn from(error: thinkdial::Error) -> Failure {
        Failure::broken(error)
    }
}

/// The values that a call carries and that no message may show. Providers do echo keys in their errors.
#[derive(Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(crate) fn add(&mut self, value: &str) {
        // A header's value may be a scheme and then the token.
        self.0.extend(
            value.split_whitespace().next_back().filter(|token| token.len() >= SHORTEST_SECRET).map(Into::into),
        );
    }

    /// Adds whatever in an address may be a credential.
    pub(crate) fn add_those_of(&mut self, url: &Url) {
        self.add(url.password().unwrap_or(url.username()));
        url.query_pairs().for_each(|(_, value)| self.add(&value));
    }

    pub(crate) fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[hidden]"))
    }

    /// Somebody else's words as one short line with no secret in it.
    pub(crate) fn quote(&self, words: &str) -> String {
        let hidden = self.hide(words);
        let pieces = hidden.split(|c: char| c.is_whitespace() || c.is_control()).filter(|piece| !piece.is_empty());
        let mut line = pieces.collect::<Vec<_>>().join(" ");
        if let Some((cut, _)) = line.char_indices().nth(QUOTED_CHARS) {
            line.replace_range(cut.., "…");
        }
        line
    }

    pub(crate) fn failure(&self, fault: Fault) -> Failure {
        match fault {
            Fault::Reported { words, transient } => {
                Failure { words: self.quote(&words), kind: if transient { Kind::Busy(None) } else { Kind::Broken } }
            }
            fault => Failure::broken(fault),
        }
    }
}
