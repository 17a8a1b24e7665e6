//! The flags that every command takes, and the host that they describe.

use std::{path::PathBuf, sync::Arc};

use thinkdial::{Home, Host, HostBuilder, Result, config::Config, session::SessionStore};
use thinkdial_runtime::PostgresStore;

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Global {
    /// Read this configuration and not the one in THINKDIAL_HOME
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Use this catalog too: models.dev's, OpenRouter's or a list of rows
    #[arg(long = "catalog", global = true, value_name = "FILE")]
    catalogs: Vec<PathBuf>,
    /// Load the plugins in this folder first
    #[arg(long = "plugin-dir", global = true, value_name = "DIR")]
    plugin_dirs: Vec<PathBuf>,
    /// Leave out the plugins that are linked in
    #[arg(long, global = true)]
    no_bundled: bool,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

impl Global {
    pub(crate) fn builder(&self) -> Result<HostBuilder> {
        let mut builder = Host::builder().home(Home::from_env()?);
        builder = self.config.iter().fold(builder, HostBuilder::config_file);
        builder = self.catalogs.iter().fold(builder, HostBuilder::catalog_file);
        builder = self.plugin_dirs.iter().fold(builder, HostBuilder::plugin_path);
        Ok(if self.no_bundled { builder.no_bundled() } else { builder })
    }

    /// A host for a question that involves no stored session.
    pub(crate) fn host(&self) -> Result<Host> {
        let host = self.builder()?.store(Arc::new(thinkdial::session::MemoryStore::default())).build()?;
        // The process ends with the command, and freeing a large catalog row by row would be a fifth of its time.
        std::mem::forget(host.clone());
        Ok(host)
    }

    /// A host with the user's sessions, which can take up changed files.
    pub(crate) fn long_running_host(&self) -> Result<Host> {
        self.builder()?.reloadable().build_with_store(database)
    }
}

fn database(config: &Config) -> Result<Option<Arc<dyn SessionStore>>> {
    let Some(url) = config.session_store() else { return Ok(None) };
    Ok(Some(Arc::new(PostgresStore::new(&url.reveal()?)?)))
}
