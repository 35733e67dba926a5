//! A recording server on loopback, and shorthand for prompts.

use std::{
    convert::Infallible,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    body::{Body, Bytes},
    http::{HeaderMap, Method, Uri},
    response::Response,
    serve::ListenerExt,
};
use outrigger_models::Client;
use protocol::{
    file::Image,
    model::{CallResult, Delta, Message, ModelError, Prompt, Reply, ToolSpec, Turn},
    provider::{Account, Provider},
};
use serde_json::{Value, json};
use tokio::net::TcpListener;

pub const KEY: &str = "sk-test-0123456789";

/// One provider for each wire format.
pub const FORMATS: [Provider; 5] = [
    Provider::Anthropic,
    Provider::OpenAi,
    Provider::Gemini,
    Provider::Ollama,
    Provider::Compatible,
];

#[derive(Clone, Debug)]
pub struct Seen {
    pub method: Method,
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

pub struct Server {
    pub address: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Server {
    /// It stops with the test's runtime.
    pub async fn start(answer: impl Fn(&Seen) -> Response + Send + Sync + 'static) -> Server {
        let (seen, answer) = (Arc::new(Mutex::new(Vec::new())), Arc::new(answer));
        let log = seen.clone();
        let handle = async move |method, uri: Uri, headers, body: Bytes| {
            let body = serde_json::from_slice(&body).unwrap_or_default();
            let request = Seen { method, path: uri.to_string(), headers, body };
            log.lock().unwrap().push(request.clone());
            answer(&request)
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let listener = listener.tap_io(|socket| socket.set_nodelay(true).unwrap());
        tokio::spawn(axum::serve(listener, Router::new().fallback(handle)).into_future());
        Server { address, seen }
    }

    pub async fn refusing(status: u16, body: Value) -> Server {
        Server::start(move |_| respond(status, &body)).await
    }

    pub fn client(&self, provider: Provider) -> Client {
        Client::new(provider, &account(&self.address))
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub fn last(&self) -> Seen {
        self.seen().pop().unwrap()
    }
}

pub fn account(address: &str) -> Account {
    Account { address: address.into(), key: KEY.into(), ..Account::default() }
}

/// A null body is sent as no body.
pub fn respond(status: u16, body: &Value) -> Response {
    let body = if body.is_null() { String::new() } else { body.to_string() };
    let head = Response::builder().status(status).header("content-type", "application/json");
    head.body(body.into()).unwrap()
}

/// Each piece is one HTTP chunk, and the client receives them one by one.
pub fn stream<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> Response {
    let pieces: Vec<_> = pieces.into_iter().map(|p| Ok::<_, Infallible>(p.to_vec())).collect();
    let body = Body::from_stream(futures::stream::iter(pieces));
    Response::builder().header("content-type", "text/event-stream").body(body).unwrap()
}

pub fn server_sent(events: &[Value]) -> String {
    let frame = |event: &Value| match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\r\n\r\n"),
    };
    events.iter().map(frame).collect()
}

/// A Chat Completions stream of these deltas.
pub fn chat_stream(deltas: &[Value], finish_reason: Option<&str>) -> String {
    let chunk = |delta: &Value, reason: Option<&str>| {
        let choice = json!({ "index": 0, "delta": delta, "finish_reason": reason });
        json!({ "id": "c", "object": "chat.completion.chunk", "choices": [choice] })
    };
    let mut events: Vec<Value> = deltas.iter().map(|delta| chunk(delta, None)).collect();
    events.push(chunk(&json!({}), finish_reason));
    let cached = json!({ "cached_tokens": 60 });
    let usage =
        json!({ "prompt_tokens": 100, "completion_tokens": 7, "prompt_tokens_details": cached });
    events.push(json!({ "id": "c", "choices": [], "usage": usage }));
    format!(": ping\n\n{}data: [DONE]\n\n", server_sent(&events))
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn user(text: &str) -> Message {
    Message::User { text: text.into(), images: Vec::new() }
}

pub fn image() -> Image {
    Image { mime: "image/png".into(), base64: "UElDVFVSRQ==".into() }
}

/// A result for each of the turn's calls.
pub fn results(turn: &Turn, images: &[Image]) -> Message {
    let results = turn.calls.iter().map(|call| CallResult {
        call_id: call.id.clone(),
        name: call.name.clone(),
        text: format!("{} worked", call.name),
        images: images.to_vec(),
        is_error: false,
    });
    Message::Results { results: results.collect() }
}

pub fn tools() -> Vec<ToolSpec> {
    let tool = |name: &str, properties| ToolSpec {
        name: name.into(),
        description: "A tool.".into(),
        schema: json!({ "type": "object", "properties": properties }),
    };
    vec![tool("find", json!({ "text": { "type": "string" } })), tool("look", json!({}))]
}

pub fn prompt<'a>(messages: &'a [Message], tools: &'a [ToolSpec]) -> Prompt<'a> {
    Prompt {
        system: "Be brief.",
        messages,
        tools,
        reply_schema: None,
        context_tokens: 8192,
        max_output_tokens: 512,
    }
}

/// A reply, and what was streamed on the way to it.
#[derive(Debug, PartialEq)]
pub struct Heard {
    pub reply: Reply,
    pub text: String,
    pub reasoning: String,
}

pub async fn hear(client: &Client, prompt: Prompt<'_>) -> Result<Heard, ModelError> {
    let (mut text, mut reasoning) = (String::new(), String::new());
    let mut on_delta = |delta: Delta<'_>| match delta {
        Delta::Text(more) => text.push_str(more),
        Delta::Reasoning(more) => reasoning.push_str(more),
    };
    let reply = client.complete("m", prompt, &mut on_delta).await?;
    Ok(Heard { reply, text, reasoning })
}

pub async fn greet(client: &Client) -> Result<Heard, ModelError> {
    hear(client, prompt(&[user("Hello")], &tools())).await
}

/// What the adapter makes of this stream, sent a byte at a time.
pub async fn replay(provider: Provider, body: String) -> Result<Heard, ModelError> {
    greet(&Server::start(move |_| stream(body.as_bytes().chunks(1))).await.client(provider)).await
}
