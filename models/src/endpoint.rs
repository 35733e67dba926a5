//! Where a provider is, and how requests to it are signed.

use std::{rc::Rc, time::Duration};

use http::{HeaderMap, HeaderName, HeaderValue, Method};
use protocol::provider::{Account, Provider};
use serde_json::Value;
use url::Url;

use crate::{
    failure::Failure,
    transport::{self, Break, LOOKUP_SILENCE, Request, Response, Transport},
};

/// A model in the cloud may reason for minutes before it sends anything.
const CLOUD_SILENCE: Duration = Duration::from_secs(5 * 60);
/// A local one must first be loaded, and may then read a long prompt on a CPU.
const LOCAL_SILENCE: Duration = Duration::from_secs(15 * 60);

#[derive(Clone)]
pub(crate) struct Endpoint {
    pub provider: Provider,
    account: Account,
    transport: Rc<dyn Transport>,
}

impl Endpoint {
    pub fn new(transport: Rc<dyn Transport>, provider: Provider, account: &Account) -> Self {
        Endpoint { provider, account: account.clone(), transport }
    }

    pub fn has_key(&self) -> bool {
        !self.account.key.trim().is_empty()
    }

    /// The address as messages show it: no path, query or password.
    pub fn origin(&self) -> String {
        self.base().map(|url| url.origin().ascii_serialization()).unwrap_or_default()
    }

    /// Hides the key and custom header values, which some servers quote in their errors.
    pub fn redact(&self, text: &str) -> String {
        let secrets = std::iter::once(&self.account.key).chain(self.account.headers.values());
        // A placeholder such as "x" is no secret, and hiding it would garble the message.
        let words = secrets.flat_map(|secret| secret.split_whitespace()).filter(|w| w.len() >= 4);
        words.fold(text.to_owned(), |text, word| text.replace(word, "[hidden]"))
    }

    /// `path` is relative to the API's root, and may carry a query.
    pub fn request(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Request, Failure> {
        let base = self.base()?;
        let mut url = base.join(path).map_err(|_| bad_address())?;
        if base.query().is_some() {
            url.query_pairs_mut().extend_pairs(base.query_pairs());
        }
        let mut request = transport::request(method, &url, body).ok_or_else(bad_address)?;
        request.headers_mut().extend(self.headers()?);
        Ok(request)
    }

    /// Sends a request that may set a model to work. Fails unless the status is a success.
    pub async fn send(&self, request: Request) -> Result<Response, Failure> {
        let silence = if is_in_the_cloud(self.provider) { CLOUD_SILENCE } else { LOCAL_SILENCE };
        self.send_within(silence, request).await
    }

    /// A short request for JSON: a POST if there is a body, else a GET.
    pub async fn look_up(&self, path: &str, body: Option<Value>) -> Result<Value, Failure> {
        let method = if body.is_some() { Method::POST } else { Method::GET };
        let request = self.request(method, path, body.as_ref())?;
        let response = self.send_within(LOOKUP_SILENCE, request).await.map_err(|failure| {
            if matches!(failure, Failure::Stalled(_)) { Failure::Unreachable } else { failure }
        })?;
        serde_json::from_slice(&transport::read(response).await).map_err(|_| Failure::NotAnApi)
    }

    async fn send_within(&self, silence: Duration, request: Request) -> Result<Response, Failure> {
        let response = match transport::send(&self.transport, request, silence).await {
            Ok(response) => response,
            Err(Break::Lost) => return Err(Failure::Unreachable),
            Err(Break::Silent(silence)) => return Err(Failure::Stalled(silence)),
        };
        match response.status() {
            status if status.is_success() => Ok(response),
            status if status.is_redirection() => Err(Failure::Redirected),
            _ => Err(Failure::of_response(response).await),
        }
    }

    fn base(&self) -> Result<Url, Failure> {
        // A runtime's transport reads only the path.
        let address = match self.provider.is_in_browser() {
            true => "http://runtime.invalid",
            false => self.account.address_for(self.provider),
        };
        let mut url = Url::parse(address)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(bad_address)?;
        url.set_path(&root_path(self.provider, url.path()));
        Ok(url)
    }

    fn headers(&self) -> Result<HeaderMap, Failure> {
        let mut headers = HeaderMap::new();
        if self.provider == Provider::Anthropic {
            let fixed = HeaderValue::from_static;
            headers.insert("anthropic-version", fixed("2026-10-21"));
            headers.insert("anthropic-dangerous-direct-browser-access", fixed("true"));
        }
        if self.has_key() {
            let key = self.account.key.trim();
            let (name, value) = match self.provider {
                Provider::Gemini => ("x-goog-api-key", key.to_owned()),
                Provider::Azure => ("api-key", key.to_owned()),
                _ => ("authorization", format!("Bearer {key}")),
            };
            headers.insert(name, header_value(&value).ok_or(Failure::MalformedKey)?);
        }
        for (name, value) in &self.account.headers {
            let parsed = HeaderName::try_from(name.trim()).ok().zip(header_value(value.trim()));
            let (name, value) = parsed.ok_or(Failure::Setup(
                "A custom header holds a character that HTTP does not allow",
            ))?;
            headers.insert(name, value);
        }
        Ok(headers)
    }
}

/// The others, which need no key, are run by the user.
pub(crate) fn is_in_the_cloud(provider: Provider) -> bool {
    provider.preset().key_page.is_some()
}

fn header_value(text: &str) -> Option<HeaderValue> {
    HeaderValue::from_str(text).ok().filter(|_| text.is_ascii())
}

fn bad_address() -> Failure {
    Failure::Setup("The provider needs an address that starts with http:// or https://")
}

/// The API's root, from the forms in which providers' own pages show the address.
fn root_path(provider: Provider, path: &str) -> String {
    let routes: &[&str] = match provider {
        Provider::Anthropic => &["/messages", "/v1"],
        Provider::Gemini => &["/models", "/v1beta", "/v1"],
        Provider::Ollama => &["/chat/completions", "/v1", "/api/chat", "/api"],
        _ => &["/chat/completions", "/responses"],
    };
    let path = routes
        .iter()
        .fold(path.trim_end_matches('/'), |path, route| path.strip_suffix(route).unwrap_or(path));
    match (provider, path) {
        (Provider::Azure, "" | "/openai") => "/openai/v1/".into(),
        (Provider::OpenRouter, "") => "/api/v1/".into(),
        (Provider::OpenAi | Provider::LmStudio | Provider::LlamaCpp, "") => "/v1/".into(),
        _ => format!("{path}/"),
    }
}

/// A model's id as one segment of a path.
pub(crate) fn segment(id: &str) -> String {
    url::form_urlencoded::byte_serialize(id.as_bytes()).collect()
}
