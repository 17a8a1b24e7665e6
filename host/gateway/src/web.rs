//! Serves the web chat, whose files are compiled into the binary.

use axum::{
    Router,
    http::header,
    response::{IntoResponse, Response},
    routing::get,
};

/// The page may load its own files and talk to its own gateway, and no string can become markup in it.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; \
    trusted-types 'none'";

macro_rules! assets {
    ($($media_type:literal: [$($path:literal),* $(,)?]),* $(,)?) => {
        &[$($((concat!("/", $path), $media_type, include_str!(concat!("../web/", $path))),)*)*]
    };
}

/// Each file's path, media type and text.
static ASSETS: &[(&str, &str, &str)] = assets! {
    "image/svg+xml": ["icon.svg"],
    "text/css; charset=utf-8": [
        "css/base.css", "css/chat.css", "css/controls.css", "css/models.css", "css/shell.css",
    ],
    "text/javascript; charset=utf-8": [
        "js/dom.js", "js/main.js", "js/words.js",
        "js/chat/composer.js", "js/chat/markdown-view.js", "js/chat/renderer.js", "js/chat/transcript.js",
        "js/chat/turn-view.js", "js/chat/welcome.js", "js/chat/why.js",
        "js/controls/dial.js", "js/controls/discover.js", "js/controls/model-picker.js", "js/controls/segments.js",
        "js/controls/switches.js",
        "js/models/details.js", "js/models/grid.js", "js/models/row.js",
        "js/shell/connection.js", "js/shell/navigation.js", "js/shell/session-list.js", "js/shell/view-menu.js",
        "js/state/address.js", "js/state/catalog.js", "js/state/gateway.js", "js/state/history.js",
        "js/state/session.js", "js/state/sessions.js", "js/state/storage.js", "js/state/turn.js",
    ],
};

/// The files that the page loads. They hold no secret, so they need no token.
pub(crate) fn routes() -> Router {
    ASSETS.iter().fold(Router::new(), |router, &(path, media_type, text)| {
        router.route(path, get(move || async move { respond(media_type, text) }))
    })
}

/// The page itself.
pub(crate) fn index() -> Response {
    respond("text/html; charset=utf-8", include_str!("../web/index.html"))
}

fn respond(media_type: &'static str, text: &'static str) -> Response {
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        // A cached module must never meet a newer gateway.
        (header::CACHE_CONTROL, "no-cache"),
    ];
    (headers, text).into_response()
}
