//! Servers that refuse what the real ones refuse. Each gives the same reply: signed reasoning,
//! some text and two calls.

mod anthropic;
mod chat;
mod gemini;
mod ollama;
mod responses;

use axum::response::Response;
use protocol::provider::Provider;
use serde_json::{Value, json};

use crate::support::{KEY, Seen, Server, items, respond, stream};

pub const REASONING: &str = "Hmm ✓";
pub const TEXT: &str = "Voilà 🙂";
const ARGUMENTS: [&str; 2] = [r#"{"text":"#, r#""é\"x"}"#];

pub fn arguments() -> Value {
    ARGUMENTS.concat().parse().unwrap()
}

type Verdict = Result<(), &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise) }
}

pub async fn server(provider: Provider) -> Server {
    Server::start(move |request| answer(provider, request)).await
}

pub fn answer(provider: Provider, request: &Seen) -> Response {
    let (header, expected) = match provider {
        Provider::Gemini => ("x-goog-api-key", KEY.to_owned()),
        Provider::Azure => ("api-key", KEY.to_owned()),
        _ => ("authorization", format!("Bearer {KEY}")),
    };
    if request.headers.get(header).is_none_or(|key| *key != expected) {
        return respond(401, &json!({ "error": { "message": "Incorrect key." } }));
    }
    let (route, check): (_, fn(&Seen) -> Verdict) = match provider {
        Provider::Anthropic => ("/v1/messages", anthropic::check),
        Provider::OpenAi => ("/v1/responses", responses::check),
        Provider::Gemini => ("/v1beta/models/m:streamGenerateContent?alt=sse", gemini::check),
        Provider::Ollama => ("/api/chat", ollama::check),
        _ => ("/chat/completions", chat::check),
    };
    match check(request) {
        _ if !request.path.ends_with(route) => respond(404, &Value::Null),
        Ok(()) => stream([reply(provider, &request.body).as_bytes()]),
        Err(message) => respond(
            400,
            &json!({ "error": { "type": "invalid_request_error", "message": message } }),
        ),
    }
}

pub fn reply(provider: Provider, body: &Value) -> String {
    match provider {
        Provider::Anthropic => anthropic::reply(body),
        Provider::OpenAi => responses::reply(body),
        Provider::Gemini => gemini::reply(),
        Provider::Ollama => ollama::reply(),
        _ => chat::reply(),
    }
}

/// Whether a rule holds for a schema and for every schema within it.
fn throughout(schema: &Value, rule: fn(&Value) -> bool) -> bool {
    let properties = schema["properties"].as_object().into_iter().flat_map(|named| named.values());
    let mut within = properties.chain(items(&schema["anyOf"])).chain(schema.get("items"));
    rule(schema) && within.all(|schema| throughout(schema, rule))
}

fn lacks(schema: &Value, keywords: &[&str]) -> bool {
    keywords.iter().all(|keyword| schema.get(keyword).is_none())
}

fn check_tool_schema(schema: &Value) -> Verdict {
    let plain_root = schema["type"] == "object" && lacks(schema, &["anyOf", "oneOf", "allOf"]);
    require(plain_root && schema["properties"].is_object(), "The root must be a plain object.")?;
    let has_items = |node: &Value| node["type"] != "array" || node.get("items").is_some();
    require(throughout(schema, has_items), "An array is missing items.")
}

fn is_closed(node: &Value) -> bool {
    lacks(node, &["oneOf", "maxLength"])
        && (node["type"] != "object" || node["additionalProperties"] == false)
}

fn check_openai_format(format: &Value) -> Verdict {
    let is_strict = |node: &Value| {
        let properties = node["properties"].as_object().map_or(0, |named| named.len());
        is_closed(node) && items(&node["required"]).len() == properties
    };
    let valid = format["strict"] != true || throughout(&format["schema"], is_strict);
    require(valid, "Invalid schema for response_format.")
}

fn is_identifier(name: &Value) -> bool {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    name.as_str().is_some_and(|name| (1..=64).contains(&name.len()) && name.chars().all(plain))
}
