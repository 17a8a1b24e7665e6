//! `/model`: shows or changes the session's model.

use thinkdial::{
    Error, ModelRef, Result,
    session::{Change, SessionPatch},
};

use super::Chat;

/// The provider whose server people run themselves, with no configuration.
const LOCAL: &str = "ollama";

/// The argument of a message that is `/model`, possibly empty.
pub(super) fn command(text: &str) -> Option<&str> {
    let text = text.trim();
    let (name, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    name.eq_ignore_ascii_case("/model").then(|| argument.trim())
}

impl Chat {
    pub(super) async fn model_command(&mut self, argument: &str) -> Result<String> {
        if argument.is_empty() {
            return self.list_models(&self.own_models().await);
        }
        let host = self.runtime.host();
        let mut lines = Vec::new();
        let change = if argument.eq_ignore_ascii_case("default") {
            Change::Clear
        } else {
            if argument.contains(char::is_whitespace) {
                return Err(Error::Refused("/model takes one provider/model; send the message by itself".into()));
            }
            let model = argument.parse::<ModelRef>().map_err(|error| Error::Refused(error.to_string()))?;
            self.runtime.readiness(&model)?;
            lines.extend(self.runtime.discover(&model).await.err().map(|doubt| format!("Note: {doubt}.")));
            lines.extend(host.suggest(&model).map(|guess| format!("It is not in the catalog. Did you mean {guess}?")));
            Change::Set(model)
        };
        let session = host.patch_session(&self.key, &SessionPatch { model: change, ..SessionPatch::default() })?;
        self.model = None;
        match host.controls(&session) {
            Ok(controls) => {
                let levels = controls.policy.labels().collect::<Vec<_>>().join(", ");
                lines.insert(0, format!("Model set to {}. Thinking levels: {levels}.", controls.model));
                Ok([lines, controls.notes].concat().join("\n"))
            }
            Err(Error::NoModel) => Ok("Model reset. None is configured.".into()),
            Err(error) => Err(error),
        }
    }

    /// The models that the user has pulled or configured. Having no local server is no error.
    pub(super) async fn own_models(&self) -> Vec<ModelRef> {
        let mut models = self.runtime.served_models(LOCAL).await.unwrap_or_default();
        let config = self.runtime.host().config();
        let rows = config.providers().flat_map(|provider| &provider.rows);
        models.extend(rows.map(|row| ModelRef::new(row.provider(), row.id())));
        models.sort();
        models.dedup();
        models
    }

    pub(super) fn list_models(&self, own: &[ModelRef]) -> Result<String> {
        let current = match self.runtime.host().controls(&self.session()?) {
            Ok(controls) => format!("Current model: {}.", controls.model),
            Err(Error::NoModel) => "No model is chosen.".into(),
            Err(error) => error.to_string(),
        };
        let listed: String = own.iter().map(|model| format!("\n  {model}")).collect();
        Ok(format!("{current} Choose with /model PROVIDER/MODEL; `thinkdial models` lists the catalog.{listed}"))
    }
}
