//! The gateway: the method table over WebSocket, and the web chat at the same address.
//!
//! A socket goes through `http` (with the checks of `origin`), then `handshake` (with those of `access`), and then is a
//! `connection`, which answers requests and forwards the `feed`. `wire` has the frames.

mod access;
mod connection;
mod feed;
mod handshake;
mod http;
mod origin;
mod wire;

use std::{
    fmt, io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::json;
use thinkdial::{Host, config::SecretError, session::now};
use thinkdial_runtime::CancellationToken;
use tokio::{
    net::{TcpListener, TcpSocket},
    sync::watch,
    time::{sleep, timeout},
};

use self::{access::Access, feed::Feed};
use crate::{
    chat,
    event::{Audience, Event, Outlet},
    reload_on_change,
    service::{Reason, Service, executor},
};

/// Where OpenClaw's clients look by default.
const USUAL_PORT: u16 = 18789;
const TICK: &str = "tick";
const TICK_INTERVAL: Duration = Duration::from_secs(15);
const SHUTDOWN: &str = "shutdown";
/// At shutdown, how long runs get to save what they have, and then clients to hear of it.
const GRACE: Duration = Duration::from_secs(5);

/// A gateway that has its port, and is ready to [`run`](Self::run).
pub struct Server {
    gateway: Arc<Gateway>,
    listener: TcpListener,
}

/// What the connections share.
struct Gateway {
    service: Arc<Service>,
    feed: Arc<Feed>,
    access: watch::Sender<Access>,
    address: SocketAddr,
    started: Instant,
}

/// Why a gateway cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The address is taken, or is not this machine's.
    #[error("cannot listen on {0}: {1}; choose another port with --port or gateway.port, or check gateway.bind")]
    Listen(SocketAddr, io::Error),
    /// A configured credential has no value.
    #[error("gateway.auth: {0}")]
    Credential(#[from] SecretError),
    /// There is no credential, and no home to keep one in.
    #[error("the gateway needs a token; set gateway.auth.token")]
    NoToken,
    /// The file of the generated token cannot be used.
    #[error("{}: {}", .0.display(), .1)]
    TokenFile(PathBuf, String),
}

impl Server {
    /// Listens at the configured address, on `port` if one is given. Port 0 is any free one.
    pub fn bind(host: Host, port: Option<u16>) -> Result<Server, StartError> {
        let (config, access) = (host.config(), Access::load(&host)?);
        let wanted = SocketAddr::new(config.gateway().bind, port.or(config.gateway().port).unwrap_or(USUAL_PORT));
        let (listener, address) = listen(wanted).map_err(|error| StartError::Listen(wanted, error))?;
        if !address.ip().is_loopback() {
            log::warn!("{address} is open to other machines without TLS; put a proxy in front that adds it");
        }
        let feed = Arc::new(Feed::new());
        let service = Service::new(host, feed.clone());
        let gateway = Gateway { service, feed, access: watch::Sender::new(access), address, started: Instant::now() };
        Ok(Server { gateway: Arc::new(gateway), listener })
    }

    /// The port that it listens on.
    pub fn port(&self) -> u16 {
        self.gateway.address.port()
    }

    /// The link that opens the web chat. It holds the strongest token, in the part that browsers send to no server.
    pub fn link(&self) -> String {
        let ip = match self.gateway.address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            ip => ip,
        };
        let encode = |token| percent_encoding::utf8_percent_encode(token, percent_encoding::NON_ALPHANUMERIC);
        let access = self.gateway.access.borrow();
        let fragment = access.strongest_token().map(|token| format!("#token={}", encode(token))).unwrap_or_default();
        format!("http://{}/{fragment}", SocketAddr::new(ip, self.port()))
    }

    /// Serves until SIGTERM or Ctrl-C, then stops the runs, saves what they have said and closes the connections.
    ///
    /// `on_ready` is called once no change and no signal can be missed. Call this from outside any async runtime.
    pub fn run(self, on_ready: impl FnOnce(&Server) -> io::Result<()>) -> io::Result<()> {
        let gateway = &self.gateway.clone();
        let service = &gateway.service;
        let (reloading, watching) = (gateway.clone(), Arc::downgrade(service));
        reload_on_change(service.host.clone(), move || reloading.take_up_reload());
        service.host.sessions().watch(Box::new(move |key| {
            watching.upgrade().inspect(|service| service.announce(key, Reason::External));
        }));
        executor().block_on(async {
            let stopped = stop_signal()?;
            on_ready(&self)?;
            tokio::select! {
                () = http::accept(&self.listener, gateway) => {}
                () = service.runtime().heartbeats(CancellationToken::new(), |alert| chat::deliver(service, alert)) => {}
                () = tick(&gateway.feed) => {}
                () = stopped => {}
            }
            drop(self.listener);
            service.runs.close();
            timeout(GRACE, service.runs.ended()).await.ok();
            gateway.feed.publish(Event::new(
                SHUTDOWN,
                Audience::Anyone,
                json!({ "reason": "the gateway is stopping" }),
            ));
            timeout(GRACE, gateway.feed.deserted()).await.ok();
            Ok(())
        })
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Server").field(&self.gateway.address).finish()
    }
}

impl Gateway {
    fn take_up_reload(&self) {
        self.access.send_replace(Access::reload(&self.service.host));
        self.service.announce_reload();
    }
}

fn listen(address: SocketAddr) -> io::Result<(TcpListener, SocketAddr)> {
    let _context = executor().enter();
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        // The usual soft limit is about a thousand sockets. Where it cannot be raised, it is still a working limit.
        let files = getrlimit(Resource::Nofile);
        setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).ok();
        // A restart need not wait for the last run's sockets to expire.
        socket.set_reuseaddr(true)?;
    }
    socket.bind(address)?;
    let address = socket.local_addr()?;
    Ok((socket.listen(4096)?, address))
}

async fn tick(feed: &Feed) {
    loop {
        sleep(TICK_INTERVAL).await;
        feed.publish(Event::new(TICK, Audience::Anyone, json!({ "ts": now() })));
    }
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
