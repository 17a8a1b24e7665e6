//! The plugins that are linked in. No other file of the host names one.

use thinkdial_plugin_api::abi::Entry;

pub(crate) static PLUGINS: [&Entry; 15] = [
    &thinkdial_plugin_amazon_bedrock::PLUGIN,
    &thinkdial_plugin_anthropic::PLUGIN,
    &thinkdial_plugin_deepseek::PLUGIN,
    &thinkdial_plugin_google::PLUGIN,
    &thinkdial_plugin_kimi::PLUGIN,
    &thinkdial_plugin_llm_task::PLUGIN,
    &thinkdial_plugin_minimax::PLUGIN,
    &thinkdial_plugin_moonshot::PLUGIN,
    &thinkdial_plugin_ollama::PLUGIN,
    &thinkdial_plugin_openai::PLUGIN,
    &thinkdial_plugin_openai_compatible::PLUGIN,
    &thinkdial_plugin_openrouter::PLUGIN,
    &thinkdial_plugin_vllm::PLUGIN,
    &thinkdial_plugin_xai::PLUGIN,
    &thinkdial_plugin_zai::PLUGIN,
];
