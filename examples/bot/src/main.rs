//! A chat bot with its own HTTP client. Each line of standard input is one message, written `owner: text` or `NAME: text`.
//!
//! It talks to the chat-completions model in `agents.defaults.model`, and keeps sessions in `THINKDIAL_HOME`.

use std::{error::Error, time::UNIX_EPOCH};

use serde_json::{Value, json};
use thinkdial::{
    Call, Home, Host, Sender, TurnRequest,
    delivery::{self, PluginLines, ToolCall, ToolSummaries},
    reply::{ReplyStream, StopReason},
    session,
};

fn main() -> Result<(), Box<dyn Error>> {
    let host = Host::builder().home(Home::from_env()?).build()?;
    for line in std::io::stdin().lines() {
        let line = line?;
        let (name, text) = line.split_once(": ").unwrap_or(("guest", &line));
        answer(&host, name, text).unwrap_or_else(|error| say(name, &error.to_string()));
    }
    Ok(())
}

fn answer(host: &Host, name: &str, text: &str) -> Result<(), Box<dyn Error>> {
    let sender = if name == "owner" { Sender::Owner } else { Sender::Authorized };
    let key = session::key("main", "terminal", name);
    let turn = host.prepare_turn(&TurnRequest { sender, ..TurnRequest::new(&key, text) })?;
    turn.reply.iter().for_each(|reply| say(name, reply));
    let Some(prompt) = turn.prompt else { return Ok(()) };

    let clock = ToolCall { name: "clock", arguments: &Value::Null };
    ToolSummaries::default().started(turn.run.verbosity()?, clock).iter().for_each(|summary| say(name, summary));
    let prompt = format!("{prompt}\n\n(Unix time: {})", UNIX_EPOCH.elapsed()?.as_secs());

    // Each model gets a call of its own, so a fallback has its own level and fields.
    let attempt = |model| -> Result<_, Box<dyn Error>> {
        let call = turn.run.call(model)?;
        Ok((ask(host, &call, &prompt)?, call))
    };
    let fallbacks = turn.run.fallbacks();
    let (choice, call) = fallbacks.iter().fold(attempt(&turn.run.model), |got, next| got.or_else(|_| attempt(next)))?;
    call.notes.iter().chain(&call.notice).for_each(|note| say(name, note));

    let mut stream = ReplyStream::new(call.filter);
    stream.push_reasoning(choice["message"]["reasoning_content"].as_str().unwrap_or_default());
    stream.push(choice["message"]["content"].as_str().unwrap_or_default());
    let stop = if choice["finish_reason"] == "length" { StopReason::Length } else { StopReason::Stop };
    let (_, reply) = stream.finish(stop);
    let settings = call.settings;
    delivery::reasoning_message(settings.reasoning, &reply.reasoning).iter().for_each(|shown| say(name, &shown.text));
    say(name, reply.reasoning_only_notice(stop).unwrap_or(&reply.text));
    let trace = PluginLines::new(&[format!("🔎 {settings}")]).follow_up(settings.verbose, settings.trace);
    trace.iter().for_each(|lines| say(name, lines));
    Ok(())
}

/// Sends one request and returns the reply's first choice.
fn ask(host: &Host, call: &Call, prompt: &str) -> Result<Value, Box<dyn Error>> {
    let route = host.route(&call.model)?;
    let system = call.guidance([]).map(|guidance| json!({"role": "system", "content": guidance}));
    let messages: Vec<_> = system.into_iter().chain([json!({"role": "user", "content": prompt})]).collect();
    let shaped = call.shape(json!({"model": call.model.model, "messages": messages}).to_string(), &route.headers)?;

    let key = route.key.map(|key| ("authorization".into(), format!("Bearer {key}")));
    let request = ureq::post(format!("{}/chat/completions", route.base_url)).content_type("application/json");
    let request = shaped.headers.into_iter().chain(key).fold(request, |all, (name, value)| all.header(name, value));
    let reply: Value = serde_json::from_reader(request.send(shaped.body)?.into_body().into_reader())?;
    Ok(reply["choices"][0].clone())
}

fn say(to: &str, text: &str) {
    // A model's text must not steer the terminal.
    println!("{}", format!("@{to} {text}").replace(|c: char| c.is_control() && c != '\n', " "));
}
