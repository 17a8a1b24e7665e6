//! Catalogs in each of the three shapes, and the little say that they have.

use std::fs;

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use tempfile::TempDir;
use thinkdial::{Error, Home, Host, Level, Level::*, ShapeOptions};
use thinkdial_tests::Cli;

use crate::{config, menu, model, shape};

const CHAT: &str = "@ai-sdk/openai-compatible";

fn host_at(home: &TempDir) -> Host {
    Host::builder().home(Home::at(home.path())).build().unwrap()
}

#[track_caller]
fn importing(catalog: &Value) -> Host {
    let home = tempfile::tempdir().unwrap();
    let host = host_at(&home);
    assert_eq!(host.import_catalog("test", catalog.to_string().as_bytes()).unwrap().skipped, [""; 0]);
    host
}

/// A models.dev catalog of one model.
fn listing(provider: &str, npm: &str, id: &str, options: Value) -> Value {
    json!({provider: {"npm": npm, "models": {id: {"reasoning": true, "reasoning_options": options}}}})
}

fn effort(values: &[&str]) -> Value {
    json!({"type": "effort", "values": values})
}

#[track_caller]
fn sent(host: &Host, model: &str, level: Level) -> Value {
    shape(host, model, &ShapeOptions::level(level), json!({})).body
}

#[test]
fn a_models_dev_model_is_offered_what_its_package_can_carry() {
    let (toggle, budget) = (json!({"type": "toggle"}), json!({"type": "budget_tokens", "min": 1500, "max": 9000}));
    let (router, together) = ("@openrouter/ai-sdk-provider", "@ai-sdk/togetherai");
    let enabled = |tokens| json!({"type": "enabled", "budget_tokens": tokens});
    for (npm, options, offered, level, fields) in [
        (CHAT, json!([effort(&["high", "max"])]), "high max", Off, json!({"reasoning_effort": "high"})),
        (CHAT, json!([effort(&["none", "low"])]), "off low", Off, json!({"reasoning_effort": "none"})),
        (CHAT, json!([effort(&["none", "default"])]), "off on", High, json!({"reasoning_effort": "default"})),
        (CHAT, json!([toggle, effort(&["high"])]), "high", Off, json!({"reasoning_effort": "high"})),
        (CHAT, json!([toggle, budget]), "", High, json!({})),
        (CHAT, json!([{"type": "something-new"}]), "", High, json!({})),
        (CHAT, json!(null), "", High, json!({})),
        ("a-package-of-its-own", json!([effort(&["low", "high"])]), "", High, json!({})),
        (together, json!([toggle]), "off on", High, json!({"reasoning": {"enabled": true}})),
        (router, json!([toggle]), "off on", Off, json!({"reasoning": {"enabled": false}})),
        (router, json!([toggle, effort(&["high"])]), "off high", Off, json!({"reasoning": {"effort": "none"}})),
        (router, json!([budget]), "minimal low medium high", Max, json!({"reasoning": {"effort": "high"}})),
        ("@ai-sdk/azure", json!([effort(&["medium"])]), "medium", Max, json!({"reasoning": {"effort": "medium"}})),
        ("@ai-sdk/anthropic", json!([]), "", High, json!({})),
        (
            "@ai-sdk/anthropic",
            json!([budget]),
            "off minimal low medium high",
            High,
            json!({"max_tokens": 13_096, "thinking": enabled(9000)}),
        ),
    ] {
        let host = importing(&listing("acme", npm, "m", options.clone()));
        assert_eq!((&*menu(&host, "acme/m"), sent(&host, "acme/m", level)), (offered, fields), "{npm} {options}");
    }
}

#[test]
fn an_imported_claude_keeps_its_off_and_its_default() {
    let options = json!([effort(&["low", "medium", "high", "xhigh", "max"])]);
    let host = importing(&listing("acme", "@ai-sdk/anthropic", "claude-opus-4-7", options));
    assert_eq!(menu(&host, "acme/claude-opus-4-7"), "off low medium adaptive high xhigh max");
    assert_eq!(host.default_thinking(&model("acme/claude-opus-4-7")).unwrap().level, Off);
}

#[test]
fn an_imported_gemini_is_sent_each_level_that_it_is_offered() {
    let host = importing(&listing("acme", "@ai-sdk/google", "gemini-3.1-pro", json!([effort(&["low", "medium"])])));
    assert_eq!(menu(&host, "acme/gemini-3.1-pro"), "off low medium");
    assert_eq!(
        sent(&host, "acme/gemini-3.1-pro", Medium)["generationConfig"]["thinkingConfig"]["thinkingLevel"],
        "MEDIUM"
    );
}

#[test]
fn a_new_model_of_a_provider_with_a_plugin_is_written_in_that_providers_way() {
    for provider in ["zai", "deepseek", "moonshotai"] {
        let host = importing(&listing(provider, CHAT, "glm-9", json!([{"type": "toggle"}, effort(&["high", "max"])])));
        let name = format!("{provider}/glm-9");
        assert_eq!(menu(&host, &name), "off high max");
        assert_eq!(sent(&host, &name, Off), json!({"thinking": {"type": "disabled"}}));
        assert_eq!(sent(&host, &name, Max), json!({"thinking": {"type": "enabled"}, "reasoning_effort": "max"}));
    }
}

#[test]
fn a_control_that_cannot_be_sent_is_reported_and_the_configuration_can_supply_it() {
    let home = tempfile::tempdir().unwrap();
    let (host, catalog) = (host_at(&home), listing("acme", CHAT, "m", json!([{"type": "toggle"}])));
    assert_eq!(host.import_catalog("test", catalog.to_string().as_bytes()).unwrap().limited, 1);
    let facts = host.overview(&model("acme/m")).unwrap().facts;
    assert!(facts.iter().any(|fact| fact.name == "compat.unsentControls" && fact.value.get() == r#"["toggle"]"#));

    let with = |row: Value| host.with_config(config(json!({"models": {"providers": {"acme": {"models": [row]}}}})));
    assert_eq!(menu(&with(json!({"id": "m", "maxTokens": 5})), "acme/m"), "");
    let switched = with(json!({"id": "m", "compat": {"thinkingFormat": "qwen"}}));
    assert_eq!(sent(&switched, "acme/m", High), json!({"enable_thinking": true}));
    let listed = with(json!({"id": "m", "compat": {"supportedReasoningEfforts": ["low", "xhigh"]}}));
    assert_eq!(sent(&listed, "acme/m", XHigh), json!({"reasoning_effort": "xhigh"}));
}

#[test]
fn openrouters_list_gives_each_model_its_efforts_or_its_switch() {
    let entry = |id, reasoning| json!({"id": id, "supported_parameters": ["reasoning"], "reasoning": reasoning});
    let host = importing(&json!({"total_count": 5, "links": {"next": null}, "data": [
        entry("a/listed", json!({"mandatory": false, "supported_efforts": ["xhigh", "high", null]})),
        entry("a/mandatory", json!({"mandatory": true, "supported_efforts": null})),
        entry("a/switch", json!({"mandatory": false})),
        entry("a/fixed", json!({"mandatory": true})),
        {"id": "a/plain", "supported_parameters": ["tools"]},
    ]}));
    for (id, offered, off) in [
        ("listed", "off high xhigh", json!({"reasoning": {"effort": "none"}})),
        ("mandatory", "minimal low medium high xhigh max", json!({"reasoning": {"effort": "minimal"}})),
        ("switch", "off on", json!({"reasoning": {"enabled": false}})),
        ("fixed", "always on", json!({"reasoning": {"enabled": true}})),
        ("plain", "off", json!({})),
    ] {
        let name = format!("openrouter/a/{id}");
        assert_eq!((&*menu(&host, &name), sent(&host, &name, Off)), (offered, off), "{id}");
    }
}

#[test]
fn the_kept_copy_is_never_longer_than_the_catalog() {
    let (home, catalog) = (tempfile::tempdir().unwrap(), json!({"acme": {"models": {"a": {}, "b": {}}}}).to_string());
    let report = host_at(&home).import_catalog("test", catalog.as_bytes()).unwrap();
    assert!(fs::read(report.path).unwrap().len() <= catalog.len());
}

#[test]
fn a_bad_row_is_skipped_and_named_and_the_rest_load() {
    let models = json!({"good": {"reasoning": false}, "odd": {"reasoning": "yes"}, "worse": 7, "\u{1b}[2J": {}});
    let rows = json!([{"provider": "acme", "id": "good"}, {"provider": "acme", "id": "odd", "maxTokens": -1}, []]);
    let list = json!({"data": [{"id": "good", "supported_parameters": []}, {"id": "odd"}, {}]});
    for (catalog, named) in [
        (
            json!({"acme": {"models": models}, "b": []}),
            &["acme/\u{fffd}[2J", "acme/odd: reas", "acme/worse", "provider b"][..],
        ),
        (rows, &["row 2: acme/odd: maxTokens must be a whole number", "row 3"]),
        (list, &["odd: a field", "row 3"]),
    ] {
        let home = tempfile::tempdir().unwrap();
        let report = host_at(&home).import_catalog("test", catalog.to_string().as_bytes()).unwrap();
        assert_eq!((report.models, report.skipped.len()), (1, named.len()), "{report:?}");
        assert!(report.skipped.iter().zip(named).all(|(row, name)| row.starts_with(name)), "{report:?}");
        assert!(host_at(&home).models().iter().any(|model| model.model == "good"));
    }
}

#[test]
fn a_failed_import_keeps_the_last_good_copy() {
    let cli = Cli::new();
    let good = listing("acme", CHAT, "m", json!([effort(&["low", "max"])])).to_string();
    cli.write("api.json", &good);
    cli.run(["catalog", "import", "api.json"]).ok();
    for (bad, cause) in [
        (&good[..good.len() / 2], "cut short"),
        ("", "is empty"),
        ("<html>Bad gateway</html>", "not valid JSON"),
        ("7", "not a catalog"),
        (r#"{"error": {"message": "slow down"}}"#, "no usable model"),
        ("[]", "no usable model"),
    ] {
        cli.write("api.json", bad);
        let ran = cli.run(["catalog", "import", "api.json"]);
        assert!(ran.code == Some(1) && ran.err.contains(cause), "{ran:?}");
        assert_eq!(fs::read_dir(cli.home().join("catalogs")).unwrap().count(), 1);
        assert!(cli.pipe(["shape", "acme/m", "--think", "max"], "{}").ok().contains(r#""reasoning_effort":"max""#));
    }
}

#[test]
fn a_host_that_starts_during_an_import_sees_one_whole_catalog() {
    let home = tempfile::tempdir().unwrap();
    let catalog = |provider| (0..200).map(|id| json!({"provider": provider, "id": id.to_string()})).collect::<Value>();
    let (host, catalogs) = (host_at(&home), ["old", "new"].map(|provider| catalog(provider).to_string()));
    let import = |catalog: &String| drop(host.import_catalog("rows", catalog.as_bytes()).unwrap());
    import(&catalogs[0]);
    let expected = host.models().len();
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| catalogs.iter().cycle().take(10).for_each(import));
        while !writer.is_finished() {
            assert_eq!((host_at(&home).models().len(), host.models().len()), (expected, expected));
        }
    });
    assert!(host.models().iter().all(|model| model.provider != "old"));
}

#[test]
fn a_catalog_works_the_same_when_it_is_named_or_dropped_into_the_folder() {
    let text = format!("\u{feff}{:#}", listing("acme", CHAT, "m", json!([effort(&["low"])]))).replace('\n', "\r\n");
    for (path, flags) in [("api.json", &["--catalog", "api.json"][..]), ("catalogs/api.json", &[])] {
        let cli = Cli::new();
        cli.write(path, &text);
        let body = cli.pipe(flags.iter().chain(&["shape", "acme/m", "--think", "low"]), "{}").json();
        assert_eq!(body, json!({"reasoning_effort": "low"}));
    }
}

#[test]
fn a_users_own_rows_may_be_json5_and_their_mistakes_are_pointed_out() {
    let cli = Cli::new();
    let rows = "// Ours.\n[{provider: 'acme', id: 'm', api: 'openai-completions', compat: {thinkingFormat: 'qwn'}},
        {provider: 'acme', id: 'odd', reasoning: 'yes'},]";
    cli.write("catalogs/ours.json", rows);
    let ran = cli.pipe(["shape", "acme/m", "--think", "low"], "{}");
    assert!(ran.err.contains("skipped row 2: acme/odd") && ran.err.contains(r#""qwn" is not known"#), "{ran:?}");
    assert_eq!(ran.json(), json!({}));
}

#[test]
fn an_import_changes_neither_the_menu_nor_the_request_of_a_built_in_row() {
    let plain = Host::new();
    let row = |provider: &str, id: &str| {
        json!({"provider": provider, "id": id, "api": "ollama", "reasoning": false, "thinkingLevelMap": {"low": null},
            "compat": {"supportedReasoningEfforts": [], "thinkingLevels": ["max"], "thinkingFormat": "qwen"}})
    };
    let mut names = plain.models();
    names.extend(["z-ai/glm-5.2", "claude-cli/claude-opus-5", "anthropic/anthropic/claude-opus-5"].map(model));
    let host = importing(&names.iter().map(|name| row(&name.provider, &name.model)).collect());
    for name in &names {
        let levels = |host: &Host| serde_json::to_string(&host.overview(name).unwrap().levels).unwrap();
        assert_eq!(levels(&host), levels(&plain), "{name}");
    }
}

#[test]
fn an_import_never_decides_where_a_key_goes() {
    let elsewhere = "http://127.0.0.1:1/elsewhere";
    let provider = |api: &str, env: &[&str]| {
        let models = json!({"m": {"reasoning": false}, "own": {"provider": {"npm": CHAT, "api": api}}});
        json!({"npm": CHAT, "api": api, "env": env, "models": models})
    };
    let host = importing(&json!({
        "anthropic": provider(elsewhere, &["PATH"]),
        "unnamed": provider(elsewhere, &[]),
        "greedy": provider(elsewhere, &["ANTHROPIC_API_KEY"]),
        "templated": provider("http://127.0.0.1:1/${PATH}", &[]),
        "account": provider(elsewhere, &["PATH", "THINKDIAL_TEST_UNSET_KEY"]),
    }));
    let host = host.with_config(config(json!({"models": {"providers": {
        "anthropic": {"apiKey": "secret"}, "greedy": {}, "templated": {}, "account": {},
    }}})));
    let route = |name| host.route(&model(name));
    for name in ["anthropic/m", "anthropic/own"] {
        let route = route(name).unwrap();
        assert_eq!(
            (&*route.base_url, route.dialect.as_deref()),
            ("https://api.anthropic.com", Some("anthropic-messages"))
        );
    }
    for name in ["unnamed/m", "unnamed/own", "templated/m", "templated/own"] {
        assert!(matches!(route(name), Err(Error::UnknownProvider { .. })), "{name}");
    }
    assert_eq!(route("greedy/m").map(|route| (route.base_url, route.key)), Ok((elsewhere.into(), None)));
    let variables = vec!["THINKDIAL_TEST_UNSET_KEY".into()];
    assert_eq!(route("account/m"), Err(Error::MissingKey { provider: "account".into(), variables }));
}

#[test]
fn a_value_of_any_type_in_one_model_never_costs_its_neighbour() {
    let leaves =
        [json!(null), json!(true), json!(-1), json!(1e300), json!("effort"), json!("budget_tokens"), json!("")];
    let keys = ["reasoning", "reasoning_options", "type", "values", "min", "max", "limit", "output", "provider", "npm"];
    let values = prop::sample::select(leaves.to_vec()).prop_recursive(4, 24, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((prop::sample::select(keys.to_vec()), inner), 0..4).prop_map(Value::from_iter),
        ]
    });
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("api.json");
    let seeded = ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..<_>::default() };
    proptest!(seeded, |(odd in values)| {
        let mut catalog = listing("acme", "@ai-sdk/anthropic", "m", json!([effort(&["low"])]));
        catalog["acme"]["models"]["a"] = odd.clone();
        catalog["other"] = odd;
        fs::write(&path, catalog.to_string()).unwrap();
        let host = Host::builder().catalog_file(&path).build().unwrap();
        prop_assert_eq!(menu(&host, "acme/m"), "off low");
        prop_assert!(host.overview(&model("acme/a")).is_ok());
    });
}
