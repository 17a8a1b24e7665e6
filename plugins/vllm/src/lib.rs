//! A vLLM server. Its models think as their chat templates say, so most of them are described by their rows alone.

use thinkdial_plugin_api::{
    Description, Dialect, Edits, Endpoint,
    Level::Off,
    Model, Profile, Provider, Request, Result, export_provider,
    vendor::chat::{self, Format},
};

const ID: &str = "vllm";

fn is_nemotron_3(model: &Model<'_>) -> bool {
    let id = model.id.to_ascii_lowercase();
    let is_word = |(at, name): (usize, &str)| {
        !id[..at].ends_with(char::is_alphanumeric) && !id[at + name.len()..].starts_with(char::is_alphanumeric)
    };
    model.facts.reasoning() == Some(true) && id.match_indices("nemotron-3").any(is_word)
}

struct Vllm;

impl Provider for Vllm {
    fn describe() -> Description {
        let api = Endpoint::new(ID).dialect(Dialect::OPENAI_COMPLETIONS).base_url("http://127.0.0.1:8000/v1");
        Description::new(ID).provider(api)
    }

    fn resolve_thinking_profile(model: &Model<'_>) -> Option<Profile> {
        let is_qwen = matches!(Format::of(model.facts), Some(Format::Qwen | Format::ChatTemplate));
        (is_qwen || is_nemotron_3(model)).then_some(Profile::SWITCH.default(Off))
    }

    fn shape_request(request: &Request<'_>) -> Result<Option<Edits>> {
        let in_template = matches!(Format::of(request.model.facts), None | Some(Format::OpenAi | Format::ChatTemplate));
        if request.dialect != Some(Dialect::OPENAI_COMPLETIONS) || !in_template || !is_nemotron_3(&request.model) {
            return Ok(None);
        }
        Ok(Some(chat::shape(request, Edits::new(), |level, edits| {
            Format::ChatTemplate.write(Some(level != Off), None, edits);
            if level == Off {
                // Without it, the server's parser takes the whole answer for reasoning.
                edits.set("/chat_template_kwargs/force_nonempty_content", true);
            }
        })))
    }
}

export_provider!(Vllm);
