//! Requests to providers, by `fetch`. reqwest cannot stop a browser from following a redirect.

use std::{rc::Rc, time::Duration};

use async_trait::async_trait;
use futures::{StreamExt, stream};
use js_sys::Uint8Array;
use models::transport::{Break, Request, Response, Transport};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use wasm_streams::ReadableStream;
use web_sys::{
    AbortController, Headers, RequestCredentials, RequestInit, RequestRedirect, ResponseType,
    WorkerGlobalScope,
};

use crate::platform;

struct Network;

pub fn network() -> Rc<dyn Transport> {
    Rc::new(Network)
}

struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

#[async_trait(?Send)]
impl Transport for Network {
    async fn send(&self, request: Request) -> Result<Response, Break> {
        let abort = AbortOnDrop(AbortController::new().or(Err(Break::Lost))?);
        let received = fetch(&request, &abort.0).await.or(Err(Break::Lost))?;
        // The browser hides which kind of redirect it was.
        let redirected = received.type_() == ResponseType::Opaqueredirect;
        let mut response =
            http::Response::builder().status(if redirected { 307 } else { received.status() });
        for header in received.headers().entries().into_iter().flatten() {
            let (name, value): (String, String) = chrome::from_js(header).or(Err(Break::Lost))?;
            response = response.header(name, value);
        }
        let chunks = received.body().map(|body| ReadableStream::from_raw(body).into_stream());
        let body = stream::iter(chunks).flatten().map(move |chunk| {
            let _while_read = &abort;
            chunk.map(|bytes| bytes.unchecked_into::<Uint8Array>().to_vec()).or(Err(Break::Lost))
        });
        response.body(body.boxed_local()).or(Err(Break::Lost))
    }

    async fn sleep(&self, duration: Duration) {
        platform::sleep(duration.as_millis() as u64).await;
    }
}

async fn fetch(request: &Request, abort: &AbortController) -> Result<web_sys::Response, JsValue> {
    let (options, headers) = (RequestInit::new(), Headers::new()?);
    for (name, value) in request.headers() {
        headers.append(name.as_str(), value.to_str().unwrap_or_default())?;
    }
    options.set_method(request.method().as_str());
    options.set_headers(&headers);
    options.set_redirect(RequestRedirect::Manual);
    // An extension's requests would otherwise carry the user's cookies.
    options.set_credentials(RequestCredentials::Omit);
    options.set_signal(Some(&abort.signal()));
    if !request.body().is_empty() {
        options.set_body(&request.body().into());
    }
    let scope: WorkerGlobalScope = js_sys::global().unchecked_into();
    let response = scope.fetch_with_str_and_init(&request.uri().to_string(), &options);
    JsFuture::from(response).await?.dyn_into()
}
