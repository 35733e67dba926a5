//! Turns a response's body into JSON events, however it is framed and wherever it is split.

use std::{collections::VecDeque, num::NonZeroUsize};

use futures::StreamExt;
use http::header::CONTENT_TYPE;
use protocol::provider::Provider;
use serde_json::{Value, json};
use sse_core::{SseDecoder, SseEvent};

use crate::{
    failure::Failure,
    transport::{Body, Break, Response},
};

const LARGEST_EVENT: NonZeroUsize = NonZeroUsize::new(16 << 20).expect("it is not zero");

/// The `type` of the event that stands for Chat Completions' closing line, which is not JSON.
pub(crate) const DONE: &str = "[DONE]";

enum Framing {
    ServerSent(Box<SseDecoder>),
    Lines,
    /// The server ignored the request to stream.
    Whole,
}

pub(crate) struct Events {
    /// `None` once the body has ended or broken. The adapter knows whether that was too early.
    body: Option<Body>,
    framing: Framing,
    partial: Vec<u8>,
    ready: VecDeque<Vec<u8>>,
}

impl Events {
    pub fn of(response: Response, provider: Provider) -> Result<Self, Failure> {
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        let framing = match kind.unwrap_or_default() {
            kind if kind.starts_with("text/html") => return Err(Failure::NotAnApi),
            _ if provider.has_library() => Framing::Lines,
            kind if kind.starts_with("application/json") => Framing::Whole,
            _ => Framing::ServerSent(Box::new(SseDecoder::with_limit(LARGEST_EVENT))),
        };
        let body = response.into_body();
        Ok(Events { body: Some(body), framing, partial: Vec::new(), ready: VecDeque::new() })
    }

    /// Fails on an event that reports an error, which every provider may send under status 200.
    pub async fn next(&mut self) -> Result<Option<Value>, Failure> {
        loop {
            if let Some(data) = self.ready.pop_front() {
                match data.trim_ascii() {
                    b"" => continue,
                    data => return parse(data).map(Some),
                }
            }
            let Some(body) = &mut self.body else { return Ok(None) };
            match body.next().await {
                Some(Ok(chunk)) => self.take(&chunk)?,
                Some(Err(Break::Silent(silence))) => return Err(Failure::Stalled(silence)),
                Some(Err(Break::Lost)) | None => {
                    self.body = None;
                    // Some servers leave the last event unterminated.
                    self.take(b"\n\n")?;
                    self.ready.push_back(std::mem::take(&mut self.partial));
                }
            }
        }
    }

    fn take(&mut self, mut chunk: &[u8]) -> Result<(), Failure> {
        match &mut self.framing {
            Framing::ServerSent(decoder) => {
                while let Some(event) = decoder.next(&mut chunk) {
                    if let SseEvent::Message(message) = event.map_err(|_| Failure::NotAnApi)? {
                        self.ready.push_back(message.data.into_bytes());
                    }
                }
            }
            Framing::Lines => {
                for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
                    self.partial.extend(piece);
                    if piece.ends_with(b"\n") {
                        self.ready.push_back(std::mem::take(&mut self.partial));
                    }
                }
            }
            Framing::Whole => self.partial.extend(chunk),
        }
        if self.partial.len() > LARGEST_EVENT.get() { Err(Failure::NotAnApi) } else { Ok(()) }
    }
}

fn parse(data: &[u8]) -> Result<Value, Failure> {
    if data == DONE.as_bytes() {
        return Ok(json!({ "type": DONE }));
    }
    let event: Value = serde_json::from_slice(data).map_err(|_| Failure::Broken)?;
    if !event["error"].is_null() || event["type"] == "error" {
        return Err(Failure::of_event(&event));
    }
    Ok(event)
}
