//! The interactive chat, typed into a pseudo-terminal and read off an emulated screen.

use std::{
    io::{Read, Write},
    process::Child,
    sync::{Arc, mpsc},
    time::Duration,
};

use pty_process::blocking::{Command, Pty};
use thinkdial_tests::{
    Cli,
    stand_in::{Gate, Reply},
};

use crate::home;

const SIZE: (u16, u16) = (50, 90);
/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Terminal {
    child: Child,
    pty: Arc<Pty>,
    output: mpsc::Receiver<Vec<u8>>,
    emulator: vt100::Parser,
}

impl Terminal {
    fn open(cli: &Cli, args: &[&str]) -> Terminal {
        let (pty, device) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(SIZE.0, SIZE.1)).unwrap();
        let child = Command::from(cli.command([&["chat"], args].concat())).env("TERM", "xterm").spawn(device).unwrap();
        let (pty, (sender, output)) = (Arc::new(pty), mpsc::channel());
        let reader = pty.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = (&*reader).read(&mut buffer) {
                sender.send(buffer[..count].to_vec()).ok();
            }
        });
        let emulator = vt100::Parser::new(SIZE.0.try_into().unwrap(), SIZE.1.try_into().unwrap(), 0);
        Terminal { child, pty, output, emulator }
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    fn text(&self) -> String {
        self.emulator.screen().contents()
    }

    #[track_caller]
    fn until(&mut self, is_there: impl Fn(&str) -> bool) -> &mut Self {
        while !is_there(&self.text()) {
            let Ok(bytes) = self.output.recv_timeout(PATIENCE) else { panic!("the screen stays:\n{}", self.text()) };
            self.emulator.process(&bytes);
        }
        self
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        self.until(|screen| screen.contains(text))
    }

    /// Waits for an empty prompt that has this text somewhere above it.
    #[track_caller]
    fn prompts_after(&mut self, text: &str) -> &mut Self {
        self.until(|screen| screen.split_once(text).is_some_and(|(_, below)| below.trim_end().ends_with('>')))
    }

    fn is_dim(&self, start: &str) -> bool {
        let row = self.emulator.screen().rows(0, SIZE.1).position(|row| row.starts_with(start)).unwrap();
        self.emulator.screen().cell(row as u16, 2).unwrap().dim()
    }

    fn leave(&mut self, keys: &str) {
        assert!(self.press(keys).child.wait().unwrap().success());
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

#[test]
fn a_first_chat_lists_the_local_models_and_completes_commands_models_and_levels() {
    let (cli, _server) = home();
    let mut terminal = Terminal::open(&cli, &[]);
    terminal.sees("No model is chosen").prompts_after("  ollama/qwen3");
    terminal.press("/mo\tollama/q\t\r").prompts_after("Model set to ollama/qwen3");
    terminal.press("/th\thi\t\r").prompts_after("Thinking level set to high").sees("qwen3 (high)>");
    terminal.press("/t \t\t").until(|screen| {
        let words = screen.rsplit("/t ").nth(1).unwrap_or_default().split_whitespace();
        words.take(7).eq(["off", "low", "medium", "high", "max", "ultra", "default"])
    });
    terminal.press("\x15/reason st\t\r").prompts_after("Reasoning stream enabled");
    terminal.press("/help\r").prompts_after("Tab completes").leave("/quit\r");
}

#[test]
fn a_spinner_turns_until_the_reply_streams_with_its_reasoning_dimmed() {
    for visibility in ["on", "stream"] {
        let ((cli, server), start, end) = (home(), Gate::default(), Gate::default());
        server.then(Reply::new().wait(&start).reasoning("Add them.").answer("It is").wait(&end).answer(" four."));
        let mut terminal = Terminal::open(&cli, &["-m", "ollama/qwen3"]);
        terminal
            .prompts_after("/help")
            .press(&format!("/t low /reasoning {visibility} 2+2?\r"))
            .sees("qwen3 · think low");
        start.open();
        terminal.sees("│ Add them.\n\nIt is");
        end.open();
        terminal.prompts_after("It is four.");
        assert!(terminal.is_dim("│ Add") && !terminal.is_dim("It is") && !terminal.text().contains("think low"));
    }
}

#[test]
fn ctrl_c_stops_a_reply_or_clears_a_line_and_the_chat_goes_on_after_a_restart() {
    let (cli, server) = home();
    server.then(Reply::text("Once upon").stall()).then(Reply::text("Twice upon").stall()).always(Reply::text("Yes."));
    let mut terminal = Terminal::open(&cli, &["-m", "local/plain"]);
    terminal.prompts_after("/help").press("a story\r").sees("Once upon").press("\x03").prompts_after("Stopped.");
    terminal.press("never mind").sees("never mind").press("\x03").prompts_after("never mind");
    terminal.press("another\r").sees("Twice upon").press("\x03").prompts_after("Twice upon");
    terminal.press("there?\r").prompts_after("Yes.").leave("\x04");

    let mut terminal = Terminal::open(&cli, &["-m", "local/plain"]);
    terminal.prompts_after("The conversation continues").press("\x1b[A\x01still \r").prompts_after("Yes.");
    let sent = server.last().text;
    assert!(sent.contains("Once upon") && sent.contains("still there?") && !sent.contains("never mind"), "{sent}");
}

#[test]
fn text_that_turns_out_to_be_reasoning_is_erased() {
    let ((cli, server), gate) = (home(), Gate::default());
    let secret = format!("secret\n\t{}\n{} end", "secret ".repeat(30), "秘".repeat(45));
    server.then(Reply::text(&secret).wait(&gate).answer("</think>Four."));
    let mut terminal = Terminal::open(&cli, &["-m", "local/plain"]);
    terminal.prompts_after("/help").press("2+2?\r").sees("end");
    gate.open();
    assert!(terminal.prompts_after("Four.").text().contains("2+2?\nFour.\n"), "{}", terminal.text());
}

#[test]
fn a_model_cannot_clear_the_screen_and_an_error_does_not_end_the_chat() {
    let (cli, server) = home();
    server.then(Reply::status(400, "No such field")).then(Reply::text("\x1b[2J\x1b[8mHi"));
    let mut terminal = Terminal::open(&cli, &["-m", "local/plain"]);
    terminal.prompts_after("/help").press("one\r").prompts_after("error: local/plain: No such field");
    assert!(terminal.press("two\r").prompts_after("[8mHi").text().contains("No such field"));
}
