//! The shared model. The relay passes the provider's own API through, for one model, and swaps
//! the user's key for the owner's.

use std::time::Duration;

use axum::{
    Json,
    body::{Body, Bytes},
    extract::{Request, State},
    http::{HeaderMap, Method, header, request::Parts},
    response::{IntoResponse, Response},
};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::TokioExecutor,
};
use protocol::{
    provider::{ModelName, Provider, is_loopback},
    relay::SharedModel,
};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::{
    Error, Relay, Result, Shared, guard,
    limits::{Counter, MODEL_BODY_BYTES, Rate},
};

const PREFIX: &str = "/model";
const NOT_SHARED: Error = Error::Forbidden("The relay shares only the use of one model.");
/// The request's headers that providers need, beside the key.
const PASSED_ON: [&str; 4] = ["accept", "anthropic-beta", "anthropic-version", "content-type"];
const PASSED_BACK: [&str; 3] = ["content-type", "retry-after", "retry-after-ms"];

pub struct Upstream {
    model: ModelName,
    base: Url,
    key: String,
    daily: Rate,
    requests: Counter,
    client: Client<HttpsConnector<HttpConnector>, Body>,
}

impl Upstream {
    /// `daily_requests` is what each account may use.
    pub fn new(
        model: ModelName,
        base: Option<&str>,
        key: &str,
        daily_requests: u32,
    ) -> Result<Self> {
        use Provider::*;
        let invalid = |problem: &str| Err(Error::Invalid(problem.into()));
        let (preset, key) = (model.provider.preset(), key.trim().to_owned());
        if !matches!(model.provider, Anthropic | OpenAi | Gemini | OpenRouter | Compatible) {
            return invalid(
                "The relay shares models of anthropic, openai, gemini, openrouter or compatible.",
            );
        }
        let Ok(base) = Url::parse(base.unwrap_or(preset.address)) else {
            return invalid("Give the provider's full address with --base-url.");
        };
        if (key.is_empty() && preset.key_page.is_some())
            || !key.bytes().all(|b| b.is_ascii_graphic())
        {
            return invalid("Put the provider's key in OUTRIGGER_API_KEY.");
        }
        if !key.is_empty() && base.scheme() != "https" && !is_loopback(base.as_str()) {
            return invalid("The key would travel unencrypted. Use https in --base-url.");
        }
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum keys, but builds far faster than aws-lc"
        )]
        let connector = HttpsConnectorBuilder::new().with_webpki_roots().https_or_http();
        let client = Client::builder(TokioExecutor::new()).build(connector.enable_http1().build());
        let window = Duration::from_secs(24 * 60 * 60);
        let daily = Rate { what: "requests to the relay's model", most: daily_requests, window };
        Ok(Self { model, base, key, daily, requests: Counter::default(), client })
    }

    pub(crate) fn shared(&self) -> SharedModel {
        SharedModel { name: self.model.clone(), path: PREFIX.into() }
    }

    /// Whether a request does no more than list, describe or run the shared model.
    fn allows(&self, method: &Method, route: &str, body: &[u8]) -> bool {
        #[derive(Deserialize)]
        struct Asked {
            model: String,
            /// OpenRouter would fall back on these.
            models: Option<Value>,
        }
        let id: String = url::form_urlencoded::byte_serialize(self.model.id.as_bytes()).collect();
        let route = ["/v1/", "/v1beta/", "/"].iter().find_map(|root| route.strip_prefix(root));
        match (method.as_str(), route.unwrap_or_default()) {
            ("GET", route) => route == "models" || route == format!("models/{id}"),
            ("POST", "messages" | "responses" | "chat/completions") => serde_json::from_slice(body)
                .is_ok_and(|asked: Asked| asked.model == self.model.id && asked.models.is_none()),
            ("POST", route) => route == format!("models/{id}:streamGenerateContent"),
            _ => false,
        }
    }

    fn request(&self, parts: &Parts, route: &str, body: Bytes) -> Result<Request> {
        let mut url = self.base.clone();
        // These two providers' routes hold the version, which people also write in the address.
        let root = match self.model.provider {
            Provider::Anthropic | Provider::Gemini => &["/", "/v1", "/v1beta"][..],
            _ => &["/"],
        };
        let root = root.iter().fold(self.base.path(), |path, end| path.trim_end_matches(end));
        url.set_path(&format!("{root}{route}"));
        url.set_query(parts.uri.query());
        let mut request = Request::builder().method(&parts.method).uri(url.as_str());
        for (name, value) in &copied(&parts.headers, &PASSED_ON) {
            request = request.header(name, value);
        }
        let request = match self.model.provider {
            _ if self.key.is_empty() => request,
            Provider::Gemini => request.header("x-goog-api-key", &self.key),
            _ => request.header(header::AUTHORIZATION, format!("Bearer {}", self.key)),
        };
        request.body(body.into()).map_err(|_| NOT_SHARED)
    }

    /// Leaves the other models out of a listing, so that a picker offers none that is refused.
    fn narrow(&self, document: &mut Value) {
        let id = self.model.id.as_str();
        for key in ["data", "models"] {
            if let Some(Value::Array(models)) = document.get_mut(key) {
                models.retain(|model| model["id"] == id || model["name"] == format!("models/{id}"));
            }
        }
    }
}

fn copied(headers: &HeaderMap, names: &[&str]) -> HeaderMap {
    let wanted = headers.iter().filter(|(name, _)| names.contains(&name.as_str()));
    wanted.map(|(name, value)| (name.clone(), value.clone())).collect()
}

pub async fn forward(relay: State<Shared>, request: Request) -> Response {
    pass(&relay, request).await.unwrap_or_else(|error| {
        // Providers' errors have this shape, so the extension shows the message.
        let body = Json(json!({ "error": { "message": error.to_string() } }));
        let response = error.into_response();
        (response.status(), copied(response.headers(), &["retry-after"]), body).into_response()
    })
}

async fn pass(relay: &Relay, request: Request) -> Result<Response> {
    let (parts, body) = request.into_parts();
    let key = match guard::bearer(&parts.headers) {
        "" => guard::header(&parts.headers, "x-goog-api-key"),
        bearer => bearer,
    };
    let account = relay.store.verify_model_key(key)?.account;
    let upstream =
        relay.config.model.as_ref().ok_or(Error::Forbidden("The relay has no model."))?;
    let body = guard::body(&parts.headers, body, MODEL_BODY_BYTES).await?;
    let route = parts.uri.path().strip_prefix(PREFIX).unwrap_or_default();
    if !upstream.allows(&parts.method, route, &body) {
        return Err(NOT_SHARED);
    }
    let generates = parts.method == Method::POST;
    if generates {
        upstream.requests.count(&account.name, upstream.daily)?;
    }
    let request = upstream.request(&parts, route, body)?;
    let response = upstream.client.request(request).await.map_err(|_| Error::Upstream)?;
    let (status, headers) = (response.status(), copied(response.headers(), &PASSED_BACK));
    let body = Body::new(response.into_body());
    match status.as_u16() {
        200..300 if generates => return Ok((status, headers, body).into_response()),
        // The provider's own message may quote part of the key.
        401 => {
            return Err(Error::Forbidden("The provider refuses the relay's key. Tell its owner."));
        }
        _ => {}
    }
    let bytes = axum::body::to_bytes(body, MODEL_BODY_BYTES).await.map_err(|_| Error::Upstream)?;
    let mut text = String::from_utf8_lossy(&bytes).into_owned();
    if let Ok(mut document) = serde_json::from_str(&text) {
        upstream.narrow(&mut document);
        text = document.to_string();
    }
    if !status.is_success() && !upstream.key.is_empty() {
        text = text.replace(&upstream.key, "[hidden]");
    }
    Ok((status, headers, text).into_response())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn upstream(model: &str, base: Option<&str>) -> Upstream {
        Upstream::new(model.parse().unwrap(), base, "made-up-key", 10).unwrap()
    }

    #[test]
    fn the_key_runs_one_model_and_does_nothing_else() {
        let upstream = upstream("openai/small", None);
        let posts = |route, body: &str| upstream.allows(&Method::POST, route, body.as_bytes());
        assert!(posts("/responses", r#"{"model":"small"}"#));
        assert!(posts("/v1beta/models/small:streamGenerateContent", "{}"));
        for body in [r#"{"model":"big"}"#, r#"{"model":"big","model":"small"}"#, "{}"] {
            assert!(!posts("/responses", body), "{body}");
        }
        for route in ["/files", "/responses/../files", "/v1beta/models/big:streamGenerateContent"] {
            assert!(
                !posts(route, r#"{"model":"small"}"#) && !upstream.allows(&Method::GET, route, b"")
            );
        }
    }

    #[test]
    fn a_route_goes_under_the_providers_root() {
        for (model, base, route, address) in [
            ("openai/m", None, "/responses", "https://api.openai.com/v1/responses"),
            ("anthropic/m", None, "/v1/messages", "https://api.anthropic.com/v1/messages"),
            (
                "anthropic/m",
                Some("https://a.test/v1/"),
                "/v1/messages",
                "https://a.test/v1/messages",
            ),
        ] {
            let (parts, ()) = Request::new(()).into_parts();
            let request = upstream(model, base).request(&parts, route, Bytes::new()).unwrap();
            assert_eq!(request.uri(), address);
        }
    }
}
