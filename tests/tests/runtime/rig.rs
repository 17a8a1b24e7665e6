//! A runtime in front of a stand-in, and what a run said.

use serde_json::{Value, json};
use thinkdial::{Error, Host, HostBuilder, Sender, config::Config, session::Page};
use thinkdial_runtime::{
    CancellationToken, Ending, Event, Outcome, Request, Runtime,
    transcript::{Message, Reply},
};
use thinkdial_tests::stand_in::{PROVIDERS, StandIn};

pub(crate) const SESSION: &str = "main";

pub(crate) struct Rig {
    pub(crate) server: StandIn,
    pub(crate) runtime: Runtime,
}

/// The model that reasons, in each dialect.
pub(crate) fn thinkers() -> [String; 5] {
    PROVIDERS.map(|(provider, _)| format!("{provider}/thinker"))
}

pub(crate) fn request(model: &str, text: &str) -> Request {
    Request { model: Some(model.parse().unwrap()), ..Request::new(SESSION, text) }
}

impl Rig {
    pub(crate) fn new() -> Rig {
        Rig::with(|_, _| {})
    }

    /// `configure` gets a configuration with the stand-in's providers, and the stand-in's address.
    pub(crate) fn with(configure: impl FnOnce(&mut Value, &str)) -> Rig {
        Rig::on(Host::builder(), configure)
    }

    pub(crate) fn on(host: HostBuilder, configure: impl FnOnce(&mut Value, &str)) -> Rig {
        let server = StandIn::start();
        let mut config = json!({"models": {"providers": server.providers()}});
        configure(&mut config, &server.url());
        let config = Config::from_value(&config).unwrap();
        assert_eq!(config.warnings(), [""; 0]);
        Rig { server, runtime: Runtime::new(host.config(config).build().unwrap()) }
    }

    pub(crate) async fn say(&self, model: &str, text: &str) -> Heard {
        self.send(request(model, text)).await
    }

    pub(crate) async fn send(&self, request: Request) -> Heard {
        self.watch(request, |_, _| {}).await
    }

    /// `watcher` sees each event, and may cancel the run.
    pub(crate) async fn watch(
        &self,
        request: Request,
        mut watcher: impl FnMut(Event, &CancellationToken) + Send,
    ) -> Heard {
        let (mut events, cancel) = (Vec::new(), CancellationToken::new());
        let on_event = |event: Event| {
            watcher(event, &cancel);
            events.extend(match event {
                Event::Notice(text) => Some(("notice", text.to_owned())),
                Event::Answer { delta, .. } => Some(("answer", delta.to_owned())),
                Event::Replace(text) => Some(("replace", text.to_owned())),
                Event::Reasoning(text) => Some(("reasoning", text.to_owned())),
                Event::Preview { delta, .. } => Some(("preview", delta.to_owned())),
                Event::ToolStarted { summary, .. } | Event::ToolEnded { summary, .. } => {
                    summary.map(|summary| ("tool", summary.to_owned()))
                }
                Event::SessionChanged(_) | Event::Calling(_) => None,
            });
        };
        let outcome = self.runtime.run(request, cancel.clone(), on_event).await;
        Heard { events, outcome }
    }

    /// The replies that the owner sees in the history.
    pub(crate) async fn replies(&self) -> Vec<Reply> {
        let history = self.runtime.history(SESSION, Page::ALL, Sender::Owner).await.unwrap();
        let reply = |message| if let Message::Assistant(reply) = message { Some(reply) } else { None };
        history.into_iter().filter_map(reply).collect()
    }

    /// The transcript as the store holds it.
    pub(crate) fn stored(&self) -> String {
        self.runtime.host().sessions().history(SESSION, Page::ALL).unwrap().concat()
    }
}

#[derive(Debug)]
pub(crate) struct Heard {
    events: Vec<(&'static str, String)>,
    pub(crate) outcome: Outcome,
}

impl Heard {
    /// The events other than notices, in order.
    pub(crate) fn events(&self) -> Vec<(&str, &str)> {
        self.events.iter().filter(|(kind, _)| *kind != "notice").map(|(kind, text)| (*kind, text.as_str())).collect()
    }

    pub(crate) fn all(&self, wanted: &str) -> Vec<&str> {
        self.events.iter().filter(|(kind, _)| *kind == wanted).map(|(_, text)| text.as_str()).collect()
    }

    #[track_caller]
    pub(crate) fn answer(&self) -> &str {
        assert_eq!(self.outcome.ending, Ending::Answered, "{self:?}");
        &self.outcome.answer
    }

    #[track_caller]
    pub(crate) fn failure(&self) -> &str {
        let Ending::Failed(Error::Refused(problem)) = &self.outcome.ending else { panic!("it did not fail: {self:?}") };
        problem
    }

    /// Whether this text is anywhere in what the run gave out.
    pub(crate) fn shows(&self, text: &str) -> bool {
        format!("{self:?}").contains(text)
    }
}
