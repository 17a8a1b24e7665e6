//! The protocol's frames on one WebSocket.

use std::{borrow::Cow, time::Duration};

use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use thinkdial::limits;
use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt, Join, Take},
    net::{
        TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    time::timeout,
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Error, Message, Utf8Bytes,
        protocol::{
            CloseFrame, Role, WebSocketConfig,
            frame::{
                Frame,
                coding::{CloseCode, Data, OpCode},
            },
        },
    },
};

use crate::methods::{Answer, Fault};

/// The most bytes that a client may send until it has connected.
const STRANGER_BYTES: u64 = 64 << 10;
/// Longer messages go out in pieces, so that no connection needs a copy of one.
const FRAGMENT: usize = 16 << 10;
const BUFFER: usize = 4 << 10;
/// How long a client may take nothing of what is being sent to it.
const STALL: Duration = Duration::from_secs(30);
/// How long a client gets to read why it is closed.
const LINGER: Duration = Duration::from_secs(2);

/// Why a connection ends.
pub(super) enum End {
    /// The client has gone, or is not listening.
    Gone,
    Close(CloseCode, &'static str),
}

/// A request, with its parameters still as text.
pub(super) struct Call<'a> {
    pub(super) id: &'a RawValue,
    /// `None` if the frame has an id to answer to, and is no request.
    pub(super) method: Option<Cow<'a, str>>,
    pub(super) params: &'a str,
}

impl Call<'_> {
    pub(super) fn read(text: &str) -> Result<Call<'_>, End> {
        #[derive(Deserialize)]
        struct Fields<'a> {
            #[serde(borrow)]
            r#type: Option<&'a RawValue>,
            #[serde(borrow)]
            id: &'a RawValue,
            #[serde(borrow)]
            method: Option<&'a RawValue>,
            #[serde(borrow)]
            params: Option<&'a RawValue>,
        }
        let word = |field: Option<&RawValue>| serde_json::from_str::<Cow<'_, str>>(field?.get()).ok();
        let fields = text.trim_start().starts_with('{').then(|| serde_json::from_str::<Fields<'_>>(text).ok());
        let malformed = End::Close(CloseCode::Policy, "a frame must be a JSON object with type, id and method");
        let Fields { r#type, id, method, params } = fields.flatten().ok_or(malformed)?;
        let method = word(method).filter(|_| word(r#type).as_deref() == Some("req"));
        Ok(Call { id, method, params: params.map_or("{}", RawValue::get) })
    }
}

/// A response's payload as JSON text, or its error.
pub(super) type Response = Result<String, Value>;

pub(super) fn response(answer: Answer) -> Response {
    answer.map_err(|fault| {
        let message = fault.to_string();
        match fault {
            Fault::UnknownMethod(_) | Fault::Invalid(_) => json!({ "code": "INVALID_REQUEST", "message": message }),
            Fault::Unavailable(_) => json!({ "code": "UNAVAILABLE", "message": message, "retryable": true }),
            Fault::MissingScope(scope) => {
                let details = json!({ "code": "MISSING_SCOPE", "missingScope": scope, "requiredScopes": [scope] });
                json!({ "code": "FORBIDDEN", "message": message, "details": details })
            }
        }
    })
}

/// What is sent is buffered until [`flush`](Self::flush).
pub(super) struct Wire(WebSocketStream<Join<Take<OwnedReadHalf>, OwnedWriteHalf>>);

impl Wire {
    pub(super) async fn new(socket: TcpStream) -> Wire {
        let config = WebSocketConfig::default().read_buffer_size(BUFFER).write_buffer_size(2 * BUFFER);
        let config = config.max_frame_size(Some(limits::FRAME.bytes)).max_message_size(Some(limits::FRAME.bytes));
        let (reader, writer) = socket.into_split();
        let socket = io::join(reader.take(STRANGER_BYTES), writer);
        Wire(WebSocketStream::from_raw_socket(socket, Role::Server, Some(config)).await)
    }

    /// Lifts the limit on how much the client may send.
    pub(super) fn trust(&mut self) {
        self.0.get_mut().reader_mut().set_limit(u64::MAX);
    }

    /// The next text frame. Dropping the future loses nothing.
    pub(super) async fn receive(&mut self) -> Result<Utf8Bytes, End> {
        loop {
            return Err(match self.0.next().await {
                Some(Ok(Message::Text(text))) => return Ok(text),
                Some(Ok(Message::Binary(_))) => End::Close(CloseCode::Unsupported, "send JSON in text frames"),
                // The reply to a ping or a close is written before more is read, so that pings cannot fill a buffer.
                Some(Ok(_)) => {
                    self.flush().await?;
                    continue;
                }
                Some(Err(Error::Capacity(_))) => End::Close(CloseCode::Size, "a gateway frame is limited to 25 MiB"),
                Some(Err(Error::Utf8(_))) => End::Close(CloseCode::Invalid, "send UTF-8"),
                _ if self.0.get_ref().reader().limit() == 0 => {
                    End::Close(CloseCode::Size, "until connect is answered, a client is limited to 64 KiB")
                }
                Some(Err(Error::Protocol(_))) => {
                    End::Close(CloseCode::Protocol, "the frame breaks the WebSocket protocol")
                }
                Some(Err(_)) | None => End::Gone,
            });
        }
    }

    pub(super) async fn respond(&mut self, id: &RawValue, response: &Response) -> Result<(), End> {
        let start = r#"{"type":"res","id":"#;
        match response {
            Ok(payload) => self.send(&[start, id.get(), r#","ok":true,"payload":"#, payload, "}"]).await,
            Err(error) => self.send(&[start, id.get(), r#","ok":false,"error":"#, &error.to_string(), "}"]).await,
        }
    }

    pub(super) async fn tell(&mut self, event: &str, payload: &str, seq: Option<u64>) -> Result<(), End> {
        let end = seq.map_or("}".into(), |seq| format!(r#","seq":{seq}}}"#));
        self.send(&[r#"{"type":"event","event":""#, event, r#"","payload":"#, payload, &end]).await
    }

    async fn send(&mut self, parts: &[&str]) -> Result<(), End> {
        if parts.iter().map(|part| part.len()).sum::<usize>() <= FRAGMENT {
            return unless_stalled(self.0.feed(Message::text(parts.concat()))).await;
        }
        let pieces: Vec<_> = parts.iter().flat_map(|part| part.as_bytes().chunks(FRAGMENT)).collect();
        for (index, piece) in pieces.iter().enumerate() {
            let kind = if index == 0 { Data::Text } else { Data::Continue };
            let frame = Frame::message(piece.to_vec(), OpCode::Data(kind), index + 1 == pieces.len());
            unless_stalled(self.0.feed(Message::Frame(frame))).await?;
        }
        Ok(())
    }

    pub(super) async fn flush(&mut self) -> Result<(), End> {
        unless_stalled(self.0.flush()).await
    }

    pub(super) async fn close(mut self, end: End) {
        let End::Close(code, reason) = end else { return };
        let closing = async {
            self.0.flush().await.ok();
            // Written past the WebSocket, which takes the end of a stranger's allowance for the end of the socket.
            let ((reader, mut writer), mut frame) = (self.0.into_inner().into_inner(), Vec::new());
            Frame::close(Some(CloseFrame { code, reason: reason.into() }))
                .format(&mut frame)
                .map_err(io::Error::other)?;
            writer.write_all(&frame).await?;
            // Closing a socket with unread input resets it, and the client might never see the reason.
            writer.shutdown().await?;
            io::copy(&mut reader.into_inner(), &mut io::sink()).await
        };
        timeout(LINGER, closing).await.ok();
    }
}

async fn unless_stalled(write: impl Future<Output = Result<(), Error>>) -> Result<(), End> {
    timeout(STALL, write).await.ok().and_then(Result::ok).ok_or(End::Gone)
}
