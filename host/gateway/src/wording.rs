//! Errors in words for one caller. A client is not told where the server keeps its files or its sessions.

use std::path::Path;

use thinkdial::{Error, session::StoreError};

use crate::{methods::Caller, service::Service};

impl Service {
    /// Why a method or a run failed.
    pub(crate) fn word_failure(&self, caller: Caller, error: &Error) -> String {
        if caller != Caller::Owner && matches!(error, Error::Store(StoreError::Failed { .. })) {
            log::warn!("{error}");
            return "the session store failed; try again, or see the gateway's log for the cause".into();
        }
        self.word_for(caller, &error.to_string())
    }

    /// Why a model in a list cannot be used.
    pub(crate) fn word_obstacle(&self, caller: Caller, error: &Error) -> String {
        // Only a plugin's failure names a file here, and a list may hold thousands of the others.
        if matches!(error, Error::Plugin { .. }) { self.word_failure(caller, error) } else { error.to_string() }
    }

    /// Text that may quote a failure. For a client, each path in it is cut to its file's name.
    pub(crate) fn word_for(&self, caller: Caller, text: &str) -> String {
        if caller == Caller::Owner {
            return text.into();
        }
        let name = |path: &str| Path::new(path).file_name().unwrap_or_default().display().to_string();
        // These go first because they may be relative, or hold spaces.
        let plugins = self.host.plugins().into_iter().filter_map(|plugin| plugin.path);
        let text = plugins.fold(text.to_owned(), |text, path| text.replace(&path, &name(&path)));
        let is_path = |word: &str| word.strip_prefix('/').is_some_and(|rest| rest.contains('/'));
        text.split(' ').map(|word| if is_path(word) { name(word) } else { word.into() }).collect::<Vec<_>>().join(" ")
    }
}
