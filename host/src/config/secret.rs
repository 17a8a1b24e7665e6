//! Keys and tokens: never printed, and looked up only when they are used.

use std::{collections::BTreeMap, fmt, sync::Arc};

use serde_json::Value;

use super::{node::Node, spelling};

/// A key, token or URL that may refer to variables as `${NAME}`.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(Origin);

#[derive(Clone, PartialEq, Eq)]
enum Origin {
    Template(String, Variables),
    /// A reference to a file, command or vault, which only OpenClaw can follow.
    Unsupported(String),
}

/// Why a [`Secret`] has no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SecretError {
    /// It refers to this variable.
    #[error("the configuration refers to the variable {0}, which is unset or empty; set it")]
    MissingVariable(String),
    /// It is a reference with this `source`.
    #[error("a secret with the source {0} cannot be read; put it in a variable and write \"${{NAME}}\"")]
    UnsupportedSource(String),
}

impl Secret {
    /// A secret with this text, as a configuration would state it.
    pub fn new(text: impl Into<String>) -> Secret {
        Secret(Origin::Template(text.into(), Variables::default()))
    }

    /// The value, with its variables filled in.
    pub fn reveal(&self) -> Result<String, SecretError> {
        match &self.0 {
            Origin::Template(text, variables) => variables.expand(text),
            Origin::Unsupported(source) => Err(SecretError::UnsupportedSource(spelling::quote(source))),
        }
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

impl Node<'_> {
    /// Text, or OpenClaw's `{ source, id }` reference.
    pub(super) fn secret(&self) -> Option<Secret> {
        let template = |text| Secret(Origin::Template(text, self.reader.variables.clone()));
        match (self.value["source"].as_str(), self.value["id"].as_str()) {
            (Some("env"), Some(name)) if is_name(name) => Some(template(format!("${{{name}}}"))),
            (Some(source), Some(_)) if source != "env" => Some(Secret(Origin::Unsupported(source.to_owned()))),
            _ => self.text().map(|text| match text.strip_prefix('$') {
                Some(name) if is_name(name) && name == name.to_ascii_uppercase() => template(format!("${{{name}}}")),
                _ => template(text.to_owned()),
            }),
        }
    }

    /// An object of secrets, such as headers.
    pub(super) fn secrets(&self) -> Vec<(String, Secret)> {
        self.fields().filter_map(|(name, value)| Some((name.to_owned(), value.secret()?))).collect()
    }

    /// Text with its variables filled in now. While one is unset the text stays as written, so that using it fails
    /// and nothing falls back to a default.
    pub(super) fn expanded(&self) -> Option<String> {
        let text = self.text()?;
        Some(self.reader.variables.expand(text).inspect_err(|error| self.warn(error)).unwrap_or_else(|_| text.into()))
    }
}

/// The environment, over the configuration's own `env` section.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Variables(Arc<BTreeMap<String, String>>);

impl Variables {
    pub(super) fn read(section: &Value) -> Variables {
        let fields = [section, &section["vars"]].into_iter().filter_map(Value::as_object).flatten();
        Variables(Arc::new(fields.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into()))).collect()))
    }

    pub(super) fn get(&self, name: &str) -> Option<String> {
        let usable = |value: &String| !value.trim().is_empty();
        let configured = || self.0.get(name).and_then(|text| Variables::default().expand(text).ok());
        std::env::var(name).ok().filter(usable).or_else(configured).filter(usable)
    }

    /// Replaces each `${NAME}`. `$${NAME}` is that text itself.
    fn expand(&self, text: &str) -> Result<String, SecretError> {
        let mut pieces = text.split("${");
        let mut previous = pieces.next().unwrap_or_default();
        let mut expanded = previous.to_owned();
        for piece in pieces {
            match piece.split_once('}').filter(|(name, _)| is_name(name)) {
                Some(_) if previous.ends_with('$') => expanded.extend(["{", piece]),
                Some((name, rest)) => {
                    let value = self.get(name).ok_or_else(|| SecretError::MissingVariable(name.to_owned()))?;
                    expanded.extend([value.trim(), rest]);
                }
                None => expanded.extend(["${", piece]),
            }
            previous = piece;
        }
        Ok(expanded)
    }
}

impl fmt::Debug for Variables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
