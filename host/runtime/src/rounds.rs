//! The loop of one run: ask a model or its fallbacks, run the tools that it calls, and ask again.

use std::{collections::VecDeque, sync::Arc};

use thinkdial::{
    Call, Completion, Error, ModelRef, Run, ToolDescription, Verbosity,
    delivery::{Markup, ToolCall, ToolFailure, ToolSummaries},
    session::now,
};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use crate::{
    Ending, Event, Runtime,
    backend::Question,
    failure::Kind,
    relay::Relay,
    transcript::{Message, Reply, Stop, ToolUse, Usage},
};

/// How many times one run may go back to the model with results.
const TOOL_ROUNDS: usize = 16;

pub(crate) struct Rounds<'a> {
    runtime: &'a Runtime,
    run: Arc<Run>,
    cancel: &'a CancellationToken,
    /// The model in use, then those to fall back to.
    models: VecDeque<ModelRef>,
    tools: Vec<ToolDescription>,
    summaries: ToolSummaries,
    pub(crate) relay: Relay<'a>,
    /// The conversation, which gains each reply.
    pub(crate) messages: Vec<Message>,
    pub(crate) plugin_lines: Vec<String>,
    pub(crate) usage: Usage,
}

impl<'a> Rounds<'a> {
    pub(crate) fn new(
        runtime: &'a Runtime,
        run: Run,
        markup: Markup,
        relay: Relay<'a>,
        messages: Vec<Message>,
        cancel: &'a CancellationToken,
    ) -> Rounds<'a> {
        let host = runtime.host();
        Rounds {
            runtime,
            cancel,
            models: [run.model.clone()].into_iter().chain(run.fallbacks()).collect(),
            tools: host.tools(),
            summaries: ToolSummaries { detail: host.config().agent(Some(&run.agent_id)).tool_detail(), markup },
            run: Arc::new(run),
            relay,
            messages,
            plugin_lines: Vec::new(),
            usage: Usage::default(),
        }
    }

    pub(crate) async fn run(&mut self) -> Ending {
        let mut rounds = 0;
        loop {
            let (mut reply, call) = match self.ask().await {
                Ok(answered) => answered,
                Err((stop, problem)) => {
                    let model = self.run.model.to_string();
                    let reply =
                        Reply { model, stop, problem: Some(problem.clone()), timestamp: now(), ..Reply::default() };
                    self.messages.push(Message::Assistant(reply));
                    return Ending::Failed(Error::Refused(problem));
                }
            };
            self.usage.input = self.usage.input.saturating_add(reply.usage.input);
            self.usage.output = self.usage.output.saturating_add(reply.usage.output);
            if reply.stop == Stop::ToolUse && rounds == TOOL_ROUNDS {
                reply.drop_calls();
                reply.stop = Stop::Failed;
                reply.problem =
                    Some(format!("the model still calls tools after {TOOL_ROUNDS} rounds; ask for less at once"));
            }
            if reply.stop != Stop::ToolUse {
                return self.end(reply);
            }
            for tool in &mut reply.tools {
                self.use_tool(&call, tool).await;
            }
            self.messages.push(Message::Assistant(reply));
            if self.cancel.is_cancelled() {
                return Ending::Aborted;
            }
            rounds += 1;
        }
    }

    fn end(&mut self, mut reply: Reply) -> Ending {
        // A model that has answered beside its tool calls need not add anything after them.
        let has_said_all = reply.stop == Stop::Finished && !self.relay.answer.is_empty();
        reply.problem = reply.shortfall().filter(|_| !has_said_all).map(Into::into);
        let ending = match (reply.stop, reply.problem.clone()) {
            (Stop::Aborted, _) => Ending::Aborted,
            (_, None) => Ending::Answered,
            (Stop::Failed, Some(problem)) => Ending::Failed(Error::Refused(problem)),
            (_, Some(problem)) if reply.text.is_empty() => Ending::Unanswered(problem),
            (_, Some(problem)) => {
                self.relay.tell(Event::Notice(&problem));
                Ending::Answered
            }
        };
        self.messages.push(Message::Assistant(reply));
        ending
    }

    /// The reply of the first model that says anything, or else how they all failed.
    async fn ask(&mut self) -> Result<(Reply, Call), (Stop, String)> {
        let question = Question { system: None, messages: &self.messages, tools: &self.tools };
        let (mut stop, mut problems) = (Stop::Failed, Vec::new());
        while let Some(model) = self.models.front() {
            let failure = match self.runtime.ask(|| self.run.call(model), question, &mut self.relay, self.cancel).await
            {
                Ok(answered) => return Ok(answered),
                Err(failure) => failure,
            };
            if failure.kind == Kind::Rejected {
                stop = Stop::Refused;
            }
            let problem = format!("{model}: {}", failure.words);
            self.models.pop_front();
            if let Some(next) = self.models.front() {
                self.relay.tell(Event::Notice(&format!("{problem}. Falling back to {next}.")));
                // If its server cannot be asked, the call will say so.
                self.cancel.run_until_cancelled(self.runtime.discover(next)).await;
            }
            problems.push(problem);
        }
        Err((stop, problems.join("; ")))
    }

    async fn use_tool(&mut self, call: &Call, tool: &mut ToolUse) {
        if tool.arguments.trim().is_empty() {
            tool.arguments = "{}".into();
        }
        let (name, arguments) = (tool.name.as_str(), serde_json::from_str(&tool.arguments).unwrap_or_default());
        let shown = ToolCall { name, arguments: &arguments };
        let starts = self.tools.iter().any(|offered| offered.name == name) && !self.cancel.is_cancelled();
        if starts {
            let summary = self.summaries.started(self.verbosity().await, shown);
            self.relay.tell(Event::ToolStarted { name, summary: summary.as_deref() });
        }
        let result = self.execute(call, tool).await;
        let level = self.verbosity().await;
        let summary = match &result {
            Ok(output) => self.summaries.finished(level, shown, output),
            Err(error) if starts => {
                Some(self.summaries.failed(level, shown, ToolFailure::Failed { error, exit_code: None }))
            }
            Err(error) => Some(self.summaries.failed(level, shown, ToolFailure::Blocked { error })),
        };
        self.relay.tell(Event::ToolEnded { name, failed: result.is_err(), summary: summary.as_deref() });
        tool.failed = result.is_err();
        tool.output = result.unwrap_or_else(|error| error);
    }

    /// A plugin cannot be interrupted. On cancellation it is left to finish, with its model calls stopped.
    async fn execute(&mut self, call: &Call, tool: &ToolUse) -> Result<String, String> {
        let (runtime, handle, call, tool) = (self.runtime.clone(), Handle::current(), call.clone(), tool.clone());
        let cancel = self.cancel.child_token();
        let _stop_if_dropped = cancel.clone().drop_guard();
        let running = async {
            let run = move |_: &_| {
                let complete =
                    |call: &Call, asked: &Completion| Ok(handle.block_on(runtime.complete(call, asked, &cancel))?);
                call.run_tool(&tool.name, &tool.arguments, &complete)
            };
            self.runtime.blocking(run).await
        };
        let output = self.cancel.run_until_cancelled(running).await.ok_or("the run was stopped")?;
        self.plugin_lines.extend(output.trace);
        output.result.map_err(|error| error.to_string())
    }

    fn verbosity(&self) -> impl Future<Output = Verbosity> + use<> {
        let run = self.run.clone();
        self.runtime.blocking(move |_| run.verbosity().unwrap_or(run.settings.verbose))
    }
}
