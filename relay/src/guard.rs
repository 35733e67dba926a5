//! Who may ask at all: checks of `Host` and `Origin`, which keep other sites' pages out.

use axum::{
    body::{Body, Bytes},
    extract::{Request, State},
    http::{HeaderMap, header},
    middleware::Next,
    response::Response,
};
use protocol::provider::is_loopback;
use url::Position;

use crate::{Error, Relay, Result, Shared};

const FOREIGN_ORIGIN: Error = Error::Forbidden("The relay takes no requests from that origin.");

pub fn header(headers: &HeaderMap, name: impl header::AsHeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

pub fn bearer(headers: &HeaderMap) -> &str {
    match header(headers, header::AUTHORIZATION).split_once(' ') {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => token.trim(),
        _ => "",
    }
}

/// Refuses a body that declares too great a length before any of it is read.
pub async fn body(headers: &HeaderMap, body: Body, limit: usize) -> Result<Bytes> {
    if header(headers, header::CONTENT_LENGTH).parse().is_ok_and(|length: usize| length > limit) {
        return Err(Error::TooLarge(limit));
    }
    axum::body::to_bytes(body, limit).await.map_err(|_| Error::TooLarge(limit))
}

impl Relay {
    /// The origin of the relay's own pages.
    pub(crate) fn origin(&self, headers: &HeaderMap) -> String {
        match &self.config.public_url {
            Some(url) => url.origin().ascii_serialization(),
            None => format!("http://{}", header(headers, header::HOST)),
        }
    }
}

/// A page that points its own name at the relay's address still sends that name.
pub async fn at_own_host(relay: State<Shared>, request: Request, next: Next) -> Result<Response> {
    let host = header(request.headers(), header::HOST);
    let public = relay.config.public_url.as_ref().is_some_and(|url| {
        [Position::AfterHost, Position::AfterPort]
            .iter()
            .any(|end| url[Position::BeforeHost..*end].eq_ignore_ascii_case(host))
    });
    if !public && !is_loopback(&format!("http://{host}")) {
        return Err(Error::Forbidden("That is not this relay's address. See --public-url."));
    }
    Ok(next.run(request).await)
}

pub async fn from_no_page(request: Request, next: Next) -> Result<Response> {
    match request.headers().contains_key(header::ORIGIN) {
        true => Err(FOREIGN_ORIGIN),
        false => Ok(next.run(request).await),
    }
}

pub async fn from_the_extension(
    relay: State<Shared>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let own = format!("chrome-extension://{}", relay.config.extension);
    match request.headers().get(header::ORIGIN) {
        Some(origin) if *origin != own => Err(FOREIGN_ORIGIN),
        _ => Ok(next.run(request).await),
    }
}

pub async fn from_own_pages(
    relay: State<Shared>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let headers = request.headers();
    if !request.method().is_safe() && header(headers, header::ORIGIN) != relay.origin(headers) {
        return Err(FOREIGN_ORIGIN);
    }
    let mut response = next.run(request).await;
    let policy = format!(
        "default-src 'none'; style-src 'self'; base-uri 'none'; frame-ancestors 'none'; \
         form-action 'self' {}",
        relay.callback()
    );
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, policy.as_str()),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ] {
        response.headers_mut().insert(name, value.parse().expect("these are plain text"));
    }
    Ok(response)
}
