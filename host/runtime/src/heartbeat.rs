//! Probes on a timer, for the agents that have `heartbeat.every`.

use std::{collections::HashMap, time::Duration};

use thinkdial::{
    Error, ReasoningVisibility, Result,
    config::MAIN_AGENT,
    delivery::{HEARTBEAT_PROMPT, Payload, heartbeat_alert, reasoning_message},
};
use tokio::{task::JoinSet, time::Instant};
use tokio_util::sync::CancellationToken;

use crate::{
    Ending, Event, Request, Runtime,
    transcript::{self, Message},
    turn::Origin,
};

/// How soon a reloaded configuration is noticed.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

/// A heartbeat that needs attention.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alert {
    /// The session that it ran in.
    pub session_key: String,
    /// What to deliver, in order: the reasoning under `includeReasoning`, then the alert itself.
    pub payloads: Vec<Payload>,
}

/// The key of an agent's main session, in which its heartbeats run.
pub fn main_session(agent_id: &str) -> String {
    if agent_id == MAIN_AGENT { MAIN_AGENT.into() } else { format!("agent:{agent_id}:main") }
}

impl Runtime {
    /// Beats every configured heartbeat until it is cancelled. A probe that fails is logged.
    ///
    /// An agent's wait starts when its last probe ends, so probes never pile up.
    pub async fn heartbeats(&self, cancel: CancellationToken, mut deliver: impl FnMut(Alert)) {
        // When each agent began to wait, or `None` while its probe runs.
        let mut waiting: HashMap<String, Option<Instant>> = HashMap::new();
        let mut probes = JoinSet::new();
        while !cancel.is_cancelled() {
            let (config, now) = (self.host().config(), Instant::now());
            let mut wake = now + LOOK_AGAIN;
            for agent in config.agent_ids() {
                let Some(heartbeat) = config.agent(Some(agent)).heartbeat() else { continue };
                let since = waiting.entry(agent.to_owned()).or_insert(Some(now));
                if since.take_if(|since| *since + heartbeat.every <= now).is_some() {
                    let (runtime, agent, cancel) = (self.clone(), agent.to_owned(), cancel.clone());
                    probes.spawn(async move { (runtime.heartbeat(&agent, cancel).await, agent) });
                }
                wake = since.map_or(wake, |since| wake.min(since + heartbeat.every));
            }
            tokio::select! {
                Some(Ok((result, agent))) = probes.join_next() => {
                    match result {
                        Ok(alert) => alert.into_iter().for_each(&mut deliver),
                        Err(error) => log::warn!("the heartbeat of agent {agent} failed: {error}"),
                    }
                    waiting.insert(agent, Some(Instant::now()));
                }
                _ = cancel.run_until_cancelled(tokio::time::sleep_until(wake)) => {}
            }
        }
    }

    /// Runs an agent's probe once, now. Only one that ends in an alert is added to the transcript.
    pub async fn heartbeat(&self, agent_id: &str, cancel: CancellationToken) -> Result<Option<Alert>> {
        let Some(heartbeat) = self.host().config().agent(Some(agent_id)).heartbeat() else { return Ok(None) };
        let prompt = heartbeat.prompt.as_deref().unwrap_or(HEARTBEAT_PROMPT);
        // As a directive, this also has the provider asked for reasoning that can be read.
        let visibility = if heartbeat.include_reasoning { "on" } else { "off" };
        let session_key = main_session(agent_id);
        let request = Request::new(&session_key, format!("/reasoning {visibility}\n{prompt}"));

        let mut payloads = Vec::new();
        let mut on_event = |event: Event| {
            if let Event::Reasoning(text) = event {
                payloads.extend(reasoning_message(ReasoningVisibility::On, text));
            }
        };
        let places = self.places(&session_key);
        let (outcome, messages) = self.turn(&request, Origin::Heartbeat, places, &cancel, &mut on_event).await?;
        match outcome.ending {
            Ending::Answered => {}
            Ending::Failed(error) => return Err(error),
            Ending::Refused(problem) => return Err(Error::Refused(problem)),
            Ending::Replied(_) | Ending::Unanswered(_) | Ending::Aborted => return Ok(None),
        }
        payloads.extend(messages.iter().filter_map(|message| match message {
            Message::Assistant(reply) => Some(Payload::text(&reply.text)),
            _ => None,
        }));
        let Some(alert) = heartbeat_alert(&payloads) else { return Ok(None) };

        // Its own place in the line keeps it out of the middle of a later turn.
        let place = self.0.conversing.join(&session_key);
        place.reach_front().await;
        let key = session_key.clone();
        if let Err(error) = self.blocking(move |host| transcript::append(host, &key, &messages)).await {
            log::warn!("a heartbeat's alert is not in the transcript: {error}");
        }
        let reasoning = alert.reasoning.into_iter().filter(|_| heartbeat.include_reasoning);
        Ok(Some(Alert { session_key, payloads: reasoning.chain([alert.message]).collect() }))
    }
}
