//! `chat`: talks to a model, once or interactively.

mod completion;
mod interactive;
mod model;
mod record;
mod screen;

use std::{
    io::{self, IsTerminal, Read},
    process::ExitCode,
};

use thinkdial::{
    ModelRef, limits,
    reply::Pace,
    session::{self, Session},
};
use thinkdial_runtime::{CancellationToken, Ending, Event, Request, Runtime};

use self::{record::Record, screen::Screen};
use crate::{Global, Outcome, network};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Use this model and not the session's
    #[arg(long, short, value_name = "PROVIDER/MODEL")]
    model: Option<ModelRef>,
    /// The session, which keeps its settings and its conversation
    #[arg(long, short, value_name = "KEY", default_value = "main")]
    session: String,
    /// Send this and exit. Without it, a terminal is interactive and any other input is one message
    message: Vec<String>,
}

pub(crate) fn run(global: &Global, Args { model, session, message }: Args) -> Outcome {
    session::check_key(&session)?;
    let mut chat = Chat { runtime: Runtime::new(global.long_running_host()?), key: session, model, json: global.json };
    let message = match message.is_empty() {
        true if io::stdin().is_terminal() => return network::block_on(interactive::run(chat))?,
        true => read_message()?,
        false => message.join(" "),
    };
    network::block_on(chat.send(&message))?
}

fn read_message() -> Result<String, Box<dyn std::error::Error>> {
    let mut bytes = Vec::new();
    limits::MESSAGE.bound(io::stdin()).read_to_end(&mut bytes)?;
    limits::MESSAGE.check(bytes.len())?;
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
    if is_garbled {
        Err("standard input is not UTF-8 text; convert it first".into())
    } else {
        Ok(text.trim_end().into())
    }
}

struct Chat {
    runtime: Runtime,
    key: String,
    /// From `--model`, until `/model` chooses one for the session.
    model: Option<ModelRef>,
    json: bool,
}

impl Chat {
    /// Answers one message and shows what comes of it.
    async fn send(&mut self, text: &str) -> Outcome {
        let cancel = CancellationToken::new();
        let (outcome, shown) = if self.json {
            let mut record = Record::default();
            let outcome = self.answer(text, Pace::AtEnd, &cancel, |event| record.add(event)).await;
            let shown = record.print(&outcome);
            (outcome, shown)
        } else {
            let mut screen = Screen::new();
            let pace = screen.pace();
            let show = |event: Event| {
                // Nobody is reading, so the rest of the reply would be paid for in vain.
                if screen.show(event).is_err() {
                    cancel.cancel();
                }
            };
            let outcome = self.answer(text, pace, &cancel, show).await;
            let shown = screen.end(&outcome);
            (outcome, shown)
        };
        shown?;
        Ok(if matches!(outcome.ending, Ending::Answered | Ending::Replied(_)) {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }

    async fn answer(
        &mut self,
        text: &str,
        pace: Pace,
        cancel: &CancellationToken,
        on_event: impl FnMut(Event) + Send,
    ) -> thinkdial_runtime::Outcome {
        if let Some(name) = model::command(text) {
            let reply = self.model_command(name).await;
            return reply.map_or_else(|error| Ending::Refused(error.to_string()), Ending::Replied).into();
        }
        let request = Request { model: self.model.clone(), pace, ..Request::new(&self.key, text) };
        let mut run = std::pin::pin!(self.runtime.run(request, cancel.clone(), on_event));
        tokio::select! {
            // The handler has to be in place before the reply begins.
            biased;
            Ok(()) = tokio::signal::ctrl_c() => {
                cancel.cancel();
                run.await
            }
            outcome = &mut run => outcome,
        }
    }

    /// The session as the next message would find it.
    fn session(&self) -> thinkdial::Result<Session> {
        let stored = self.runtime.host().sessions().get(&self.key)?.unwrap_or_default();
        Ok(Session { key: self.key.clone(), model: self.model.clone().or(stored.model), ..stored })
    }
}
