//! The APIs that models speak.

use std::fmt;

/// The form of a provider's requests: a row's `api`. Plugins may add their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dialect<'a>(&'a str);

impl Dialect<'static> {
    /// Anthropic's Messages API.
    pub const ANTHROPIC_MESSAGES: Self = Dialect("anthropic-messages");
    /// Amazon Bedrock's Converse API.
    pub const BEDROCK_CONVERSE: Self = Dialect("bedrock-converse-stream");
    /// Google's Gemini API.
    pub const GOOGLE_GENERATIVE_AI: Self = Dialect("google-generative-ai");
    /// Ollama's own API.
    pub const OLLAMA: Self = Dialect("ollama");
    /// OpenAI's Responses API, reached through a ChatGPT subscription.
    pub const OPENAI_CHATGPT_RESPONSES: Self = Dialect("openai-chatgpt-responses");
    /// OpenAI's Chat Completions API, which most other vendors copy.
    pub const OPENAI_COMPLETIONS: Self = Dialect("openai-completions");
    /// OpenAI's Responses API.
    pub const OPENAI_RESPONSES: Self = Dialect("openai-responses");
}

impl<'a> Dialect<'a> {
    /// The dialect that rows name with this `api`.
    pub const fn new(api: &'a str) -> Self {
        Dialect(api)
    }

    /// Its name in a row.
    pub const fn as_str(self) -> &'a str {
        self.0
    }
}

impl fmt::Display for Dialect<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}
