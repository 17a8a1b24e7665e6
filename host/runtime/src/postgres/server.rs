//! Where the database is, and connecting to it.

use std::{future::poll_fn, ops::Deref, time::Duration};

use tokio::{sync::mpsc, task::JoinHandle};
use tokio_postgres::{AsyncMessage, Client, Config, Notification, config::Host};
use tokio_postgres_rustls::MakeRustlsConnect;
use url::form_urlencoded;

use super::{fault::Fault, tls};

const SCHEMA_VERSION: i32 = 1;

/// Whatever the server's defaults: a commit is durable, a statement sees what was committed while it waited for a lock,
/// and a gateway that freezes gives its locks back. Sorts are off because every order that we ask for has an index,
/// which the planner passes over while its statistics lag behind a growing table.
const SETTINGS: &str = "
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SET default_transaction_isolation = 'read committed';
    SET idle_in_transaction_session_timeout = '10s';
    SET statement_timeout = '10s';
    SET enable_sort = off;
    SET jit = off";

pub(super) struct Server {
    config: Config,
    tls: MakeRustlsConnect,
}

/// Dropping it closes the socket, which rolls back whatever is unfinished.
pub(super) struct Connection {
    client: Client,
    driver: JoinHandle<()>,
}

impl Server {
    pub(super) fn parse(url: &str) -> Result<Server, Fault> {
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        if !address.starts_with("postgres://") && !address.starts_with("postgresql://") {
            return Err(Fault::BadUrl);
        }
        // The driver would take a piece of the password for the host or the user, and messages show those.
        if address.matches('@').count() > 1 || query.contains('@') {
            return Err(Fault::AmbiguousUrl);
        }
        // The driver knows only some of the modes, and no root certificates.
        let tls_parameter =
            |name| form_urlencoded::parse(query.as_bytes()).find(|pair| pair.0 == name).map(|pair| pair.1);
        let (mode, tls) = tls::configure(tls_parameter("sslmode").as_deref(), tls_parameter("sslrootcert").as_deref())?;
        let others = query.split('&').filter(|pair| !pair.starts_with("sslmode=") && !pair.starts_with("sslrootcert="));
        let url = format!("{address}?{}", others.collect::<Vec<_>>().join("&"));
        let mut config: Config = url.parse().map_err(|_| Fault::BadUrl)?;
        config.ssl_mode(mode);
        if config.get_application_name().is_none() {
            config.application_name("thinkdial");
        }
        if config.get_connect_timeout().is_none() {
            // Short enough to leave time for the URL's next host.
            config.connect_timeout(Duration::from_secs(4));
        }
        Ok(Server { config, tls })
    }

    /// The first host and the database, without credentials.
    pub(super) fn label(&self) -> String {
        let host = match self.config.get_hosts().first() {
            Some(Host::Tcp(name)) => name.clone(),
            #[cfg(unix)]
            Some(Host::Unix(folder)) => folder.display().to_string(),
            None => String::new(),
        };
        let port = self.config.get_ports().first().unwrap_or(&5432);
        format!("postgres://{host}:{port}/{}", self.config.get_dbname().unwrap_or_default())
    }

    /// A connection to a database that has our tables, and the notifications that arrive on it.
    pub(super) async fn connect(&self) -> Result<(Connection, mpsc::UnboundedReceiver<Notification>), Fault> {
        let (client, mut socket) = self.config.connect(self.tls.clone()).await?;
        let (sender, notifications) = mpsc::unbounded_channel();
        let driver = tokio::spawn(async move {
            while let Some(Ok(message)) = poll_fn(|context| socket.poll_message(context)).await {
                if let AsyncMessage::Notification(notification) = message {
                    _ = sender.send(notification);
                }
            }
        });
        let connection = Connection { client, driver };
        connection.batch_execute(SETTINGS).await?;
        ensure_schema(&connection).await?;
        Ok((connection, notifications))
    }
}

async fn ensure_schema(client: &Client) -> Result<(), Fault> {
    // Of several gateways that start at once, one makes the tables while the others wait here.
    client.batch_execute("BEGIN; SELECT pg_advisory_xact_lock(hashtext('thinkdial_schema'), 0)").await?;
    let exists =
        "SELECT FROM pg_tables WHERE tablename = 'thinkdial_schema' AND schemaname = ANY (current_schemas(false))";
    if client.query_typed_opt(exists, &[]).await?.is_none() {
        client.batch_execute(include_str!("schema.sql")).await?;
        client.batch_execute(&format!("INSERT INTO thinkdial_schema VALUES ({SCHEMA_VERSION})")).await?;
    }
    check_version(client.query_typed_one("SELECT version FROM thinkdial_schema", &[]).await?.try_get(0)?)?;
    Ok(client.batch_execute("COMMIT").await?)
}

pub(super) fn check_version(version: i32) -> Result<(), Fault> {
    if version > SCHEMA_VERSION { Err(Fault::Newer(version)) } else { Ok(()) }
}

impl Deref for Connection {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.driver.abort();
    }
}
