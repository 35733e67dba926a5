//! What the scripted model answers, and its form on the wire.

use std::{convert::Infallible, sync::Arc};

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response, Sse, sse::Event},
};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::Notify;

/// Text and arguments arrive in pieces of this many characters, so that clients must join them.
const PIECE: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Reply {
    text: String,
    calls: Vec<(String, String)>,
    status: Option<StatusCode>,
    retry_after: Option<u32>,
    hold: Option<Arc<Notify>>,
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Reply { text: text.into(), ..Reply::default() }
    }

    pub fn call(tool: &str, arguments: Value) -> Self {
        Reply::default().and_call(tool, arguments)
    }

    /// An HTTP error, with the body that OpenAI gives one.
    pub fn error(status: u16, message: &str) -> Self {
        Reply { status: Some(StatusCode::from_u16(status).unwrap()), ..Reply::text(message) }
    }

    /// A 429 that says when to try again.
    pub fn rate_limit(seconds: u32) -> Self {
        Reply { retry_after: Some(seconds), ..Reply::error(429, "Too many requests") }
    }

    /// A stream that opens and then says nothing.
    pub fn hang() -> Self {
        Reply::default().then_hang()
    }

    pub fn and_call(self, tool: &str, arguments: Value) -> Self {
        self.and_raw_call(tool, &arguments.to_string())
    }

    /// Adds a call whose arguments need not be JSON.
    pub fn and_raw_call(mut self, tool: &str, arguments: &str) -> Self {
        self.calls.push((tool.to_owned(), arguments.to_owned()));
        self
    }

    /// Streams what the reply has, and never finishes.
    pub fn then_hang(self) -> Self {
        self.held_until(Arc::default())
    }

    /// Streams what the reply has, and finishes after `release.notify_one()`.
    pub fn held_until(self, release: Arc<Notify>) -> Self {
        Reply { hold: Some(release), ..self }
    }

    /// All that the model says in it.
    pub(super) fn words(&self) -> String {
        self.calls.iter().fold(self.text.clone(), |all, (_, arguments)| all + "\n" + arguments)
    }

    /// `number` makes its ids unique. `on_abort` runs if the client leaves before the end.
    pub(super) fn respond(
        self,
        number: usize,
        prompt_tokens: usize,
        on_abort: impl FnMut() + Send + 'static,
    ) -> Response {
        if let Some(status) = self.status {
            let wait = self.retry_after.map(|seconds| [("retry-after", seconds.to_string())]);
            return (status, wait, Json(json!({"error": {"message": self.text}}))).into_response();
        }
        let chunk = |choices: Value| {
            let id = format!("chatcmpl-{number}");
            json!({"id": id, "object": "chat.completion.chunk", "model": super::ID, "choices": choices})
        };
        let choice = |delta: Value, finish: Option<&str>| {
            chunk(json!([{"index": 0, "delta": delta, "finish_reason": finish}])).to_string()
        };
        let body: Vec<_> = self.deltas(number).into_iter().map(|d| choice(d, None)).collect();
        let finish = if self.calls.is_empty() { "stop" } else { "tool_calls" };
        let mut usage = chunk(json!([]));
        usage["usage"] = json!({
            "prompt_tokens": prompt_tokens,
            "completion_tokens": 10,
            "total_tokens": prompt_tokens + 10,
        });
        let ending = [choice(json!({}), Some(finish)), usage.to_string(), "[DONE]".into()];

        let mut watch = AbortWatch(Some(Box::new(on_abort)));
        let ending = stream::once(async move {
            if let Some(release) = self.hold {
                release.notified().await;
            }
            watch.disarm();
            stream::iter(ending)
        });
        let events = stream::iter(body).chain(ending.flatten());
        Sse::new(events.map(|data| Ok::<_, Infallible>(Event::default().data(data))))
            .into_response()
    }

    fn deltas(&self, number: usize) -> Vec<Value> {
        let mut deltas = vec![json!({"role": "assistant", "content": ""})];
        deltas.extend(pieces(&self.text).iter().map(|text| json!({"content": text})));
        for (index, (name, arguments)) in self.calls.iter().enumerate() {
            deltas.push(json!({"tool_calls": [{
                "index": index,
                "id": format!("call_{number}_{index}"),
                "type": "function",
                "function": {"name": name, "arguments": ""},
            }]}));
            for piece in pieces(arguments) {
                let call = json!({"index": index, "function": {"arguments": piece}});
                deltas.push(json!({"tool_calls": [call]}));
            }
        }
        deltas
    }
}

fn pieces(text: &str) -> Vec<String> {
    text.chars().collect::<Vec<_>>().chunks(PIECE).map(String::from_iter).collect()
}

/// The server drops a response's stream when its client goes away.
struct AbortWatch(Option<Box<dyn FnMut() + Send>>);

impl AbortWatch {
    fn disarm(&mut self) {
        self.0 = None;
    }
}

impl Drop for AbortWatch {
    fn drop(&mut self) {
        if let Some(report) = &mut self.0 {
            report();
        }
    }
}
