//! A session as JSON: the gateway's row, and the text that stores keep.

use serde::{Deserialize, Serialize, Serializer, de::Error};
use serde_json::Value;

use super::Session;
use crate::{FastMode, ModelRef, Setting};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record<Text> {
    key: Text,
    session_id: Text,
    updated_at: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent_id: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model_provider: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_level: Option<Text>,
    /// `true`, `false` or `"auto"`.
    #[serde(skip_serializing_if = "Option::is_none")]
    fast_mode: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verbose_level: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace_level: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_level: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plugin_lines: Option<Vec<Text>>,
}

impl Session {
    /// The whole session as JSON text, for a store to keep.
    pub fn encode(&self) -> String {
        let lines = (!self.plugin_lines.is_empty()).then(|| self.plugin_lines.iter().map(String::as_str).collect());
        serde_json::to_string(&Record { plugin_lines: lines, ..self.row() }).expect("strings and numbers serialize")
    }

    /// Reads what [`Session::encode`] wrote.
    pub fn decode(text: &str) -> Result<Session, serde_json::Error> {
        let record: Record<String> = serde_json::from_str(text)?;
        let fast_mode = record.fast_mode.map(|mode| mode.as_str().map_or_else(|| mode.to_string(), str::to_owned));
        Ok(Session {
            key: record.key,
            session_id: record.session_id,
            updated_at: record.updated_at,
            agent_id: record.agent_id,
            model: record.model_provider.zip(record.model).map(|(provider, model)| ModelRef { provider, model }),
            thinking_level: setting(record.thinking_level)?,
            fast_mode: setting(fast_mode)?,
            verbose_level: setting(record.verbose_level)?,
            trace_level: setting(record.trace_level)?,
            reasoning_level: setting(record.reasoning_level)?,
            plugin_lines: record.plugin_lines.unwrap_or_default(),
        })
    }

    fn row(&self) -> Record<&str> {
        Record {
            key: &self.key,
            session_id: &self.session_id,
            updated_at: self.updated_at,
            agent_id: self.agent_id.as_deref(),
            model_provider: self.model.as_ref().map(|name| name.provider.as_str()),
            model: self.model.as_ref().map(|name| name.model.as_str()),
            thinking_level: self.thinking_level.map(Setting::as_str),
            fast_mode: self.fast_mode.map(FastMode::to_json),
            verbose_level: self.verbose_level.map(Setting::as_str),
            trace_level: self.trace_level.map(Setting::as_str),
            reasoning_level: self.reasoning_level.map(Setting::as_str),
            plugin_lines: None,
        }
    }
}

impl Serialize for Session {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.row().serialize(serializer)
    }
}

fn setting<T: Setting>(word: Option<String>) -> Result<Option<T>, serde_json::Error> {
    word.map(|word| T::parse(&word).ok_or_else(|| Error::custom(format!("unknown setting {word:?}")))).transpose()
}
