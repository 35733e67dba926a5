//! An Ollama with one text-only model and a window of 8k.

use axum::{Json, http::StatusCode, response::IntoResponse};
use outrigger_tests::Site;
use serde_json::{Value, json};

pub const MODEL: &str = "ollama/example:latest";
const WINDOW: usize = 8192;
/// Fewer than real tokenizers manage on English prose and JSON.
const BYTES_PER_TOKEN: f64 = 3.5;

/// `reply` writes the message of each turn. A prompt that overflows its window is refused.
pub fn serve(billions: u64, reply: impl Fn(&Value) -> Value + Send + Sync + 'static) -> Site {
    let server = Site::start();
    server.route("/api/tags", |_| Json(json!({ "models": [{ "name": "example:latest" }] })));
    server.route("/api/show", move |_| {
        let info = json!({
            "general.architecture": "llama",
            "general.parameter_count": billions * 1_000_000_000,
            "llama.context_length": WINDOW,
        });
        Json(json!({ "capabilities": ["completion", "tools"], "model_info": info }))
    });
    server.route("/api/chat", move |request| {
        let (body, tokens) = (request.json(), request.body.len() as f64 / BYTES_PER_TOKEN);
        if tokens > body["options"]["num_ctx"].as_f64().unwrap_or(4096.0).min(WINDOW as f64) {
            let error = json!({ "error": "the input length exceeds the context length" });
            return (StatusCode::BAD_REQUEST, Json(error)).into_response();
        }
        let scope = r#"{"change":true,"submit":false,"sites":[]}"#;
        finished(if body["tools"].is_null() { say(scope) } else { reply(&body) }).into_response()
    });
    server
}

pub fn finished(message: Value) -> String {
    format!("{}\n", json!({ "message": message, "done": true, "done_reason": "stop" }))
}

pub fn say(text: &str) -> Value {
    json!({ "role": "assistant", "content": text })
}

/// The requests for turns, without the gate's side calls.
pub fn turns(server: &Site) -> Vec<Value> {
    let bodies = server.requests_to("/api/chat").into_iter().map(|request| request.json());
    bodies.filter(|body| body["tools"].is_array()).collect()
}
