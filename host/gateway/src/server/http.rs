//! From a TCP connection to a file of the web chat, or to a WebSocket.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    http::{StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::get,
};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use super::{Gateway, connection, handshake, origin};
use crate::web;

/// The most bytes of a request's headers. Other programs on `localhost` share its cookies, which can be many.
const HEADER_BYTES: usize = 64 << 10;

pub(super) async fn accept(listener: &TcpListener, gateway: &Arc<Gateway>) {
    let root = Router::new().route("/", get(root)).with_state(gateway.clone());
    let router = root.merge(web::routes()).layer(middleware::from_fn_with_state(gateway.clone(), check_origin));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(handshake::TIME_LIMIT).max_buf_size(HEADER_BYTES);
    loop {
        match listener.accept().await {
            Ok((socket, _)) => {
                // It fails only on a socket that is closed already.
                socket.set_nodelay(true).ok();
                let service = TowerToHyperService::new(router.clone());
                tokio::spawn(http.serve_connection(TokioIo::new(socket), service).with_upgrades());
            }
            Err(error) => {
                log::warn!("cannot accept a connection: {error}");
                // Most likely there are no file descriptors left, until some connection ends.
                tokio::time::sleep(Duration::from_millis(250)).await;
            }
        }
    }
}

async fn check_origin(State(gateway): State<Arc<Gateway>>, request: Request, next: Next) -> Response {
    let (config, is_loopback) = (gateway.service.host.config(), gateway.address.ip().is_loopback());
    match origin::check(request.headers(), &config.gateway().allowed_origins, is_loopback) {
        Ok(()) => next.run(request).await,
        Err(problem) => (StatusCode::FORBIDDEN, problem).into_response(),
    }
}

async fn root(State(gateway): State<Arc<Gateway>>, request: Request) -> Response {
    let upgrade = request.headers().get(header::UPGRADE);
    if !upgrade.is_some_and(|protocol| protocol.as_bytes().eq_ignore_ascii_case(b"websocket")) {
        return web::index();
    }
    let response = match create_response_with_body(&request, Body::empty) {
        Ok(response) => response,
        Err(error) => return (StatusCode::BAD_REQUEST, error.to_string()).into_response(),
    };
    let upgrading = hyper::upgrade::on(request);
    tokio::spawn(async move {
        // A client may send nothing before it has the response, so hyper's buffer holds nothing that counts.
        if let Ok(Ok(parts)) = upgrading.await.map(|upgraded| upgraded.downcast::<TokioIo<TcpStream>>()) {
            let socket = parts.io.into_inner();
            drop(parts.read_buf);
            connection::serve(gateway, socket).await;
        }
    });
    response
}
