//! An MCP client over Streamable HTTP, for both current revisions. rmcp's own needs tokio.

use std::{
    cell::{Cell, RefCell},
    num::NonZeroUsize,
    time::Duration,
};

use agent::outside;
use futures::StreamExt;
use http::{HeaderName, Method, header::CONTENT_TYPE};
use models::transport::{self, Body, Response};
use protocol::{
    output::{Output, Status},
    outside::Tool,
    text::clip,
};
use serde_json::{Value, json};
use sse_core::{SseDecoder, SseEvent};
use url::Url;

use crate::{platform::within, providers::network};

const CURRENT: &str = "2026-07-28";
const EARLIER: &str = "2025-11-25";
const SESSION: &str = "mcp-session-id";
const LARGEST_REPLY: NonZeroUsize = NonZeroUsize::new(8 << 20).expect("it is not zero");
/// A call has the supervisor's deadline, which is shorter.
const SILENCE: Duration = Duration::from_secs(120);
const LIST_MS: u64 = 20_000;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("The server does not answer, or its connection broke.")]
    Lost,
    #[error("The server's reply is larger than {} MB.", LARGEST_REPLY.get() >> 20)]
    TooLarge,
    #[error("The server refuses access (HTTP {0}). Check its token.")]
    Denied(u16),
    #[error("The address is not that of a Streamable HTTP MCP server (HTTP {0}).")]
    Http(u16),
    #[error("The server says: {0}")]
    Rpc(String),
}

#[derive(Clone)]
struct Terms {
    version: String,
    session: Option<String>,
}

pub struct Client {
    address: Url,
    token: String,
    terms: RefCell<Option<Terms>>,
    requests: Cell<u64>,
}

fn about_us() -> Value {
    json!({ "name": "outrigger", "version": env!("CARGO_PKG_VERSION") })
}

impl Client {
    pub fn new(address: Url, token: String) -> Self {
        Self { address, token, terms: RefCell::default(), requests: Cell::default() }
    }

    /// All that is shown of the address, whose path may hold a key.
    pub fn origin(&self) -> String {
        self.address.origin().ascii_serialization()
    }

    pub async fn list(&self) -> Result<Vec<Value>, Failure> {
        let listing = async {
            let (mut tools, mut params) = (Vec::new(), json!({}));
            loop {
                let page = self.request("tools/list", params, &[]).await?;
                tools.extend(page["tools"].as_array().into_iter().flatten().cloned());
                match page["nextCursor"].as_str() {
                    Some(cursor) if tools.len() < outside::MAX_TOOLS => {
                        params = json!({ "cursor": cursor })
                    }
                    _ => return Ok(tools),
                }
            }
        };
        let listed = within(LIST_MS, listing).await.unwrap_or(Err(Failure::Lost));
        listed.inspect_err(|_| drop(self.terms.take()))
    }

    pub async fn call(&self, tool: &Tool, arguments: &Value) -> Output {
        let params = json!({ "name": tool.own_name(), "arguments": arguments });
        match self.request("tools/call", params, &outside::headers(tool, arguments)).await {
            Ok(result) => outside::result(&result),
            Err(error @ (Failure::Denied(_) | Failure::Http(400..500) | Failure::Rpc(_))) => {
                Output::failed(error.to_string())
            }
            Err(error) => Output::new(
                Status::Unknown,
                format!(
                    "{error} Outcome unknown: the call may have taken effect, \
                     so check before repeating it."
                ),
            ),
        }
    }

    async fn request(
        &self,
        method: &str,
        params: Value,
        headers: &[(String, String)],
    ) -> Result<Value, Failure> {
        let known = self.terms.borrow().clone();
        if let Some(terms) = known {
            match self.exchange(&terms, method, params.clone(), headers).await {
                // The session has ended, so the request was not taken and can be sent again.
                Err(Failure::Http(404)) if terms.session.is_some() => {}
                other => return other.map(|(result, _)| result),
            }
        }
        let terms = self.connect().await?;
        self.terms.replace(Some(terms.clone()));
        Ok(self.exchange(&terms, method, params, headers).await?.0)
    }

    async fn connect(&self) -> Result<Terms, Failure> {
        let terms = |version: &str, session| Terms { version: version.into(), session };
        let current = terms(CURRENT, None);
        match self.exchange(&current, "server/discover", json!({}), &[]).await {
            Ok((found, _))
                if found["supportedVersions"]
                    .as_array()
                    .is_some_and(|all| all.contains(&json!(CURRENT))) =>
            {
                return Ok(current);
            }
            Err(error @ (Failure::Lost | Failure::Denied(_))) => return Err(error),
            _ => {}
        }
        let offer =
            json!({ "protocolVersion": EARLIER, "capabilities": {}, "clientInfo": about_us() });
        let (answer, session) =
            self.exchange(&terms(EARLIER, None), "initialize", offer, &[]).await?;
        let agreed = terms(answer["protocolVersion"].as_str().unwrap_or(EARLIER), session);
        let ready = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
        self.post(&agreed, &ready, &[]).await?;
        Ok(agreed)
    }

    /// Returns the result, and the session that the server names.
    async fn exchange(
        &self,
        terms: &Terms,
        method: &str,
        mut params: Value,
        headers: &[(String, String)],
    ) -> Result<(Value, Option<String>), Failure> {
        let mut mirrored = Vec::new();
        if terms.version == CURRENT {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": CURRENT,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": about_us(),
            });
            mirrored.push(("mcp-method".to_owned(), method.to_owned()));
            mirrored.extend_from_slice(headers);
        }
        let id = self.requests.replace(self.requests.get() + 1);
        let message = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        let response = self.post(terms, &message, &mirrored).await?;
        let status = response.status().as_u16();
        let session =
            response.headers().get(SESSION).and_then(|id| id.to_str().ok()).map(Into::into);
        let mut reply = match status {
            401 | 403 => return Err(Failure::Denied(status)),
            200 | 400 => reply(response, id).await?,
            _ => return Err(Failure::Http(status)),
        };
        match (reply["error"]["message"].as_str(), reply["result"].is_object()) {
            (Some(message), _) => Err(Failure::Rpc(clip(message, 500))),
            (None, true) => Ok((reply["result"].take(), session)),
            (None, false) => Err(Failure::Http(status)),
        }
    }

    async fn post(
        &self,
        terms: &Terms,
        message: &Value,
        extra: &[(String, String)],
    ) -> Result<Response, Failure> {
        let mut request =
            transport::request(Method::POST, &self.address, Some(message)).ok_or(Failure::Lost)?;
        let bearer = format!("Bearer {}", self.token);
        let headers = [
            ("accept", "application/json, text/event-stream"),
            ("mcp-protocol-version", terms.version.as_str()),
        ]
        .into_iter()
        .chain(terms.session.as_deref().map(|session| (SESSION, session)))
        .chain((!self.token.is_empty()).then_some(("authorization", bearer.as_str())))
        .chain(extra.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        for (name, value) in headers {
            if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), value.parse()) {
                request.headers_mut().insert(name, value);
            }
        }
        transport::send(&network(), request, SILENCE).await.map_err(|_| Failure::Lost)
    }
}

pub async fn read(mut body: Body, limit: usize) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    while let Some(chunk) = body.next().await {
        bytes.extend(chunk.map_err(|_| Failure::Lost)?);
        if bytes.len() > limit {
            return Err(Failure::TooLarge);
        }
    }
    Ok(bytes)
}

/// The reply to request `id`, from a JSON body or from among a stream's events.
async fn reply(response: Response, id: u64) -> Result<Value, Failure> {
    let kind = response.headers().get(CONTENT_TYPE);
    let streams = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"));
    let mut body = response.into_body();
    if !streams {
        return Ok(
            serde_json::from_slice(&read(body, LARGEST_REPLY.get()).await?).unwrap_or_default()
        );
    }
    let mut decoder = SseDecoder::with_limit(LARGEST_REPLY);
    while let Some(Ok(chunk)) = body.next().await {
        let mut rest = chunk.as_slice();
        while let Some(event) = decoder.next(&mut rest) {
            if let SseEvent::Message(event) = event.map_err(|_| Failure::TooLarge)?
                && let Ok(message) = serde_json::from_str::<Value>(&event.data)
                && message["id"] == id
                && message["method"].is_null()
            {
                return Ok(message);
            }
        }
    }
    Err(Failure::Lost)
}
