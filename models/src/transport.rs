//! How requests travel, and the deadline on a server's silence.

use std::{pin::pin, rc::Rc, time::Duration};

use async_trait::async_trait;
use futures::{
    StreamExt,
    future::{self, Either},
    stream::{self, LocalBoxStream},
};
use http::{Method, header::CONTENT_TYPE};
use serde_json::Value;
use url::Url;

/// How long a request that runs no model may go unanswered.
pub(crate) const LOOKUP_SILENCE: Duration = Duration::from_secs(15);
/// Several times the longest listing of models.
const LARGEST_DOCUMENT: usize = 32 << 20;

/// Its body is JSON, or empty.
pub type Request = http::Request<String>;
pub type Response = http::Response<Body>;
/// Dropping it aborts the request.
pub type Body = LocalBoxStream<'static, Result<Vec<u8>, Break>>;

#[derive(Clone, Copy, Debug)]
pub enum Break {
    /// The connection failed.
    Lost,
    Silent(Duration),
}

#[async_trait(?Send)]
pub trait Transport {
    /// Must return a redirect rather than follow it, since keys and pages would go along.
    async fn send(&self, request: Request) -> Result<Response, Break>;
    async fn sleep(&self, duration: Duration);
}

/// `None` if the address cannot be requested.
pub fn request(method: Method, url: &Url, body: Option<&Value>) -> Option<Request> {
    let request = http::Request::builder().method(method).uri(url.as_str());
    match body {
        Some(body) => request.header(CONTENT_TYPE, "application/json").body(body.to_string()).ok(),
        None => request.body(String::new()).ok(),
    }
}

/// Gives up on a server that says nothing for `silence`, before its reply or within it.
pub async fn send(
    transport: &Rc<dyn Transport>,
    request: Request,
    silence: Duration,
) -> Result<Response, Break> {
    let response = within(&**transport, silence, transport.send(request)).await??;
    let watch = move |(transport, mut body): (Rc<dyn Transport>, Body)| async move {
        let next = within(&*transport, silence, body.next()).await;
        Some((next.unwrap_or_else(|silent| Some(Err(silent)))?, (transport, body)))
    };
    Ok(response.map(|body| stream::unfold((transport.clone(), body), watch).boxed_local()))
}

async fn within<T>(
    transport: &dyn Transport,
    silence: Duration,
    work: impl Future<Output = T>,
) -> Result<T, Break> {
    match future::select(pin!(work), transport.sleep(silence)).await {
        Either::Left((result, _)) => Ok(result),
        Either::Right(_) => Err(Break::Silent(silence)),
    }
}

/// As much of a body as arrives.
pub async fn read(response: Response) -> Vec<u8> {
    let (mut body, mut bytes) = (response.into_body(), Vec::new());
    while bytes.len() < LARGEST_DOCUMENT
        && let Some(Ok(chunk)) = body.next().await
    {
        bytes.extend(chunk);
    }
    bytes
}
