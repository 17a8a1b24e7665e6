//! HTTP: the clients, and one attempt at a streamed call.

use std::{
    error::Error,
    sync::OnceLock,
    time::{Duration, SystemTime},
};

use reqwest::{
    Client, ClientBuilder, RequestBuilder, Response, StatusCode,
    header::{HeaderMap, LOCATION, RETRY_AFTER},
    redirect::Policy,
};
use tokio::{sync::mpsc, time::timeout};
use url::{Host, Url};

use crate::{
    failure::{Failure, Kind, Secrets, within},
    transport::{Emit, StreamReader, complaint},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// How much of an error response is read.
const ERROR_BYTES: usize = 64 << 10;
/// How far reading a stream may run ahead of relaying it.
const CHUNKS_AHEAD: usize = 256;
/// How long a server gets to close a finished stream, so that its connection can be used again.
const LINGER: Duration = Duration::from_secs(1);

/// The clients for providers, each built when it is first needed. Neither follows a redirect: it would carry the key.
#[derive(Default)]
pub(crate) struct Clients {
    local: OnceLock<reqwest::Result<Client>>,
    remote: OnceLock<reqwest::Result<Client>>,
}

impl Clients {
    pub(crate) fn get(&self, url: &Url) -> Result<&Client, Failure> {
        let client = if is_local(url) { &self.local } else { &self.remote };
        let client = client.get_or_init(|| builder(url).redirect(Policy::none()).build());
        client.as_ref().map_err(unusable)
    }
}

pub(crate) fn unusable(error: &reqwest::Error) -> Failure {
    Failure::broken(format_args!("cannot set up HTTPS: {}", cause(error)))
}

/// A client for addresses like `url`. A server on this machine needs neither a proxy nor the slow load of certificates.
pub(crate) fn builder(url: &Url) -> ClientBuilder {
    // It fails only if the application has chosen a provider already, and that one serves as well.
    cryptography().install_default().ok();
    let builder = Client::builder().user_agent(concat!("thinkdial/", env!("CARGO_PKG_VERSION")));
    let builder = builder.connect_timeout(CONNECT_TIMEOUT);
    if is_local(url) { builder.no_proxy().tls_certs_only([]) } else { builder }
}

/// What TLS is done with, for HTTPS and for Postgres.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, and builds with a C compiler alone")]
pub(crate) fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn is_local(url: &Url) -> bool {
    url.scheme() == "http"
        && match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
            Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unspecified(),
            host => host == Some(Host::Domain("localhost")),
        }
}

/// Reads an address that a person wrote. It is not repeated in the error, since it may hold a password.
pub(crate) fn parse_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// The part of an address that is safe to show.
fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}

/// The innermost cause, which is the informative one, and never names the address.
fn cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.last().map_or_else(|| "the request failed".to_owned(), ToString::to_string)
}

/// A response whose status is a success.
pub(crate) struct Incoming {
    response: Response,
    patience: Duration,
}

impl Incoming {
    /// Sends a request. `patience` bounds each silence of the server's.
    pub(crate) async fn send(
        request: RequestBuilder,
        patience: Duration,
        secrets: &Secrets,
    ) -> Result<Incoming, Failure> {
        let sent = within(patience, request.send()).await?;
        let incoming = Incoming { response: sent.map_err(unanswered)?, patience };
        if incoming.response.status().is_success() { Ok(incoming) } else { Err(incoming.refusal(secrets).await) }
    }

    pub(crate) fn length(&self) -> Option<u64> {
        self.response.content_length()
    }

    /// The body, or as much of it as arrives before it passes `most` bytes.
    pub(crate) async fn body(mut self, most: usize, mut progress: impl FnMut(usize)) -> Result<Vec<u8>, Failure> {
        let mut body = Vec::new();
        while body.len() <= most
            && let Some(bytes) = within(self.patience, self.response.chunk()).await?.map_err(cut)?
        {
            body.extend_from_slice(&bytes);
            progress(body.len());
        }
        Ok(body)
    }

    pub(crate) async fn text(self, most: usize) -> Result<String, Failure> {
        Ok(String::from_utf8_lossy(&self.body(most, drop).await?).into_owned())
    }

    /// Reads the body as a model's stream.
    pub(crate) async fn stream(
        self,
        mut reader: StreamReader,
        secrets: &Secrets,
        emit: Emit<'_>,
    ) -> Result<(), Failure> {
        let Incoming { mut response, patience } = self;
        // The connection hands over one chunk at a time. Taken on its own thread, each does not cost two wake-ups.
        let (sender, mut chunks) = mpsc::channel(CHUNKS_AHEAD);
        tokio::spawn(async move {
            let forward = async {
                while let Some(chunk) = response.chunk().await.transpose()
                    && sender.send(chunk).await.is_ok()
                {}
            };
            tokio::select! {
                () = forward => {}
                () = sender.closed() => {}
            }
        });
        let mut batch = Vec::new();
        while !reader.is_done() && within(patience, chunks.recv_many(&mut batch, CHUNKS_AHEAD)).await? > 0 {
            for chunk in batch.drain(..) {
                if !reader.is_done() {
                    reader.push(&chunk.map_err(cut)?, emit).map_err(|fault| secrets.failure(fault))?;
                }
            }
        }
        tokio::spawn(timeout(LINGER, async move { while let Some(Ok(_)) = chunks.recv().await {} }));
        reader.finish(emit).map_err(|fault| secrets.failure(fault))
    }

    async fn refusal(self, secrets: &Secrets) -> Failure {
        let (status, headers) = (self.response.status(), self.response.headers());
        if status.is_redirection() {
            let target = header(headers, LOCATION.as_str()).and_then(|target| self.response.url().join(target).ok());
            let target = target.map_or_else(|| "another address".to_owned(), |target| origin(&target) + target.path());
            let target = secrets.quote(&target);
            return Failure::broken(format_args!(
                "the server redirects to {target}, and a key never follows a redirect; correct the provider's `baseUrl`"
            ));
        }
        let kind = match status.as_u16() {
            400 | 413 | 422 => Kind::Rejected,
            _ if header(headers, "x-should-retry") == Some("false") => Kind::Broken,
            408 | 409 | 429 | 500.. => Kind::Busy(retry_after(headers)),
            _ => Kind::Broken,
        };
        let body = self.text(ERROR_BYTES).await.unwrap_or_default();
        // A proxy's error page says no more than its status does.
        let said = complaint(&body).or_else(|| (!body.trim_start().starts_with('<')).then_some(body));
        let said = said.map(|said| secrets.quote(&said)).filter(|said| !said.is_empty());
        Failure { words: with_status(said, status), kind }
    }
}

fn cut(error: reqwest::Error) -> Failure {
    Failure::broken(format_args!("the reply ended early ({}); try again", cause(&error)))
}

fn with_status(said: Option<String>, status: StatusCode) -> String {
    let code = status.as_u16();
    format!("{} (HTTP {code})", said.as_deref().or(status.canonical_reason()).unwrap_or("the request failed"))
}

fn unanswered(error: reqwest::Error) -> Failure {
    let server = error.url().map_or_else(|| "the server".to_owned(), origin);
    let words =
        format!("cannot reach {server} ({}); check that it is running and that the address is right", cause(&error));
    // A connection that was kept open may have been closed meanwhile. One that cannot be opened stays so.
    Failure { words, kind: if error.is_connect() || error.is_builder() { Kind::Broken } else { Kind::Busy(None) } }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let number = |name, unit: f64| Duration::try_from_secs_f64(header(headers, name)?.parse::<f64>().ok()? * unit).ok();
    number("retry-after-ms", 0.001).or_else(|| number(RETRY_AFTER.as_str(), 1.0)).or_else(|| {
        let date = httpdate::parse_http_date(header(headers, RETRY_AFTER.as_str())?).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    })
}
