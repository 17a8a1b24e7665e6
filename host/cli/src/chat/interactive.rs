//! The prompt: line editing, with a history that outlasts the process.

use std::{fs, path::Path, process::ExitCode};

use rustyline::{CompletionType, Config, Editor, error::ReadlineError, history::FileHistory};
use thinkdial::{Controls, Sender, session::Page};
use thinkdial_runtime::transcript::Message;

use super::{
    Chat,
    completion::{COMMANDS, Completions},
};
use crate::{
    Outcome,
    output::{self, BOLD, DIM, Inert, PLAIN, Table, cell},
};

const HISTORY_FILE: &str = "chat-history";
const HISTORY_LINES: usize = 1000;

pub(super) async fn run(mut chat: Chat) -> Outcome {
    let host = chat.runtime.host().clone();
    let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_LINES)?.build();
    let mut editor: Editor<Completions, FileHistory> = Editor::with_config(config)?;
    let history = host.home().map(|home| home.data().join(HISTORY_FILE));
    if let Some(file) = history.as_ref().filter(|file| file.exists()) {
        editor.load_history(file).unwrap_or_else(|error| log::warn!("{} cannot be read: {error}", file.display()));
    }
    let own_models = chat.own_models().await;
    greet(&chat, &own_models).await?;
    let mut models = [own_models, host.models()].concat();
    models.sort();
    models.dedup();
    editor.set_helper(Some(Completions { policy: None, models }));

    loop {
        let controls = controls(&chat).ok();
        let prompt = controls.as_ref().map_or_else(String::new, |controls| {
            format!("{} ({})", Inert(&controls.model.model), controls.settings.thinking.level)
        });
        editor.helper_mut().expect("it was set above").policy = controls.map(|controls| controls.policy);
        let line = match editor.readline(&(prompt + "> ")) {
            Ok(line) if line.trim().is_empty() => continue,
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(ExitCode::SUCCESS),
            Err(error) => return Err(error.into()),
        };
        if let Err(error) = host.reload_if_changed() {
            log::warn!("the earlier configuration stays in force: {error}");
        }
        match line.trim().to_lowercase().as_str() {
            "/quit" | "/exit" => return Ok(ExitCode::SUCCESS),
            "/help" | "/?" => help()?,
            _ => _ = chat.send(&line).await?,
        }
        editor.add_history_entry(line)?;
        if let Some(file) = &history {
            keep(&mut editor, file).unwrap_or_else(|error| log::warn!("{} cannot be written: {error}", file.display()));
        }
        output::print("\n")?;
    }
}

fn keep(editor: &mut Editor<Completions, FileHistory>, file: &Path) -> rustyline::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    editor.append_history(file)
}

fn controls(chat: &Chat) -> thinkdial::Result<Controls> {
    chat.runtime.host().controls(&chat.session()?)
}

async fn greet(chat: &Chat, own_models: &[thinkdial::ModelRef]) -> Result<(), Box<dyn std::error::Error>> {
    match controls(chat) {
        Ok(Controls { model, .. }) => {
            if let Err(error) = chat.runtime.readiness(&model).and(chat.runtime.discover(&model).await) {
                log::warn!("{error}");
            }
            let levels = controls(chat)?.policy.labels().collect::<Vec<_>>().join(", ");
            output::print(format_args!("{BOLD}{}{BOLD:#} · /think {levels}\n", Inert(model)))?;
        }
        Err(_) => output::print(format_args!("{}\n", Inert(chat.list_models(own_models)?)))?,
    }
    let latest = chat.runtime.history(&chat.key, Page { limit: 1, offset: 0 }, Sender::Owner).await?;
    let resumed = match latest[..] {
        [] | [Message::NewConversation] => "",
        _ => "The conversation continues; /new starts another. ",
    };
    Ok(output::print(format_args!("{DIM}{resumed}/help lists the commands.{DIM:#}\n\n"))?)
}

fn help() -> std::io::Result<()> {
    let mut table = Table::default();
    for (name, values, purpose) in COMMANDS {
        table.row([cell(BOLD, name), cell(DIM, values), cell(PLAIN, purpose)]);
    }
    output::print(format_args!(
        "{table}\nThe first five hold for the session when sent alone, and for one message when sent with it.\n\
         Tab completes. Ctrl-C stops a reply.\n"
    ))
}
