//! Runs the examples in the README and `docs/`. Their Rust blocks are doctests of this package's library.

use std::{fs, path::PathBuf, process::Command};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use thinkdial::{Row, config::Config};
use thinkdial_tests::{Cli, binary, root};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.extension().unwrap() == "md").chain([root().join("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    let events: Vec<_> = pulldown_cmark::TextMergeStream::new(Parser::new(page)).collect();
    let block = |pair: &[Event<'_>]| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(its))), Event::Text(text)] if **its == *language => {
            Some(text.to_string())
        }
        _ => None,
    };
    events.windows(2).filter_map(block).collect()
}

/// Whether `said` is `shown`, where `...` stands for any text and runs of space are all alike.
fn fits(said: &str, shown: &str) -> bool {
    let squeeze = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let (said, parts): (_, Vec<_>) = (squeeze(said), shown.split("...").map(squeeze).collect());
    let in_order = parts.iter().try_fold(said.as_str(), |rest, part| Some(rest.split_once(part.as_str())?.1)).is_some();
    in_order
        && said.starts_with(&parts[0])
        && said.ends_with(parts.last().unwrap())
        && (parts.len() > 1 || said == parts[0])
}

#[test]
fn each_console_example_prints_what_it_shows() {
    let path = format!("{}:{}", binary().parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut count = 0;
    for (name, page) in pages() {
        // A page's examples share one home, as they would for its reader.
        let cli = Cli::new();
        for block in blocks(&page, "console") {
            for step in format!("\n{block}").replace("\\\n", " ").split("\n$ ").skip(1) {
                let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                let script = format!("exec 2>&1; {}", command.replace("cargo run --release --", "thinkdial"));
                let mut shell = Command::new("sh");
                shell.args(["-c", &script]).current_dir(cli.home()).env_clear();
                let output = shell.env("PATH", &path).env("THINKDIAL_HOME", cli.home()).output().unwrap();
                let said = String::from_utf8(output.stdout).unwrap();
                assert!(fits(&said, shown), "in {}, `{command}` prints:\n{said}", name.display());
                count += 1;
            }
        }
    }
    assert!(count > 0);
}

#[test]
fn each_configuration_example_loads_without_a_warning() {
    for (name, page) in pages() {
        for block in blocks(&page, "json5") {
            let config = Config::parse(&block).unwrap_or_else(|error| panic!("{}: {error}", name.display()));
            assert_eq!(config.warnings(), [""; 0], "{}", name.display());
        }
    }
}

#[test]
fn the_example_of_catalog_rows_reads_as_rows() {
    let examples = blocks(&fs::read_to_string(root().join("docs/catalogs.md")).unwrap(), "json");
    assert!(!examples.is_empty());
    for block in examples {
        assert!(!serde_json::from_str::<Vec<Row>>(&block).unwrap().is_empty());
    }
}

#[test]
fn each_page_with_rust_in_it_is_among_the_doctests() {
    let included = fs::read_to_string(root().join("tests/src/docs.rs")).unwrap();
    for (name, _) in pages().iter().filter(|(_, page)| page.contains("```rust")) {
        assert!(included.contains(name.file_name().unwrap().to_str().unwrap()), "{}", name.display());
    }
}

#[test]
fn each_link_leads_to_a_file() {
    for (name, page) in pages() {
        for event in Parser::new(&page) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else { continue };
            let file = dest_url.split('#').next().unwrap();
            assert!(file.contains("://") || name.parent().unwrap().join(file).exists(), "{}: {file}", name.display());
        }
    }
}
