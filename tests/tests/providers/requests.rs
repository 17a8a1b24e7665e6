//! The rules that depend on where a request goes and on what its conversation holds.

use serde_json::{Value, json};
use thinkdial::{Host, Level::*, ReasoningVisibility, ShapeOptions};

use crate::{config, shape};

#[test]
fn a_paid_tier_is_only_asked_of_the_vendors_own_host() {
    let host = Host::new();
    let vendors = [
        ("anthropic/claude-opus-5", "api.anthropic.com", "speed"),
        ("anthropic/claude-fable-5-2", "api.anthropic.com", "speed"),
        ("anthropic/claude-sonnet-4-6", "api.anthropic.com", "service_tier"),
        ("openai/gpt-5.5", "api.openai.com", "service_tier"),
    ];
    for (model, own, field) in vendors {
        let asks = |url: &str| {
            let options = ShapeOptions { fast: Some(true), base_url: Some(url), ..ShapeOptions::default() };
            let shaped = shape(&host, model, &options, json!({}));
            let asks = shaped.body.get(field).is_some();
            assert_eq!(shaped.notes.is_empty(), asks, "{url}: {:?}", shaped.notes);
            assert_eq!(host.fast_mode_applies(&crate::model(model), &options), Ok(asks), "{url}");
            asks
        };
        for url in [format!("https://{own}"), format!("https://{}:443/v1/", own.to_uppercase())] {
            assert!(asks(&url), "{url}");
        }
        let look_alikes = [
            format!("https://{own}.example.org"),
            format!("https://not{own}"),
            format!("https://{own}@example.org"),
            format!("https://example.org/{own}"),
            format!("https://example.org#@{own}"),
            format!("https://example.org\\@{own}"),
            format!("http://{own}"),
            own.to_owned(),
        ];
        for url in look_alikes {
            assert!(!asks(&url), "{url}");
        }
    }
}

#[test]
fn an_operators_ban_removes_a_paid_tier_whoever_set_it() {
    let host = Host::new().with_config(config("{agents: {defaults: {fastModeAllowed: false}}}"));
    let params = r#"{"serviceTier": "priority", "extra_body": {"service_tier": "priority"}}"#;
    let options = ShapeOptions { fast: Some(true), model_params: Some(params), ..ShapeOptions::default() };
    for (model, body, left) in [
        ("openai/gpt-5.5", json!({"service_tier": "fast"}), json!({})),
        ("openai/gpt-5.5", json!({"service_tier": "flex"}), json!({"service_tier": "flex"})),
        ("anthropic/claude-opus-5", json!({"speed": "fast"}), json!({})),
        ("anthropic/claude-opus-4-7", json!({"service_tier": "auto"}), json!({"service_tier": "standard_only"})),
        ("amazon-bedrock/global.anthropic.claude-opus-5", json!({"serviceTier": {"type": "priority"}}), json!({})),
        ("google/gemini-3.5-flash", json!({"serviceTier": "priority"}), json!({})),
        ("openrouter/openai/gpt-5.5", json!({"service_tier": "priority"}), json!({})),
        ("minimax/MiniMax-M2.7", json!({"model": "MiniMax-M2.7-highspeed"}), json!({"model": "MiniMax-M2.7"})),
    ] {
        assert_eq!(shape(&host, model, &options, body).body, left, "{model}");
    }
}

#[test]
fn a_models_parameters_do_not_lift_the_operators_ceiling() {
    let sent = |ceiling: &str, params: &Value| {
        let host = Host::new().with_config(config(json!({"agents": {"defaults": {"thinkingMax": ceiling}}})));
        let params = params.to_string();
        let options = ShapeOptions { model_params: Some(&params), ..ShapeOptions::level(Off) };
        shape(&host, "openrouter/acme/large", &options, json!({}))
    };
    for (extra, too_low, enough) in [
        (json!({"reasoning_effort": "high"}), "medium", "high"),
        (json!({"reasoning_effort": "turbo"}), "xhigh", "max"),
        (json!({"reasoning": {"effort": "xhigh"}}), "high", "xhigh"),
        (json!({"reasoning": {"max_tokens": 8000}}), "low", "medium"),
        (json!({"reasoning": {"exclude": true}}), "off", "low"),
        (json!({"thinking": {"type": "enabled"}}), "off", "low"),
        (json!({"chat_template_kwargs": {"enable_thinking": true}}), "off", "low"),
    ] {
        let (key, value) = extra.as_object().unwrap().iter().next().unwrap();
        let params = json!({"extra_body": extra});
        let held = sent(too_low, &params);
        assert_eq!(held.body, sent(too_low, &json!({})).body, "{extra}");
        assert!(held.notes.iter().any(|note| note.contains("thinkingMax")), "{:?}", held.notes);
        assert_eq!(sent(enough, &params).body[key], *value);
    }
    let harmless = json!({"extra_body": {"max_tokens": 99999, "enable_thinking": false}});
    assert_eq!(sent("off", &harmless).notes, sent("max", &harmless).notes);
}

#[test]
fn off_keeps_the_claude_clis_configured_effort_only_where_there_is_no_ceiling() {
    let args = |host: Host| {
        let model = crate::model("claude-cli/claude-opus-4-7");
        host.shape_launch(&model, Some(Off), vec!["--effort=max".into()]).unwrap().args
    };
    assert_eq!(args(Host::new()), ["--effort=max"]);
    assert!(args(Host::new().with_config(config("{agents: {defaults: {thinkingMax: 'low'}}}"))).is_empty());
}

#[test]
fn gemini_keeps_the_spelling_of_the_callers_body() {
    let body = json!({"generation_config": {"top_k": 3, "thinking_config": {"thinking_budget": 30000}}});
    let shaped = shape(&Host::new(), "google/gemini-2.5-pro", &ShapeOptions::level(Low), body);
    assert_eq!(shaped.body, json!({"generation_config": {"top_k": 3, "thinking_config": {"thinkingBudget": 2048}}}));
}

#[test]
fn readable_reasoning_is_asked_for_only_when_it_will_be_shown() {
    let host = Host::new();
    for (model, field) in [
        ("anthropic/claude-opus-4-7", "/thinking/display"),
        ("openai/gpt-5.5", "/reasoning/summary"),
        ("google/gemini-2.5-flash", "/generationConfig/thinkingConfig/includeThoughts"),
    ] {
        let asks = |level, reasoning| {
            let options = ShapeOptions { reasoning, ..ShapeOptions::level(level) };
            shape(&host, model, &options, json!({})).body.pointer(field).is_some()
        };
        assert!(asks(High, ReasoningVisibility::On), "{model}");
        assert!(!asks(High, ReasoningVisibility::Off) && !asks(Off, ReasoningVisibility::On), "{model}");
    }
}

#[test]
fn earlier_replies_carry_reasoning_content_exactly_where_the_model_wants_it() {
    let host = Host::new();
    let body = json!({"messages": [
        {"role": "assistant", "content": "a"},
        {"role": "assistant", "tool_calls": [{"id": "1"}]},
        {"role": "assistant", "tool_calls": [{"id": "2"}], "reasoning_content": "kept"},
        {"role": "user", "content": "b"},
    ]});
    let carried = |model, level| -> Value {
        let shaped = shape(&host, model, &ShapeOptions::level(level), body.clone()).body;
        shaped["messages"].as_array().unwrap().iter().map(|message| message["reasoning_content"].clone()).collect()
    };
    assert_eq!(carried("deepseek/deepseek-v4-pro", High), json!(["", "", "kept", null]));
    assert_eq!(carried("deepseek/deepseek-v4-pro", Off), json!([null, null, null, null]));
    assert_eq!(carried("moonshot/kimi-k2.6", Low), json!([null, "", "kept", null]));
    assert_eq!(carried("moonshot/kimi-k3", Off), json!([null, "", "kept", null]));
}

#[test]
fn a_change_of_effort_can_travel_as_an_item_that_keeps_openais_cache() {
    let host = Host::new();
    let (user, reply) = (json!({"role": "user"}), json!({"role": "assistant"}));
    let update = |effort| json!({"type": "configuration_update", "reasoning": {"effort": effort}});
    let body = |effort, input: &[&Value]| json!({"reasoning": {"effort": effort}, "input": input});
    let send = |model, level, params, body| {
        let options = ShapeOptions { model_params: params, ..ShapeOptions::level(level) };
        let once = shape(&host, model, &options, body).body;
        assert_eq!(shape(&host, model, &options, once.clone()).body, once);
        once
    };
    let (astra, keep) = ("openai/gpt-6-astra", Some(r#"{"keepCachedEffort": true}"#));
    let first = body("low", &[&user, &reply, &user]);
    assert_eq!(send(astra, Low, keep, first.clone()), first);
    assert_eq!(send(astra, High, keep, first.clone()), body("low", &[&user, &reply, &update("high"), &user]));

    let overwritten = body("high", &[&user, &reply, &user]);
    assert_eq!(send(astra, High, None, first.clone()), overwritten);
    assert_eq!(send("openai/gpt-5.5", High, keep, first), overwritten, "older models refuse the item");

    // An item in the history overrules the top-level field, asked for or not, and two in a row are refused.
    let (max, low) = (update("max"), update("low"));
    let history = body("low", &[&max, &user, &reply, &user]);
    assert_eq!(send(astra, Low, None, history), body("low", &[&max, &user, &reply, &low, &user]));
    assert_eq!(send(astra, Low, None, body("low", &[&reply, &max, &user])), body("low", &[&reply, &low, &user]));
}

#[test]
fn fields_that_a_model_refuses_while_it_reasons_are_removed_with_a_note_each() {
    let host = Host::new();
    for (model, field, body) in [
        ("xai/grok-4.6", "/stop", json!({"stop": ["."]})),
        ("openai/gpt-5.5", "/top_logprobs", json!({"top_logprobs": 2})),
        ("amazon-bedrock/us.amazon.nova-2-lite-v1:0", "/inferenceConfig", json!({"inferenceConfig": {"maxTokens": 9}})),
        ("amazon-bedrock/global.anthropic.claude-opus-5", "/outputConfig", json!({"outputConfig": {"effort": "max"}})),
    ] {
        let shaped = shape(&host, model, &ShapeOptions::level(High), body);
        assert_eq!((shaped.body.pointer(field), shaped.notes.len()), (None, 1), "{model}: {:?}", shaped.notes);
    }
}

#[test]
fn an_opaque_bedrock_arn_is_shaped_as_the_claude_that_its_row_names() {
    let arn = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/abc123";
    let row = json!({"id": arn, "params": {"canonicalModelId": "claude-opus-4-7"}});
    let host = Host::new().with_config(config(json!({"models": {"providers": {"amazon-bedrock": {"models": [row]}}}})));
    let shaped = shape(&host, &format!("amazon-bedrock/{arn}"), &ShapeOptions::level(XHigh), json!({"modelId": arn}));
    let fields = json!({"thinking": {"type": "adaptive"}, "output_config": {"effort": "xhigh"}});
    assert_eq!(shaped.body, json!({"modelId": arn, "additionalModelRequestFields": fields}));
}

#[test]
fn nemotron_on_vllm_is_switched_in_its_chat_template() {
    let vllm = "{models: {providers: {vllm: {models: [{id: 'nvidia/nemotron-3-super', reasoning: true}]}}}}";
    let host = Host::new().with_config(config(vllm));
    let sent = |level| shape(&host, "vllm/nvidia/nemotron-3-super", &ShapeOptions::level(level), json!({})).body;
    assert_eq!(sent(High), json!({"chat_template_kwargs": {"enable_thinking": true}}));
    assert_eq!(sent(Off), json!({"chat_template_kwargs": {"enable_thinking": false, "force_nonempty_content": true}}));
}
