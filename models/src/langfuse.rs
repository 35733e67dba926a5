//! Sends traces to Langfuse. Errors are worded for the user.

use std::rc::Rc;

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderValue, Method, header::AUTHORIZATION};
use protocol::routing::Langfuse;
use serde_json::Value;
use url::Url;

use crate::transport::{self, LOOKUP_SILENCE, Transport};

/// Proves that the address and the keys work, without leaving a trace.
pub async fn check(transport: &Rc<dyn Transport>, account: &Langfuse) -> Result<(), String> {
    let projects = call(transport, account, "projects", None).await?;
    let problem = "That address did not answer as Langfuse would. Check it.";
    if projects["data"].is_array() { Ok(()) } else { Err(problem.into()) }
}

/// Sends an OTLP request once: a repeat could duplicate its spans.
pub async fn export(
    transport: &Rc<dyn Transport>,
    account: &Langfuse,
    traces: &Value,
) -> Result<(), String> {
    call(transport, account, "otel/v1/traces", Some(traces)).await.map(drop)
}

async fn call(
    transport: &Rc<dyn Transport>,
    account: &Langfuse,
    path: &str,
    body: Option<&Value>,
) -> Result<Value, String> {
    // The address is often pasted from a page of the project, or from the OTLP instructions.
    let mut root = account.address.trim().trim_end_matches('/');
    for place in ["/project/", "/api/public"] {
        root = root.split(place).next().unwrap_or(root);
    }
    let method = if body.is_some() { Method::POST } else { Method::GET };
    let mut request = Url::parse(&format!("{root}/api/public/{path}"))
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .and_then(|url| transport::request(method, &url, body))
        .ok_or("Langfuse needs an address that starts with https:// or http://.")?;
    let keys = format!("{}:{}", account.public_key.trim(), account.secret_key.trim());
    let credentials = format!("Basic {}", BASE64_STANDARD.encode(keys));
    let headers = request.headers_mut();
    headers.insert(AUTHORIZATION, credentials.parse().expect("Base64 suits a header"));
    headers.insert("x-langfuse-ingestion-version", HeaderValue::from_static("4"));

    let response = transport::send(transport, request, LOOKUP_SILENCE).await;
    let response = response.or(Err("Langfuse did not answer. Check its address."))?;
    match response.status().as_u16() {
        200..300 => {
            Ok(serde_json::from_slice(&transport::read(response).await).unwrap_or_default())
        }
        401 | 403 => Err("Langfuse refused the keys. Check them, and the project's region.".into()),
        status => Err(format!("Langfuse answered with HTTP {status}. Check its address.")),
    }
}
