//! Keeps other sites' pages out, including one whose DNS name has been pointed at this machine.

use axum::http::{HeaderMap, header};
use url::{Host, Url};

/// Lets a request through, or says why not. `allowed` is `gateway.controlUi.allowedOrigins`.
pub(super) fn check(headers: &HeaderMap, allowed: &[String], is_loopback: bool) -> Result<(), &'static str> {
    if allowed.iter().any(|origin| origin == "*") {
        return Ok(());
    }
    let allowed = || allowed.iter().filter_map(|origin| Url::parse(origin).ok());
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let (host, origin) = (text(header::HOST).unwrap_or_default(), text(header::ORIGIN));
    let reached_as = |scheme: &str| Url::parse(&format!("{scheme}://{host}")).ok();

    // Anyone can point a name at this machine, but not an address or `localhost`.
    let is_ours = reached_as("http").is_some_and(|url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || allowed().any(|allowed| allowed.host_str() == Some(name)),
        address => address.is_some(),
    });
    let Some(origin) = origin else {
        // Programs on other machines may use any name. A page cannot open a socket without an `Origin`.
        let problem = "the gateway does not answer to this name; add it to gateway.controlUi.allowedOrigins";
        return if is_ours || !is_loopback { Ok(()) } else { Err(problem) };
    };
    let is_welcome = Url::parse(origin).is_ok_and(|page| {
        let is_same = |url: Url| site(&url) == site(&page);
        allowed().any(is_same)
            || (is_ours && reached_as(page.scheme()).is_some_and(|url| url.origin() == page.origin()))
    });
    if is_welcome { Ok(()) } else { Err("this origin is not allowed; add it to gateway.controlUi.allowedOrigins") }
}

/// Unlike `Url::origin`, this can match the scheme of a browser extension or an app.
fn site(url: &Url) -> (&str, Option<&str>, Option<u16>) {
    (url.scheme(), url.host_str(), url.port_or_known_default())
}
