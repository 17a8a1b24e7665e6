//! Facts from the network: what a server says of its models, and published catalogs.

use std::time::Duration;

use thinkdial::{Error, ImportReport, ModelRef, Result, limits};
use url::Url;

use crate::{
    Runtime,
    backend::{Server, http_request},
    failure::{Failure, Secrets},
    http::{self, Incoming},
};

/// The catalog that is imported when no other is named.
pub const MODELS_DEV: &str = "https://models.dev/api.json";

/// A turn waits for discovery, so a server that is slow to tell is not waited for.
const DISCOVERY_TIMEOUT: Duration = Duration::from_secs(5);
const DOWNLOAD_PATIENCE: Duration = Duration::from_secs(30);

impl Runtime {
    /// Asks a model's server about it, if its plugin knows how, and merges the answer into the host's facts.
    ///
    /// An answer is kept, so asking again costs nothing. A run does this by itself.
    pub async fn discover(&self, model: &ModelRef) -> Result<()> {
        let Some(probe) = self.host().discovery(model)? else { return Ok(()) };
        let asking = async {
            let url = http::parse_url(&probe.url).ok_or_else(|| Failure::broken("its plugin gave no address"))?;
            self.inquire(&Server::find(self.host(), model)?, url, probe.body).await
        };
        let unknown =
            |failure: Failure| Error::Refused(format!("cannot learn whether {model} can think: {}", failure.words));
        let (reply, model) = (asking.await.map_err(unknown)?, model.clone());
        self.blocking(move |host| host.read_discovery(&model, &reply).map(drop)).await
    }

    /// The models that a provider's server has now, such as those pulled into `ollama`. It is empty for a dialect that
    /// has no such list. [`discover`](Self::discover) one before its levels are shown.
    pub async fn served_models(&self, provider: &str) -> Result<Vec<ModelRef>> {
        let server = Server::find(self.host(), &ModelRef::new(provider, ""))?;
        let Some(listing) = &server.transport.listing else { return Ok(Vec::new()) };
        let unlisted = |why: &str| Error::Refused(format!("cannot list the models of {provider}: {why}"));
        let reply = self.inquire(&server, (listing.url)(server.base_url.clone()), None).await;
        let reply = serde_json::from_str(&reply.map_err(|failure| unlisted(&failure.words))?).unwrap_or_default();
        let ids = (listing.read)(&reply).ok_or_else(|| unlisted("the reply is not a list; check the address"))?;
        Ok(ids.into_iter().map(|id| ModelRef::new(provider, id)).collect())
    }

    async fn inquire(&self, server: &Server, url: Url, body: Option<String>) -> Result<String, Failure> {
        let request = http_request(&self.0.clients, url, &server.headers, body)?.timeout(DISCOVERY_TIMEOUT);
        Incoming::send(request, DISCOVERY_TIMEOUT * 2, &server.secrets).await?.text(limits::MESSAGE.bytes).await
    }

    /// Downloads a catalog and keeps it. `progress` is told the bytes so far, and the total if the server names one.
    pub async fn import_catalog(&self, url: &str, mut progress: impl FnMut(u64, Option<u64>)) -> Result<ImportReport> {
        let url = http::parse_url(url)
            .ok_or_else(|| Error::Refused("a catalog's address must be an http or https URL".into()))?;
        // A token in the address stays out of the file's name and of every message.
        let name = [url.host_str().unwrap_or_default(), url.path()].concat();
        let mut secrets = Secrets::default();
        secrets.add_those_of(&url);
        let downloading = async {
            let client = http::builder(&url).https_only(url.scheme() == "https").referer(false).build();
            let client = client.map_err(|error| http::unusable(&error))?;
            let incoming = Incoming::send(client.get(url), DOWNLOAD_PATIENCE, &secrets).await?;
            let total = incoming.length();
            limits::FILE.check(total.unwrap_or(0).try_into().unwrap_or(usize::MAX)).map_err(Failure::broken)?;
            incoming.body(limits::FILE.bytes, |bytes| progress(bytes as u64, total)).await
        };
        let catalog =
            downloading.await.map_err(|failure| Error::File { name: name.clone(), problem: failure.words })?;
        self.blocking(move |host| host.import_catalog(&name, &catalog)).await
    }
}
