//! A whole turn: discovery, directives, the model calls, and the transcript.

use thinkdial::{
    Error, Result, TraceLevel, Turn, TurnRequest,
    delivery::PluginLines,
    session::{Change, SessionPatch},
};
use tokio_util::sync::CancellationToken;

use crate::{
    CallReport, Ending, Event, Outcome, Request, Runtime,
    queue::Ticket,
    relay::{OnEvent, Relay},
    rounds::Rounds,
    transcript::{self, Message},
};

/// Starts the conversation afresh, as a message of its own.
const NEW: &str = "/new";

/// Who wants a turn, and so what of it is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Person,
    /// It changes no setting, and writes nothing: most heartbeats come to nothing.
    Heartbeat,
}

/// A run's places in its session's two lines. Directives need only the first, so they work while a reply streams.
pub(crate) struct Places {
    pub(crate) to_prepare: Ticket,
    pub(crate) to_converse: Ticket,
}

impl Runtime {
    /// The outcome, and the turn's own messages.
    pub(crate) async fn turn(
        &self,
        request: &Request,
        origin: Origin,
        places: Places,
        cancel: &CancellationToken,
        on_event: OnEvent<'_>,
    ) -> Result<(Outcome, Vec<Message>)> {
        let ends = |ending: Ending| Ok((ending.into(), Vec::new()));
        let key = request.session_key.clone();
        if request.text.trim().is_empty() {
            return ends(Ending::Failed(Error::Refused("the message is empty; write something".into())));
        }
        if origin == Origin::Person && is_new(request) {
            drop(places.to_prepare);
            let Some(()) = cancel.run_until_cancelled(places.to_converse.reach_front()).await else {
                return ends(Ending::Aborted);
            };
            self.blocking(move |host| transcript::append(host, &key, &[Message::NewConversation])).await?;
            return ends(Ending::Replied("New conversation started. Its settings stay as they were.".into()));
        }

        let Some(turn) = self.prepare(request, origin, places.to_prepare, cancel, on_event).await? else {
            return ends(Ending::Aborted);
        };
        let Turn { reply, is_error, prompt, mut run, .. } = turn;
        let Some(prompt) = prompt else {
            return ends(if is_error { Ending::Refused } else { Ending::Replied }(reply.unwrap_or_default()));
        };
        reply.iter().for_each(|reply| on_event(Event::Notice(reply)));
        let Some(()) = cancel.run_until_cancelled(places.to_converse.reach_front()).await else {
            return ends(Ending::Aborted);
        };
        run.restart_clock();

        let mut messages = self
            .blocking({
                let key = key.clone();
                move |host| transcript::conversation(host, &key)
            })
            .await?;
        let (earlier, asked) = (messages.len(), [Message::user(prompt)]);
        messages.extend(asked.clone());
        // It is written while the request is on its way, so that the model does not wait for the disk.
        let keeping = (origin == Origin::Person).then(|| {
            let key = key.clone();
            self.blocking(move |host| transcript::append(host, &key, &asked))
        });

        let settings = run.settings;
        let relay = Relay::new(on_event, settings.reasoning, request.pace);
        let mut rounds = Rounds::new(self, run, request.markup, relay, messages, cancel);
        let mut ending = rounds.run().await;
        let Rounds { relay, mut messages, plugin_lines, usage, .. } = rounds;
        messages.drain(..earlier);

        let mut lines = plugin_lines.clone();
        lines.extend(relay.reports.iter().filter(|_| settings.trace == TraceLevel::Raw).flat_map(raw_trace));
        let trace = PluginLines::new(&lines).follow_up(settings.verbose, settings.trace);
        if let Some(keeping) = keeping {
            let replies = messages.split_off(1);
            let kept = async { keeping.await.and(self.keep(key, replies, plugin_lines).await) };
            ending = kept.await.map_or_else(Ending::Failed, |()| ending);
        }
        Ok((Outcome { ending, answer: relay.answer, trace, usage }, messages))
    }

    /// Reads the directives, once the model's server has been asked what levels there are. `None` if it is cancelled.
    async fn prepare(
        &self,
        request: &Request,
        origin: Origin,
        place: Ticket,
        cancel: &CancellationToken,
        on_event: OnEvent<'_>,
    ) -> Result<Option<Turn>> {
        let discovering = async {
            place.reach_front().await;
            let model = match &request.model {
                Some(model) => model.clone(),
                None => {
                    let request = request.clone();
                    self.blocking(move |host| host.model_for(&request.turn())).await?
                }
            };
            Result::<_>::Ok(self.discover(&model).await.err())
        };
        let Some(doubt) = cancel.run_until_cancelled(discovering).await.transpose()? else { return Ok(None) };
        let (request, dry_run) = (request.clone(), origin == Origin::Heartbeat);
        let turn = self.blocking(move |host| host.prepare_turn(&TurnRequest { dry_run, ..request.turn() })).await?;
        // It matters where levels are refused, listed or remapped. A call that fails will speak for itself.
        if let Some(doubt) = doubt.filter(|_| turn.prompt.is_none() || !turn.run.notes.is_empty()) {
            on_event(Event::Notice(&doubt.to_string()));
        }
        turn.stored.iter().for_each(|session| on_event(Event::SessionChanged(session)));
        Ok(Some(turn))
    }

    async fn keep(&self, key: String, replies: Vec<Message>, plugin_lines: Vec<String>) -> Result<()> {
        self.blocking(move |host| {
            transcript::append(host, &key, &replies)?;
            if !plugin_lines.is_empty() {
                host.sessions()
                    .patch(&key, &SessionPatch { plugin_lines: Change::Set(plugin_lines), ..Default::default() })?;
            }
            Ok(())
        })
        .await
    }
}

fn is_new(request: &Request) -> bool {
    request.text.trim().eq_ignore_ascii_case(NEW) && request.sender.may_direct()
}

/// What `/trace raw` adds about one request.
fn raw_trace(CallReport { model, settings, fields, notes }: &CallReport) -> impl Iterator<Item = String> {
    let lines = [settings.to_string(), format!("request {fields}")].into_iter().chain(notes.iter().cloned());
    lines.map(move |line| format!("🔎 {model}: {line}"))
}
