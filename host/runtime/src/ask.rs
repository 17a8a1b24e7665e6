//! Asks one model, again if it is busy.

use std::time::Duration;

use thinkdial::{Call, Completion, ReasoningVisibility, Result, reply::Pace};
use tokio_util::sync::CancellationToken;

use crate::{
    Event, Runtime,
    backend::{Outgoing, Question},
    failure::{Failure, Kind},
    relay::Relay,
    transcript::{Message, Reply, Stop},
};

/// The waits between attempts, where the provider names none. There is one attempt more than there are waits.
const BACKOFF: [Duration; 2] = [Duration::from_millis(500), Duration::from_millis(1500)];
/// Asked to wait any longer, a person would rather be told, and a fallback can do better.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

impl Runtime {
    /// The reply, which may have broken off, and the call that got it. An error means that the model said nothing.
    ///
    /// `settle` is asked before each attempt, because fast mode's `auto` depends on the time.
    pub(crate) async fn ask(
        &self,
        settle: impl Fn() -> Result<Call>,
        question: Question<'_>,
        relay: &mut Relay<'_>,
        cancel: &CancellationToken,
    ) -> Result<(Reply, Call), Failure> {
        let mut backoff = BACKOFF.into_iter();
        loop {
            let call = settle()?;
            let outgoing = Outgoing::new(self.host(), &self.0.clients, &call, question)?;
            let mut listener = relay.listen(&call, outgoing.report.clone(), outgoing.audience.clone());
            let failure = match cancel.run_until_cancelled(outgoing.send(&mut |chunk| listener.take(chunk))).await {
                None => return Ok((listener.finish(Some(Stop::Aborted)), call)),
                Some(Ok(())) => return Ok((listener.finish(None), call)),
                Some(Err(failure)) => failure,
            };
            if listener.has_output {
                let problem = Some(format!("{}: {}", call.model, failure.words));
                return Ok((Reply { problem, ..listener.finish(Some(Stop::Failed)) }, call));
            }
            let (Kind::Busy(named), Some(usual)) = (failure.kind, backoff.next()) else { return Err(failure) };
            let wait = named.unwrap_or(usual);
            if wait > LONGEST_WAIT {
                return Err(Failure {
                    words: format!("{}; try again in {} s", failure.words, wait.as_secs()),
                    ..failure
                });
            }
            let notice = format!("{}: {}. Trying again in {:.1} s.", call.model, failure.words, wait.as_secs_f64());
            relay.tell(Event::Notice(&notice));
            cancel.run_until_cancelled(tokio::time::sleep(wait)).await;
        }
    }

    /// Answers a tool's question. Nobody else sees any of it.
    pub(crate) async fn complete(
        &self,
        call: &Call,
        asked: &Completion,
        cancel: &CancellationToken,
    ) -> Result<String, String> {
        let messages = [Message::user(asked.prompt.clone())];
        let question = Question { system: asked.system.as_deref(), messages: &messages, tools: &[] };
        let mut unheard = |_: Event| {};
        let mut relay = Relay::new(&mut unheard, ReasoningVisibility::Off, Pace::AtEnd);
        let asking = self.ask(|| Ok(call.clone()), question, &mut relay, cancel);
        let (reply, _) = asking.await.map_err(|failure| format!("{}: {}", call.model, failure.words))?;
        reply.shortfall().map_or(Ok(reply.text.clone()), |shortfall| Err(shortfall.to_owned()))
    }
}
