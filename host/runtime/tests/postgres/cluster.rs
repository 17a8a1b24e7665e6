//! A database for each test, and a proxy that can cut it off.

use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream},
    runtime::Runtime,
    sync::watch,
};
use tokio_postgres::NoTls;
use url::Url;

/// An empty database on the server that `THINKDIAL_TEST_POSTGRES` names, dropped with this value.
pub(crate) struct Database {
    server: Url,
    name: String,
}

impl Database {
    /// `None` if no server is selected.
    pub(crate) fn create() -> Option<Database> {
        let server = std::env::var("THINKDIAL_TEST_POSTGRES").ok().filter(|url| !url.is_empty())?.parse().unwrap();
        let name = format!("thinkdial_test_{}", uuid::Uuid::new_v4().simple());
        execute(&server, &format!("CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'"));
        Some(Database { server, name })
    }

    pub(crate) fn url(&self) -> Url {
        let mut url = self.server.clone();
        url.set_path(&self.name);
        url
    }

    pub(crate) fn execute(&self, sql: &str) {
        execute(&self.url(), &sql.replace("{database}", &self.name));
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        execute(&self.server, &format!("DROP DATABASE {} WITH (FORCE)", self.name));
    }
}

fn execute(url: &Url, sql: &str) {
    Runtime::new().unwrap().block_on(async {
        let (client, connection) = tokio_postgres::connect(url.as_str(), NoTls).await.unwrap();
        tokio::spawn(connection);
        client.batch_execute(sql).await.unwrap();
    });
}

/// A way to the database that a test can close and open.
pub(crate) struct Proxy {
    pub(crate) url: Url,
    is_open: watch::Sender<bool>,
    runtime: Runtime,
}

impl Proxy {
    pub(crate) fn to(database: &Database) -> Proxy {
        let mut url = database.url();
        let target = url.socket_addrs(|| Some(5432)).unwrap();
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        let is_open = watch::Sender::new(true);
        let state = is_open.clone();
        runtime.spawn(async move {
            while let Ok((mut client, _)) = listener.accept().await {
                let (mut server, mut state) = (TcpStream::connect(&*target).await.unwrap(), state.subscribe());
                tokio::spawn(async move {
                    tokio::select! {
                        biased;
                        _ = state.wait_for(|is_open| !is_open) => {}
                        _ = copy_bidirectional(&mut client, &mut server) => {}
                    }
                });
            }
        });
        Proxy { url, is_open, runtime }
    }

    /// Ends every connection, and turns new ones away.
    pub(crate) fn close(&self) {
        self.is_open.send_replace(false);
        self.runtime.block_on(self.is_open.closed());
    }

    pub(crate) fn open(&self) {
        self.is_open.send_replace(true);
    }
}
