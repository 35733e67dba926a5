//! A stand-in for the extension's end of a tunnel.

use futures::{SinkExt, StreamExt};
use protocol::{
    bridge::{FromClient, ToClient},
    output::Output,
    relay::{BEARER, FromBrowser, SUBPROTOCOL, ToBrowser},
};
use tokio::net::TcpStream;
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{self, Message, client::IntoClientRequest, protocol::WebSocketConfig},
};

use super::Relay;

pub type Socket = WebSocketStream<TcpStream>;

impl Relay {
    pub async fn dial(&self, token: &str, origin: &str) -> tungstenite::Result<Socket> {
        let mut request = format!("ws://{}/tunnel", self.address).into_client_request()?;
        let offered = format!("{SUBPROTOCOL}, {BEARER}{token}");
        request.headers_mut().insert("sec-websocket-protocol", offered.parse()?);
        request.headers_mut().insert("origin", origin.parse()?);
        let stream = TcpStream::connect(&self.address).await?;
        stream.set_nodelay(true)?;
        let config = WebSocketConfig::default().read_buffer_size(4 << 10);
        Ok(client_async_with_config(request, stream, Some(config)).await?.0)
    }

    /// Signs in a browser called `name` with no pop-up, and returns its tunnel once it is welcome.
    pub async fn simulate(&self, account: &relay::Account, name: &str) -> Socket {
        let token = self.store.sign_in(account, name, name).unwrap().token;
        let origin = format!("chrome-extension://{}", launcher::EXTENSION_ID);
        let mut socket = self.dial(&token, &origin).await.unwrap();
        assert!(socket.next().await.unwrap().unwrap().to_text().unwrap().contains("welcome"));
        socket
    }
}

/// Answers every call at once with `text`, until the tunnel ends.
pub async fn answer_calls(mut socket: Socket, text: String) {
    let mut beats =
        tokio::time::interval(std::time::Duration::from_millis(protocol::relay::HEARTBEAT_MS));
    loop {
        let reply = tokio::select! {
            _ = beats.tick() => FromBrowser::Ping,
            message = socket.next() => {
                let Some(Ok(Message::Text(json))) = message else { return };
                let Ok(ToBrowser::Client { connection, message }) = serde_json::from_str(&json) else {
                    continue;
                };
                let Some(message) = answer(message, &text) else { continue };
                FromBrowser::Client { connection, message }
            }
        };
        socket.send(Message::text(serde_json::to_string(&reply).unwrap())).await.ok();
    }
}

fn answer(message: FromClient, text: &str) -> Option<ToClient> {
    match message {
        FromClient::Ping => Some(ToClient::Pong { version: String::new() }),
        FromClient::Hello(_) => Some(ToClient::Welcome { profile: String::new() }),
        FromClient::Request { id, .. } => Some(ToClient::Reply { id, output: Output::done(text) }),
        FromClient::Cancel { .. } | FromClient::Answer { .. } => None,
    }
}
