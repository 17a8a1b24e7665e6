//! The configuration's layers and sections.

use std::{path::PathBuf, time::Duration};

use serde_json::{Value, json};
use thinkdial::{
    FastMode, Level, ModelRef, ReasoningVisibility, Source, ToolDetail, Verbosity,
    config::{Config, Heartbeat, Scope, SecretError},
};

#[track_caller]
fn clean(text: &str) -> Config {
    let config = Config::parse(text).unwrap();
    assert_eq!(config.warnings(), [""; 0]);
    config
}

/// Removes each layer in turn, the strongest first, and collects what `read` gives before each removal and after all.
fn peel<T>(mut document: Value, layers: &[&str], read: impl Fn(&Config) -> T) -> Vec<T> {
    let mut results = vec![read(&clean(&document.to_string()))];
    for layer in layers {
        document.pointer_mut(layer).unwrap().take();
        results.push(read(&clean(&document.to_string())));
    }
    results
}

const AGENT_MODEL: &str = "/agents/entries/ops/models";
const MODEL: &str = "/agents/defaults/models";

#[test]
fn thinking_comes_from_the_agent_then_the_model_then_the_global_default() {
    let models = |level| json!({ "acme/large": { "params": { "thinking": level } } });
    let document = json!({ "agents": {
        "defaults": { "thinkingDefault": "max", "models": models("high") },
        "entries": { "ops": { "thinkingDefault": "off", "models": models("low") } },
    } });
    let layers = ["/agents/entries/ops/thinkingDefault", AGENT_MODEL, MODEL, "/agents/defaults/thinkingDefault"];
    assert_eq!(
        peel(document, &layers, |config| config.agent(Some("ops")).for_model("acme", "large").thinking()),
        [
            Some((Level::Off, Source::Agent)),
            Some((Level::Low, Source::AgentModel)),
            Some((Level::High, Source::Model)),
            Some((Level::Max, Source::Global)),
            None,
        ]
    );
}

#[test]
fn fast_mode_comes_from_the_agent_then_the_global_default_then_the_model() {
    let document = json!({ "agents": {
        "defaults": { "fastModeDefault": " AUTO ", "models": { "acme/large": { "params": { "fast_mode": "yes" } } } },
        "entries": { "ops": {
            "fastModeDefault": true,
            "models": { "acme/large": { "params": { "fastMode": false, "fast_mode": true } } },
        } },
    } });
    let layers = ["/agents/entries/ops/fastModeDefault", "/agents/defaults/fastModeDefault", AGENT_MODEL, MODEL];
    assert_eq!(
        peel(document, &layers, |config| config.agent(Some("ops")).for_model("acme", "large").fast()),
        [
            Some((FastMode::On, Source::Agent)),
            Some((FastMode::Auto, Source::Global)),
            Some((FastMode::Off, Source::AgentModel)),
            Some((FastMode::On, Source::Model)),
            None,
        ]
    );
}

#[test]
fn the_runtime_and_the_cutoff_come_from_the_most_specific_entry() {
    let entry = |id, params| json!({ "acme/large": { "agentRuntime": { "id": id }, "params": params } });
    let document = json!({
        "agents": {
            "defaults": { "models": entry("shared", json!({ "fastSeconds": 9, "fastAutoOnSeconds": 20 })) },
            "entries": { "ops": { "models": entry("Own", json!({ "fast_seconds": 10 })) } },
        },
        "models": { "providers": { "acme": {
            "agentRuntime": { "id": "provider" },
            "models": [{ "id": "large", "agentRuntime": { "id": "row" } }],
        } } },
    });
    let layers = [AGENT_MODEL, MODEL, "/models/providers/acme/models", "/models"];
    let results = peel(document, &layers, |config| {
        let model = config.agent(Some("ops")).for_model("acme", "large");
        format!("{} {}", model.runtime().unwrap_or("none"), model.fast_auto_on_seconds())
    });
    assert_eq!(results, ["own 10", "shared 20", "row 60", "provider 60", "none 60"]);
}

#[test]
fn what_the_user_sees_comes_from_the_agent_then_the_global_default() {
    let document = json!({ "agents": {
        "defaults": { "reasoningDefault": "stream", "verboseDefault": "full", "toolProgressDetail": "raw" },
        "entries": { "ops": { "reasoningDefault": "off", "verboseDefault": true, "toolProgressDetail": "explain" } },
    } });
    let results = peel(document, &["/agents/entries/ops", "/agents/defaults"], |config| {
        let agent = config.agent(Some("ops"));
        (agent.reasoning(), agent.verbose(), agent.tool_detail())
    });
    let (agent, global) = (Source::Agent, Source::Global);
    assert_eq!(
        results[0],
        (Some((ReasoningVisibility::Off, agent)), Some((Verbosity::On, agent)), ToolDetail::Explain)
    );
    assert_eq!(
        results[1],
        (Some((ReasoningVisibility::Stream, global)), Some((Verbosity::Full, global)), ToolDetail::Raw)
    );
    assert_eq!(results[2], (None, None, ToolDetail::Explain));
}

#[test]
fn a_models_thinking_parameter_is_a_word_or_false() {
    let level = |value: &str| {
        let text =
            format!("{{ agents: {{ defaults: {{ models: {{ 'a/b': {{ params: {{ thinking: {value} }} }} }} }} }} }}");
        Config::parse(&text).unwrap().agent(None).for_model("a", "b").thinking().map(|(level, _)| level)
    };
    assert_eq!(["false", "'disabled'"].map(level), [Some(Level::Off); 2]);
    assert_eq!(level("' Extra-High '"), Some(Level::XHigh));
    assert_eq!(["true", "null", "3", "'lots'", "{ type: 'enabled' }"].map(level), [None; 5]);
}

#[test]
fn a_models_key_is_exact_and_may_repeat_its_provider() {
    let config = clean(
        "{ agents: { defaults: { params: { thinking: 'max' }, models: {
            'hub/auto': { params: { thinking: 'low' } },
            'hub/hub/auto': { params: { thinking: 'high' } },
            'hub/hub/free': { params: { thinking: 'medium' } },
        } } } }",
    );
    let level = |model| config.agent(None).for_model("hub", model).thinking().map(|(level, _)| level);
    assert_eq!(["auto", "hub/auto", "hub/free"].map(level), [Level::Low, Level::Low, Level::Medium].map(Some));
    assert_eq!(["Auto", "free"].map(level), [None; 2]);
}

#[test]
fn an_agents_parameters_go_over_the_shared_ones_in_either_spelling() {
    let config = clean(
        "{ agents: {
            defaults: { models: { 'a/b': { params: { service_tier: 'priority', temperature: 1 } } } },
            list: [{ id: 'ops', models: { 'a/b': { params: { serviceTier: 'flex' } } } }],
        } }",
    );
    let params: Value = config.agent(Some("ops")).for_model("a", "b").params().unwrap().parse().unwrap();
    assert_eq!(params, json!({ "serviceTier": "flex", "temperature": 1 }));
}

#[test]
fn agents_are_found_in_any_case_and_entries_hide_the_list() {
    let listed = clean("{ agents: { list: [{ id: ' Ops ', verboseDefault: 'on' }] } }");
    assert!(listed.agent(Some("OPS ")).verbose().is_some());
    assert_eq!([None, Some("other")].map(|id| listed.agent(id).verbose()), [None; 2]);
    assert_eq!(["ops", "Main", "other"].map(|id| listed.has_agent(id)), [true, true, false]);

    let both = Config::parse("{ agents: { entries: { dev: {} }, list: [{ id: 'ops' }] } }").unwrap();
    assert_eq!(both.agent_ids().collect::<Vec<_>>(), ["main", "dev"]);
    assert!(both.warnings()[0].starts_with("agents.list: this list is ignored"));
}

#[test]
fn a_model_is_named_in_full_by_alias_or_by_a_unique_id() {
    let config = clean(
        "{ agents: {
            defaults: {
                model: { primary: 'Big', fallbacks: ['small', 'Other/lab/Tiny'] },
                models: { 'acme/large': { alias: 'big' }, 'acme/small': {} },
            },
            entries: { own: { model: 'acme/small' }, plain: {} },
        } }",
    );
    let (own, plain) = (config.agent(Some("own")), config.agent(Some("plain")));
    assert_eq!(plain.model(), Some(&ModelRef::new("acme", "large")));
    assert_eq!(plain.fallbacks(), [ModelRef::new("acme", "small"), ModelRef::new("other", "lab/Tiny")]);
    assert_eq!((own.model(), own.fallbacks()), (Some(&ModelRef::new("acme", "small")), &[][..]));
}

#[test]
fn a_heartbeat_is_shared_until_an_agent_has_its_own() {
    let every = |time: &str| {
        let text = format!("{{ agents: {{ defaults: {{ heartbeat: {{ every: {time} }} }} }} }}");
        Config::parse(&text).unwrap().agent(Some("main")).heartbeat().map(|heartbeat| heartbeat.every.as_secs())
    };
    assert_eq!(["'90s'", "'1h 30m'", "'1.5H'", "5"].map(every), [90, 5400, 5400, 300].map(Some));
    assert_eq!(["'0m'", "'soon'", "-1", "1e300"].map(every), [None; 4]);

    let config = clean(
        "{ agents: {
            defaults: { heartbeat: { every: '1m', prompt: 'shared' } },
            entries: { ops: { heartbeat: { includeReasoning: true } } },
        } }",
    );
    let merged = Heartbeat { every: Duration::from_secs(60), prompt: Some("shared".into()), include_reasoning: true };
    assert_eq!(["ops", "main"].map(|id| config.agent(Some(id)).heartbeat()), [Some(merged), None]);
}

#[test]
fn variables_are_filled_in_from_the_environment_and_then_the_env_section() {
    // Cargo sets this variable for every test.
    let key = |value: &str| {
        let env = "env: { CARGO_PKG_NAME: 'hidden', vars: { TD_TEST_KEY: 'sk-1' } }";
        let config = clean(&format!("{{ {env}, models: {{ providers: {{ acme: {{ apiKey: {value} }} }} }} }}"));
        config.provider("Acme").unwrap().api_key.as_ref().unwrap().reveal()
    };
    assert_eq!(key("'${CARGO_PKG_NAME}:${TD_TEST_KEY}'").unwrap(), "thinkdial:sk-1");
    assert_eq!(key("'$TD_TEST_KEY'").unwrap(), "sk-1");
    assert_eq!(key("{ source: 'env', provider: 'default', id: 'TD_TEST_KEY' }").unwrap(), "sk-1");
    assert_eq!(key("'$${TD_TEST_KEY} ${not a name} a$b'").unwrap(), "${TD_TEST_KEY} ${not a name} a$b");
    assert_eq!(key("'x${TD_TEST_UNSET}'"), Err(SecretError::MissingVariable("TD_TEST_UNSET".into())));
    assert!(matches!(key("{ source: 'exec', id: 'vault' }"), Err(SecretError::UnsupportedSource(_))));
}

#[test]
fn no_secret_is_printed_even_when_it_is_misplaced() {
    let config = Config::parse(
        "{
            env: { KEY: 'hunter2' },
            models: { providers: { a: { apiKey: 'hunter2', headers: { X: 'hunter2' } }, b: { apiKey: ['hunter2'] } } },
            gateway: { auth: { token: 'hunter2', tokens: ['hunter2'] } },
            plugins: { entries: { tool: { config: { key: 'hunter2' } } } },
            session: { store: 'postgres://ann:hunter2@db/sessions' },
        }",
    );
    let printed = format!("{:?}", config.unwrap());
    assert!(printed.contains("b.apiKey: this value is ignored") && !printed.contains("hunter2"), "{printed}");
}

#[test]
fn the_gateway_stays_on_loopback_and_grants_only_known_scopes() {
    let config = Config::parse(
        "{ gateway: { port: 70000, bind: 'everywhere', auth: { tokens: [
            { token: 'a', scopes: ['operator.read', 'operator.root'] }, { token: 'b' },
        ] } } }",
    )
    .unwrap();
    let gateway = config.gateway();
    assert!(gateway.bind.is_loopback() && gateway.port.is_none());
    assert_eq!(gateway.auth.tokens.iter().map(|token| &token.scopes[..]).collect::<Vec<_>>(), [[Scope::Read]]);
    assert_eq!(config.warnings().len(), 4, "{:?}", config.warnings());
    assert!(clean("{ gateway: { bind: 'lan' } }").gateway().bind.is_unspecified());
}

#[test]
fn plugin_paths_start_at_the_files_folder_and_never_at_the_current_one() {
    let folder = tempfile::tempdir().unwrap();
    let (file, text) = (folder.path().join("config.json5"), "{ plugins: { load: { paths: ['extra', '~/mine'] } } }");
    std::fs::write(&file, text).unwrap();
    let mine: Vec<PathBuf> = std::env::home_dir().iter().map(|home| home.join("mine")).collect();
    assert_eq!(Config::load(&file).unwrap().plugin_paths(), [&[folder.path().join("extra")], &mine[..]].concat());
    assert_eq!(Config::parse(text).unwrap().plugin_paths(), mine);
}

#[test]
fn an_openclaw_file_works_unchanged_and_without_a_warning() {
    let config = clean(include_str!("config_openclaw.json5"));
    let agent = config.agent(Some("research"));
    let model = agent.model().unwrap();
    assert_eq!(agent.for_model(&model.provider, &model.model).thinking(), Some((Level::High, Source::Model)));
    assert_eq!(config.provider("lab").unwrap().rows[0].facts().efforts(), Some(vec!["low", "high"]));
    assert_eq!(config.cli_backend("claude-cli").unwrap().command.as_deref(), Some("/opt/bin/claude"));
    assert_eq!(config.plugin("llm-task").unwrap().enabled, Some(true));
    assert_eq!(config.gateway().port, Some(18789));
    assert_eq!(config.session_store(), None);
}
