//! How a model is reached, and a request made ready for it.

use std::time::Duration;

use reqwest::{
    RequestBuilder,
    header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue},
};
use serde_json::{json, value::RawValue};
use thinkdial::{
    Auth, Call, EMBEDDED_RUNTIME, Error, Host, ModelRef, ReasoningVisibility, Result, ToolDescription,
    config::CliBackend,
};
use tokio::process::Command;
use url::Url;

use crate::{
    CallReport,
    failure::{Failure, Secrets},
    http::{self, Clients, Incoming},
    process,
    replay::replay,
    transcript::Message,
    transport::{self, BEARER, Emit, Prompt, StreamReader, Transport, claude_cli},
};

/// How long a model may stay silent, unless its provider has `timeoutSeconds`. Some send nothing while they think.
const PATIENCE: Duration = Duration::from_secs(300);

/// What a model is asked, whichever model it is.
#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    pub(crate) system: Option<&'a str>,
    pub(crate) messages: &'a [Message],
    pub(crate) tools: &'a [ToolDescription],
}

pub(crate) enum Backend {
    Http(Server),
    ClaudeCli(CliBackend),
}

/// A provider's server, with the headers that let us in.
pub(crate) struct Server {
    pub(crate) transport: &'static Transport,
    pub(crate) base_url: Url,
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) secrets: Secrets,
}

impl Backend {
    /// The way to a model on this runtime, or what has to be set first.
    pub(crate) fn find(host: &Host, model: &ModelRef, runtime: &str) -> Result<Backend> {
        match runtime {
            EMBEDDED_RUNTIME => Server::find(host, model).map(Backend::Http),
            claude_cli::NAME => Ok(Backend::ClaudeCli(host.config().cli_backend(runtime).cloned().unwrap_or_default())),
            _ => Err(shaping_only(format_args!("the {runtime} runtime"))),
        }
    }
}

impl Server {
    pub(crate) fn find(host: &Host, model: &ModelRef) -> Result<Server> {
        let setting = |name| format!("models.providers.{}.{name}", model.provider);
        let transport_for = |dialect: &str| transport::find(dialect).ok_or_else(|| shaping_only(dialect));
        // Asking for a key would mislead where no key could help.
        let uncallable = || transport_for(&host.overview(model).ok()?.api?).err();
        let route = host.route(model).map_err(|error| uncallable().unwrap_or(error))?;
        let no_dialect = || Error::Refused(format!("nothing says which API this model speaks; set {}", setting("api")));
        let transport = transport_for(route.dialect.as_deref().ok_or_else(no_dialect)?)?;
        let base_url = http::parse_url(&route.base_url).ok_or_else(|| {
            Error::Refused(format!(
                "the address is not an http or https URL; correct {} or its variable",
                setting("baseUrl")
            ))
        })?;

        let mut secrets = Secrets::default();
        secrets.add_those_of(&base_url);
        route.key.iter().chain(route.headers.iter().map(|(_, value)| value)).for_each(|value| secrets.add(value));
        let (name, scheme) = if route.auth_header || route.auth == Auth::OAuth { BEARER } else { transport.key_header };
        let fixed = (transport.headers)(route.auth).iter().map(|&(name, value)| (name.to_owned(), value.to_owned()));
        let mut headers: Vec<_> =
            fixed.chain(route.key.map(|key| (name.to_owned(), format!("{scheme}{key}")))).collect();
        headers.retain(|(ours, _)| !route.headers.iter().any(|(configured, _)| configured.eq_ignore_ascii_case(ours)));
        headers.extend(route.headers);
        Ok(Server { transport, base_url, headers, secrets })
    }
}

fn shaping_only(route: impl std::fmt::Display) -> Error {
    Error::Refused(format!(
        "thinkdial only shapes requests for {route} and cannot send them; use `thinkdial shape`, or another model"
    ))
}

/// A GET, or a POST of JSON.
pub(crate) fn http_request(
    clients: &Clients,
    url: Url,
    headers: &[(String, String)],
    body: Option<String>,
) -> Result<RequestBuilder, Failure> {
    let mut map = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
    for (name, value) in headers {
        let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
            return Err(Failure::broken(format_args!(
                "the header {name:?} has a character that cannot be sent; correct it"
            )));
        };
        value.set_sensitive(true);
        map.insert(name, value);
    }
    let client = clients.get(&url)?;
    Ok(match body {
        Some(body) => client.post(url).headers(map).body(body),
        None => client.get(url).headers(map),
    })
}

/// A shaped request.
pub(crate) struct Outgoing {
    pub(crate) report: CallReport,
    /// The requests that can take back its reply's reasoning.
    pub(crate) audience: String,
    carrier: Carrier,
    reader: StreamReader,
    secrets: Secrets,
    patience: Duration,
}

enum Carrier {
    Http(RequestBuilder),
    Process(Command, Vec<u8>),
}

impl Outgoing {
    pub(crate) fn new(host: &Host, clients: &Clients, call: &Call, question: Question) -> Result<Outgoing, Failure> {
        let backend = Backend::find(host, &call.model, &call.runtime)?;
        let tools = if matches!(backend, Backend::Http(_)) { question.tools } else { &[] };
        let guidance = call.guidance(tools.iter().map(|tool| tool.name.as_str()));
        let system =
            question.system.map(str::to_owned).into_iter().chain(guidance).reduce(|all, more| all + "\n\n" + &more);
        let audience = match &backend {
            Backend::Http(server) => server.transport.audience(system.as_deref(), tools),
            Backend::ClaudeCli(_) => claude_cli::NAME.to_owned(),
        };
        let model = call.model.to_string();
        let conversation = replay(question.messages, &model, &audience);
        let prompt = Prompt {
            model: &call.model.model,
            system: system.as_deref(),
            conversation,
            tools,
            capacity: call.max_tokens(),
        };

        let (carrier, reader, secrets, fields, notes) = match backend {
            Backend::Http(Server { transport, base_url, headers, secrets }) => {
                let shaped = call.shape((transport.body)(&prompt), &headers)?;
                let (fields, url) = (shaped.fields(), (transport.url)(base_url, prompt.model));
                let request = http_request(clients, url, &shaped.headers, Some(shaped.body))?;
                (Carrier::Http(request), (transport.reader)(), secrets, fields, shaped.notes)
            }
            Backend::ClaudeCli(configured) => {
                let shows_reasoning = call.settings.reasoning != ReasoningVisibility::Off;
                let args =
                    claude_cli::arguments(&prompt, shows_reasoning, configured.args.as_deref().unwrap_or_default());
                let launch = call.shape_launch(args.clone())?;
                let added: Vec<_> = launch.args.iter().filter(|arg| !args.contains(arg)).collect();
                let env: serde_json::Value = launch.env.iter().cloned().collect();
                let fields = json!({"args": added, "env": env}).to_string();
                let (mut command, secrets) = process::command(&configured, claude_cli::COMMAND, &launch)?;
                command.envs(claude_cli::ENVIRONMENT);
                (
                    Carrier::Process(command, claude_cli::input(&prompt)),
                    claude_cli::reader(),
                    secrets,
                    fields,
                    launch.notes,
                )
            }
        };
        let fields = RawValue::from_string(secrets.hide(&fields)).unwrap_or_default();
        let report = CallReport { model, settings: call.settings, fields, notes: [call.notes.clone(), notes].concat() };
        let patience = host.config().provider(&call.model.provider).and_then(|provider| provider.timeout);
        Ok(Outgoing { report, audience, carrier, reader, secrets, patience: patience.unwrap_or(PATIENCE) })
    }

    /// Sends it and reads the whole reply.
    pub(crate) async fn send(self, emit: Emit<'_>) -> Result<(), Failure> {
        let Outgoing { carrier, reader, secrets, patience, .. } = self;
        match carrier {
            Carrier::Http(request) => {
                Incoming::send(request, patience, &secrets).await?.stream(reader, &secrets, emit).await
            }
            Carrier::Process(command, input) => process::stream(command, input, reader, patience, &secrets, emit).await,
        }
    }
}
