//! Says in a few words what a command line does, without repeating it.

use std::mem;

use super::tool_detail::public_address;

/// How many of a line's commands are described.
const MAX_STEPS: usize = 4;

pub(super) fn describe(line: &str) -> String {
    let commands = split(line);
    let mut steps = commands.iter().filter_map(|words| describe_one(words));
    let mut shown: Vec<String> = steps.by_ref().take(MAX_STEPS).collect();
    shown.extend(steps.next().map(|_| "…".into()));
    if shown.is_empty() { "run a command".into() } else { shown.join(" → ") }
}

/// The words of each command. It is for display, so it knows quotes and operators and no more of the shell's grammar.
fn split(line: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let mut quote = None;
    let mut chars = line.chars();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None | Some('"'), '\\') => word.extend(chars.next().filter(|&next| next != '\n')),
            (None, '"' | '\'') => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            // What follows the start of a here-document is data.
            (None, '<') if chars.as_str().starts_with('<') => break,
            (None, '&') if word.ends_with('>') => word.push(c),
            (None, ' ' | '\t' | '\r') => words.push(mem::take(&mut word)),
            (None, '|' | '&' | ';' | '\n') => {
                words.push(mem::take(&mut word));
                commands.push(mem::take(&mut words));
            }
            _ => word.push(c),
        }
    }
    words.push(word);
    commands.push(words);
    commands
}

fn describe_one(words: &[String]) -> Option<String> {
    let is_preamble = |word: &&str| word.contains('=') || matches!(*word, "sudo" | "env" | "time");
    let is_redirection = |word: &&str| word.trim_start_matches(['1', '2']).starts_with(['<', '>']);
    let mut words = words.iter().map(String::as_str).filter(|word| !word.is_empty()).skip_while(is_preamble);
    let program = words.next().filter(|word| !word.starts_with('#'))?.rsplit('/').next()?;
    let (flags, operands): (Vec<&str>, Vec<&str>) =
        words.take_while(|word| !is_redirection(word)).partition(|word| word.starts_with('-'));
    let has = |names: &[&str]| flags.iter().any(|flag| names.contains(flag));
    Some(match (program, operands.as_slice()) {
        ("node", [file, ..]) if has(&["--check", "-c"]) => format!("check JS syntax for {file}"),
        ("node" | "python" | "python3" | "ruby" | "perl" | "sh" | "bash", [script, ..]) => {
            if has(&["-c", "-lc", "-e", "--eval", "-p"]) {
                format!("run an inline {program} script")
            } else {
                format!("run {program} {script}")
            }
        }
        ("npm" | "pnpm" | "yarn" | "bun" | "cargo" | "go", ["test", ..]) | ("pytest", _) => "run tests".into(),
        ("npm" | "pnpm" | "yarn" | "bun" | "pip", ["install" | "ci" | "add", ..]) => "install dependencies".into(),
        ("git", [what @ ("status" | "diff" | "log"), ..]) => format!("check git {what}"),
        ("git" | "npm" | "pnpm" | "yarn" | "cargo" | "go" | "docker" | "make", [task, ..]) if flags.is_empty() => {
            format!("run {program} {task}")
        }
        ("ls", []) => "list files".into(),
        ("ls", [folder, ..]) => format!("list files in {folder}"),
        ("find", [folder, ..]) => format!("find files in {folder}"),
        ("cat" | "head" | "tail", [.., file]) if file.parse::<u64>().is_err() => format!("show {file}"),
        ("grep" | "rg", [pattern]) => format!("search \"{pattern}\""),
        ("grep" | "rg", [.., pattern, place]) => format!("search \"{pattern}\" in {place}"),
        ("cd", [folder]) => format!("go to {folder}"),
        ("mkdir", [.., folder]) => format!("create folder {folder}"),
        ("rm", [_, ..]) => format!("remove {}", operands.join(" ")),
        ("cp", [from, to]) => format!("copy {from} to {to}"),
        ("mv", [from, to]) => format!("move {from} to {to}"),
        ("echo" | "printf", _) => "print text".into(),
        ("curl" | "wget", _) if let Some(url) = operands.iter().find(|word| word.starts_with("http")) => {
            format!("fetch {}", public_address(url))
        }
        _ => format!("run {program}"),
    })
}
