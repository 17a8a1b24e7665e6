//! One client: its requests, answered in order, and the events that it may hear.

use std::{convert::Infallible, sync::Arc};

use futures_util::FutureExt;
use serde_json::value::RawValue;
use thinkdial::config::Scope;
use tokio::{net::TcpStream, sync::watch, task::JoinHandle, time::timeout};
use tokio_tungstenite::tungstenite::{Utf8Bytes, protocol::frame::coding::CloseCode};

use super::{
    Gateway, SHUTDOWN,
    access::Access,
    feed::Subscription,
    handshake::{self, Pass},
    wire::{self, Call, End, Wire},
};
use crate::{
    event::Event,
    methods::{Answer, Caller, Fault, Method, Request, Work},
};

/// Reading longer parameters than this would hold up other connections.
const SHORT_PARAMS: usize = 32 << 10;
const TOO_SLOW: End = End::Close(CloseCode::Policy, "the client is too far behind; connect again");

pub(super) async fn serve(gateway: Arc<Gateway>, socket: TcpStream) {
    let mut wire = Wire::new(socket).await;
    let late = End::Close(CloseCode::Policy, "connect did not come in time");
    let mut connection = match timeout(handshake::TIME_LIMIT, connect(&gateway, &mut wire)).await {
        Ok(Ok(connection)) => connection,
        Ok(Err(end)) => return wire.close(end).await,
        Err(_) => return wire.close(late).await,
    };
    let Err(end) = connection.run(&mut wire).await;
    // The gateway waits for its subscribers before it exits. Any other ending frees the backlog first.
    let _awaited = matches!(end, End::Close(CloseCode::Restart, _)).then_some(connection);
    wire.close(end).await;
}

async fn connect(gateway: &Arc<Gateway>, wire: &mut Wire) -> Result<Connection, End> {
    wire.tell(handshake::CHALLENGE, &handshake::challenge(), None).await?;
    wire.flush().await?;
    let text = wire.receive().await?;
    let (call, mut access) = (Call::read(&text)?, gateway.access.subscribe());
    let verdict = handshake::admit(&call, &access.borrow_and_update());
    match verdict {
        Ok(pass) => {
            let events = gateway.feed.subscribe();
            wire.trust();
            wire.respond(call.id, &Ok(handshake::hello(gateway, &pass))).await?;
            Ok(Connection { gateway: gateway.clone(), pass, access, events, seq: 0, pending: None })
        }
        Err(error) => {
            wire.respond(call.id, &Err(error)).await?;
            Err(End::Close(CloseCode::Policy, "connect was refused"))
        }
    }
}

struct Connection {
    gateway: Arc<Gateway>,
    pass: Pass,
    access: watch::Receiver<Access>,
    events: Subscription,
    /// How many events it has been sent.
    seq: u64,
    /// The request that is being answered on another thread. No other is read until then.
    pending: Option<(Box<RawValue>, JoinHandle<Answer>)>,
}

enum Step {
    Event(Arc<Event>),
    Request(Utf8Bytes),
    Answered(Box<RawValue>, Answer),
}

impl Connection {
    async fn run(&mut self, wire: &mut Wire) -> Result<Infallible, End> {
        loop {
            // Whatever is ready together leaves in one write.
            let step = match self.next_step(wire).now_or_never() {
                Some(step) => step?,
                None => {
                    self.keeping_up(wire.flush()).await?;
                    self.next_step(wire).await?
                }
            };
            // The event that follows a reload wakes every connection for this.
            if self.access.has_changed().unwrap_or_default() && !self.pass.is_good(&self.access.borrow_and_update()) {
                return Err(End::Close(CloseCode::Policy, "the token has been withdrawn or narrowed"));
            }
            match step {
                Step::Event(event) => self.forward(wire, &event).await?,
                Step::Request(text) => self.take(wire, &text).await?,
                Step::Answered(id, answer) => {
                    // An event from before the answer must not arrive after it, and seem the newer.
                    for _ in 0..self.events.backlog() {
                        let event = self.events.next().await.ok_or(TOO_SLOW)?;
                        self.forward(wire, &event).await?;
                    }
                    self.keeping_up(wire.respond(&id, &wire::response(answer))).await?;
                }
            }
        }
    }

    async fn next_step(&mut self, wire: &mut Wire) -> Result<Step, End> {
        let own = async {
            let Some((id, task)) = &mut self.pending else { return wire.receive().await.map(Step::Request) };
            let step = Step::Answered(id.clone(), task.await.map_err(|_| End::Gone)?);
            self.pending = None;
            Ok(step)
        };
        tokio::select! {
            event = self.events.next() => event.map(Step::Event).ok_or(TOO_SLOW),
            step = own => step,
        }
    }

    async fn forward(&mut self, wire: &mut Wire, event: &Event) -> Result<(), End> {
        if event.audience.includes(self.pass.scope()) {
            self.seq += 1;
            self.keeping_up(wire.tell(event.name, &event.payload, Some(self.seq))).await?;
        }
        if event.name == SHUTDOWN { Err(End::Close(CloseCode::Restart, "the gateway is stopping")) } else { Ok(()) }
    }

    async fn take(&mut self, wire: &mut Wire, text: &str) -> Result<(), End> {
        let call = Call::read(text)?;
        let answer = match self.method_for(&call) {
            Err(fault) => Err(fault),
            Ok((method, caller)) if method.work == Work::Quick && call.params.len() <= SHORT_PARAMS => {
                method.answer(&Request { service: &self.gateway.service, caller, params: call.params })
            }
            Ok((method, caller)) => {
                let (service, params) = (self.gateway.service.clone(), call.params.to_owned());
                let task = tokio::task::spawn_blocking(move || {
                    method.answer(&Request { service: &service, caller, params: &params })
                });
                if method.work == Work::Slow {
                    self.pending = Some((call.id.to_owned(), task));
                    return Ok(());
                }
                // Events wait, so that the answer to `chat.send` is ahead of its run's.
                task.await.map_err(|_| End::Gone)?
            }
        };
        self.keeping_up(wire.respond(call.id, &wire::response(answer))).await
    }

    fn method_for(&self, call: &Call<'_>) -> Result<(&'static Method, Caller), Fault> {
        let method = match call.method.as_deref() {
            None => return Err(Fault::Invalid(r#"invalid frame: a request has type "req" and a method"#.into())),
            Some(handshake::CONNECT) => return Err(Fault::Invalid("connect is only the first request".into())),
            Some(name) => Method::named(name)?,
        };
        let scope: Scope = self.pass.scope().ok_or(Fault::MissingScope(method.scope))?;
        Ok((method, Caller::Client(scope)))
    }

    /// Waits for a write, unless too many events pile up meanwhile.
    async fn keeping_up(&mut self, write: impl Future<Output = Result<(), End>>) -> Result<(), End> {
        tokio::select! {
            biased;
            written = write => written,
            () = self.events.overrun() => Err(TOO_SLOW),
        }
    }
}
