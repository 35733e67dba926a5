//! The WebSocket that a browser dials.

use axum::{
    extract::{
        State, WebSocketUpgrade,
        ws::{CloseFrame, Message, WebSocket, close_code},
    },
    http::{HeaderMap, header::SEC_WEBSOCKET_PROTOCOL},
    response::Response,
};
use futures::{Sink, SinkExt, Stream, StreamExt};
use protocol::relay::{BEARER, FromBrowser, MAX_MESSAGE_BYTES, REVOKED, SUBPROTOCOL, ToBrowser};
use tokio::{sync::mpsc, time::timeout};

use crate::{
    Error, Relay, Result, Shared, Upstream,
    guard::header,
    hub::Tunnel,
    limits,
    store::{Kind, Token},
};

/// The usual 128 KB would be most of what an idle tunnel costs.
const READ_BUFFER_BYTES: usize = 8 << 10;

pub async fn open(
    State(relay): State<Shared>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Result<Response> {
    let mut offered = header(&headers, SEC_WEBSOCKET_PROTOCOL).split(',');
    let token = offered.find_map(|entry| entry.trim().strip_prefix(BEARER)).unwrap_or_default();
    let upgrade = upgrade
        .protocols([SUBPROTOCOL])
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES)
        .max_message_size(MAX_MESSAGE_BYTES);
    match relay.store.verify(Kind::Browser, token) {
        Ok(browser) => Ok(upgrade.on_upgrade(move |socket| carry(relay, browser, socket))),
        // A browser hides the status of a failed handshake, but shows a close code.
        Err(Error::BadToken) => Ok(upgrade.on_upgrade(|socket| close(socket, REVOKED))),
        Err(error) => Err(error),
    }
}

async fn close(mut socket: impl Sink<Message> + Unpin, code: u16) {
    let farewell = Message::Close(Some(CloseFrame { code, reason: "".into() }));
    timeout(limits::FAREWELL, socket.send(farewell)).await.ok();
}

async fn carry(relay: Shared, browser: Token, socket: WebSocket) {
    let (tunnel, unsent) = relay.hub.join(&browser);
    let welcome = ToBrowser::Welcome { model: relay.config.model.as_ref().map(Upstream::shared) };
    let (mut sink, stream) = socket.split();
    let code = tokio::select! {
        code = read(&relay, &browser, &tunnel, stream) => code,
        _ = write(&mut sink, welcome, unsent) => close_code::ERROR,
        () = tunnel.ended.cancelled() => close_code::AWAY,
    };
    relay.hub.leave(&browser, &tunnel);
    close(sink, code).await;
}

async fn write<S: Sink<Message> + Unpin>(
    sink: &mut S,
    first: ToBrowser,
    mut unsent: mpsc::Receiver<ToBrowser>,
) -> Result<(), S::Error> {
    let mut next = Some(first);
    while let Some(message) = next {
        let json = serde_json::to_string(&message).expect("messages are plain data");
        sink.send(Message::text(json)).await?;
        next = unsent.recv().await;
    }
    Ok(())
}

/// Returns the code with which to close.
async fn read(
    relay: &Relay,
    browser: &Token,
    tunnel: &Tunnel,
    mut stream: impl Stream<Item = Result<Message, axum::Error>> + Unpin,
) -> u16 {
    loop {
        let text = match timeout(limits::SILENCE, stream.next()).await {
            Ok(Some(Ok(Message::Text(text)))) => text,
            Ok(Some(Ok(Message::Ping(_) | Message::Pong(_)))) => continue,
            Ok(Some(Ok(Message::Binary(_)) | Err(_))) => return close_code::POLICY,
            _ => return close_code::AWAY,
        };
        match serde_json::from_str(&text) {
            Ok(FromBrowser::Ping) => tunnel.send(ToBrowser::Pong),
            Ok(FromBrowser::Client { connection, message }) => tunnel.deliver(connection, message),
            Ok(FromBrowser::Close { connection }) => tunnel.close(connection),
            // It keeps its last name if the new one is unfit.
            Ok(FromBrowser::Name { name }) => drop(relay.store.rename(browser.id, &name)),
            Err(_) => return close_code::INVALID,
        }
    }
}
