//! Runs that outlive the request that started them, and are told to every client.

mod message;
mod narrator;
mod runs;

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
pub(crate) use message::Message;
use narrator::Narrator;
use parking_lot::Mutex;
use runs::{Admission, Stop};
pub(crate) use runs::{Runs, Status};
use thinkdial::Error;
use thinkdial_runtime::{Alert, Ending, Event, Request};
use tokio::{sync::Notify, time::sleep};

use crate::{
    methods::{Caller, Fault},
    service::{Reason, Service, executor},
};

/// A message to answer, under the id that its sender chose.
pub(crate) struct Order {
    pub(crate) run_id: String,
    pub(crate) caller: Caller,
    pub(crate) request: Request,
    pub(crate) timeout: Option<Duration>,
}

/// Starts a run, unless its id has been seen. This does not block.
pub(crate) fn start(service: &Arc<Service>, order: Order) -> Result<Status, Fault> {
    let Order { run_id, caller, request, timeout } = order;
    let (service, key) = (service.clone(), request.session_key.clone());
    let switch = match service.runs.admit(&run_id, &key)? {
        Admission::New(switch) => switch,
        Admission::Repeated(status) => return Ok(status),
    };
    let mut narrator = Narrator::new(service.clone(), caller, &run_id, &key);
    narrator.begin(&request.text);
    let (narrator, has_news) = (Arc::new(Mutex::new(narrator)), Arc::new(Notify::new()));
    let on_event = {
        let (narrator, has_news) = (narrator.clone(), has_news.clone());
        move |event: Event| {
            narrator.lock().hear(event);
            has_news.notify_one();
        }
    };
    // Called here and not in the task, because this is what gives the run its place in the session's order.
    let run = AssertUnwindSafe(service.runtime().run(request, switch.cancel.clone(), on_event)).catch_unwind();
    executor().spawn(async move {
        service.spawn_announcement(&key, Reason::Start);
        let streaming = async {
            loop {
                has_news.notified().await;
                let pause = narrator.lock().flush();
                sleep(pause).await;
            }
        };
        let timing = async {
            sleep(timeout.unwrap_or(Duration::MAX)).await;
            switch.stop(Stop::Timeout);
            std::future::pending().await
        };
        let outcome = tokio::select! {
            outcome = run => outcome,
            never = streaming => never,
            never = timing => never,
        };
        let panicked = || Error::Refused("the run failed inside the host; please report this".into());
        let outcome = outcome.unwrap_or_else(|_| Ending::Failed(panicked()).into());

        // A picker is in step by the time that the confirmation shows.
        if narrator.lock().has_changed_session {
            service.spawn_announcement(&key, Reason::Directive).await.ok();
        }
        service.runs.end(&run_id, &key, Status::of(&outcome.ending));
        narrator.lock().end(outcome, switch.reason());
        service.spawn_announcement(&key, Reason::End).await.ok();
        drop(switch);
    });
    Ok(Status::Started)
}

/// Tells a heartbeat's alert as a run that nobody sent.
pub(crate) fn deliver(service: &Arc<Service>, Alert { session_key, payloads, .. }: Alert) {
    let run_id = format!("heartbeat-{}", uuid::Uuid::new_v4());
    let mut narrator = Narrator::new(service.clone(), Caller::Owner, &run_id, &session_key);
    for payload in &payloads {
        let text = payload.text.as_str();
        narrator.hear(if payload.is_reasoning { Event::Reasoning(text) } else { Event::Answer { delta: text, text } });
    }
    narrator.end(Ending::Answered.into(), Stop::Asked);
    service.spawn_announcement(&session_key, Reason::Heartbeat);
}
