//! The contract checks pass good plugins, and fail each kind of bad one for the right reason.

use std::sync::atomic::{AtomicU64, Ordering};

use thinkdial::check::{self, Report, Rule};
use thinkdial_plugin_api::{Level::*, abi::Entry, *};
use thinkdial_tests::{Cli, bundled_packages};

use crate::rig::*;

/// Checks a provider that is sound but for these hooks.
macro_rules! check_provider {
    ($(profile: $profile:expr,)? $(shape: $shape:expr,)? $(fn $($hook:tt)*)?) => {{
        struct Plugin;

        impl Provider for Plugin {
            fn describe() -> Description {
                Description::new("bad").provider(Endpoint::new("bad"))
            }

            fn models() -> Vec<Row> {
                vec![Row::new("bad", "deep-1")]
            }

            fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
                let hooks: &[fn(&Model<'_>) -> Profile] = &[$($profile,)? |_| Profile::BASE];
                Some(hooks[0](model))
            }

            fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
                type Hook = for<'a> fn(&Request<'_>, &'a mut Edits) -> Result<Option<&'a mut Edits>>;
                let hooks: &[Hook] = &[$($shape,)? |request, edits| Ok(Some(edits.set("/depth", request.level)))];
                Ok(hooks[0](request, &mut Edits::new())?.cloned())
            }

            $(fn $($hook)*)?
        }

        static ENTRY: Entry = Entry::provider::<Plugin>("1.0.0", true);
        check::linked(&ENTRY, &["unlisted"])
    }};
}

#[track_caller]
fn assert_breaks(report: Report, rule: Rule, example: &str) {
    assert_eq!(report.findings.iter().map(|finding| finding.rule).collect::<Vec<_>>(), [rule], "{report:#?}");
    assert_has(&report.findings[0], example);
    assert!(std::panic::catch_unwind(|| report.assert_passes()).is_err());
}

fn count() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    COUNT.fetch_add(1, Ordering::Relaxed)
}

#[test]
fn every_bundled_plugin_and_example_passes_as_a_library() {
    let folder = Folder::new();
    for package in bundled_packages().iter().map(String::as_str).chain(["example-provider", "example-legacy-provider"])
    {
        check::file(&folder.copy(package), &[]).assert_passes();
    }
}

#[test]
fn a_sound_provider_passes_and_its_models_are_listed() {
    let report = check_provider!();
    report.assert_passes();
    assert_eq!(report.models.iter().map(|menu| &menu.model).collect::<Vec<_>>(), ["bad/deep-1", "bad/unlisted"]);
    assert_eq!(report.models[0].levels, [Off, Minimal, Low, Medium, High]);
}

#[test]
fn a_default_that_is_not_offered_is_found() {
    let report = check_provider!(profile: |_| Profile::SWITCH.default(High),);
    assert_breaks(report, Rule::DefaultOffered, "for bad/deep-1, the default is high, which the profile lacks");
}

#[test]
fn an_offered_level_that_is_refused_or_never_sent_is_found() {
    let report = check_provider!(shape: |request, edits| match request.level {
        Some(Minimal) => Err("no such effort".into()),
        _ => Ok(Some(edits)),
    },);
    assert_breaks(report, Rule::LevelsShape, "minimal is refused: no such effort");
    assert_breaks(check_provider!(shape: |_, _| Ok(None),), Rule::LevelsShape, "minimal is declined");
}

#[test]
fn leaving_levels_to_a_fallback_that_sends_none_is_found() {
    struct Silent;

    impl Provider for Silent {
        fn describe() -> Description {
            Description::new("silent").provider(Endpoint::new("silent").dialect(Dialect::OPENAI_COMPLETIONS))
        }

        fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
            (model.id == "known").then_some(Profile::BASE)
        }
    }

    static ENTRY: Entry = Entry::provider::<Silent>("1.0.0", true);
    check::linked(&ENTRY, &["unknown"]).assert_passes();
    assert_breaks(
        check::linked(&ENTRY, &["known"]),
        Rule::LevelsShape,
        "minimal is declined, and no fallback sends it",
    );
}

#[test]
fn shaping_that_piles_up_is_found() {
    let report = check_provider!(shape: |_, edits| Ok(Some(edits.insert("/hints/-", "think"))),);
    assert_breaks(report, Rule::Idempotent, r#"and then {"hints":["think","think"]}"#);
    let report = check_provider!(shape: |request, edits| {
        Ok(Some(edits.set("/room", request.body.get("/room").unwrap_or(0) + 1024)))
    },);
    assert_breaks(report, Rule::Idempotent, r#"{"room":2048}"#);
    let report = check_provider!(
        fn shape_launch(_: &Model<'_>, _: Level, args: &[String]) -> Option<Launch> {
            Some(Launch::new([args, &["--think".into()]].concat()))
        }
    );
    assert_breaks(report, Rule::Idempotent, r#"and then ["--think", "--think"]"#);
}

#[test]
fn answers_that_change_are_found() {
    let report = check_provider!(shape: |_, edits| Ok(Some(edits.set("/seed", count()))),);
    assert_breaks(report, Rule::Deterministic, "the edits for off change");
    let report = check_provider!(profile: |_| Profile::BASE.label(Low, count().to_string().leak()),);
    assert_breaks(report, Rule::Deterministic, "the menu changes");
}

#[test]
fn a_hook_that_panics_on_an_odd_id_or_reply_is_found() {
    let report = check_provider!(profile: |model| {
        let version = model.id.strip_prefix("deep-").map(|version| version.parse::<u32>().unwrap());
        if version > Some(1) { Profile::FULL } else { Profile::BASE }
    },);
    assert_breaks(report, Rule::NoFaults, "for bad/deep-, plugin bad panicked");
    let report = check_provider!(shape: |request, edits| {
        Ok(Some(edits.set("/family", &request.model.id[..request.model.id.len().min(4)])))
    },);
    assert_breaks(report, Rule::NoFaults, "is not a char boundary");
    let report = check_provider!(
        fn read_discovery(_: &Model<'_>, reply: &str) -> Option<Row> {
            serde_json::from_str(reply).unwrap()
        }
    );
    assert_breaks(report, Rule::NoFaults, "plugin bad panicked");
}

#[test]
fn an_edit_that_is_no_pointer_is_found() {
    assert_breaks(check_provider!(shape: |_, edits| Ok(Some(edits.set("depth", 1))),), Rule::NoFaults, "depth");
}

#[test]
fn a_paid_tier_that_nobody_turned_on_is_found() {
    let report = check_provider!(shape: |request, edits| Ok(Some(edits.set("/paid", request.fast != Fast::Unset))),);
    assert_breaks(report, Rule::FastOnlyWhenOn, "Fast::Off makes the same request as Fast::On");
}

#[test]
fn a_plugin_that_describes_nothing_usable_is_found() {
    struct Blank;

    impl Provider for Blank {
        fn describe() -> Description {
            Description::new("blank")
        }
    }

    impl Tool for Blank {
        fn describe() -> ToolDescription {
            ToolDescription::new("blank", "Does nothing.", json!({"type": "string"}))
        }

        fn call(_: Value, _: &dyn Host) -> Result<String> {
            unreachable!("a check calls no tool")
        }
    }

    static ENTRIES: [Entry; 2] = [Entry::provider::<Blank>("1.0.0", true), Entry::tool::<Blank>("1.0.0", true)];
    assert_breaks(check::linked(&ENTRIES[0], &[]), Rule::Described, "it answers for nothing");
    assert_breaks(check::linked(&ENTRIES[1], &[]), Rule::Described, "of type \"object\"");
}

#[test]
fn the_command_prints_models_against_levels_whatever_the_plugin_prints() {
    let (cli, folder) = (Cli::new(), Folder::new());
    let file = folder.put("a.so", scripted("start=chatter"));
    let expected = "\
        model            off  minimal  low  medium  adaptive  high  xhigh  max  ultra\n\
        scripted/steady  ○    ·        ◉    ·       ·         ○     ·      ·    ·\n\n\
        ◉ default  ○ offered  · not offered\n\
        ✓ scripted 1.2.3 keeps the contract.\n";
    assert_eq!(cli.run(["plugin", "check", file.to_str().unwrap()]).ok(), expected);

    let ran = cli.run(["plugin", "check", file.to_str().unwrap(), "--model", "shape", "--json"]);
    let report: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!((ran.code, &report["findings"][0]["rule"]), (Some(1), &json!("no-faults")));
}

#[test]
fn a_crash_an_exit_a_hang_and_a_bad_file_are_findings_of_the_command() {
    let (cli, folder) = (Cli::new(), Folder::new());
    let cases = [
        (scripted("start=crash"), "60", "it must not crash or hang: it ended the process (signal: 6"),
        (scripted("start=exit"), "60", "it must not crash or hang: it ended the process (exit status: 0)"),
        (scripted("start=hang"), "1", "it must not crash or hang: it was still running after 1 s"),
        (b"text".into(), "60", "it must load: this is not a library"),
    ];
    for (bytes, timeout, finding) in cases {
        let ran = cli.run(["plugin", "check", folder.put("a.so", bytes).to_str().unwrap(), "--timeout", timeout]);
        assert_eq!(ran.code, Some(1));
        assert_has(&ran.out, finding);
        assert_has(&ran.out, "a.so breaks the contract.");
    }
}

#[test]
fn a_header_that_a_plugin_sets_replaces_the_callers_with_a_note_that_hides_both() {
    struct Plugin;

    impl Provider for Plugin {
        fn describe() -> Description {
            Description::new("acme").provider(Endpoint::new("acme"))
        }

        fn shape_request(_: &Request<'_>) -> Result<Option<Edits>> {
            Ok(Some(Edits::new().set_header("x-depth", "new").clone()))
        }
    }

    static ENTRY: Entry = Entry::provider::<Plugin>("1.0.0", true);
    let host = thinkdial::Host::builder().link(&ENTRY).build().unwrap();
    let options = thinkdial::ShapeOptions { headers: &[("X-Depth".into(), "old".into())], ..Default::default() };
    let shaped = host.shape_request(query("acme/large"), &options, "{}").unwrap();
    assert_eq!(shaped.headers, [("x-depth".into(), "new".into())]);
    assert_eq!(shaped.notes, ["Changed the header x-depth."]);
}
