//! Fetches from the worker, with the user's cookies.

use futures::{StreamExt, stream};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use wasm_streams::ReadableStream;
use web_sys::{RequestCredentials, RequestInit, Response, WorkerGlobalScope};

use crate::failure::{Failure, Result};

const MOST_BYTES: usize = 50_000_000;

pub fn worker() -> WorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub async fn response(url: &str) -> Result<Response> {
    let options = RequestInit::new();
    options.set_credentials(RequestCredentials::Include);
    let response: Response =
        JsFuture::from(worker().fetch_with_str_and_init(url, &options)).await?.unchecked_into();
    if !response.ok() {
        return Err(Failure::NotLoaded {
            url: url.into(),
            cause: format!("HTTP {}", response.status()),
        });
    }
    Ok(response)
}

/// The address after any redirects, and the body.
pub async fn bytes(url: &str) -> Result<(String, Vec<u8>)> {
    let response = response(url).await?;
    let mut body = Vec::new();
    let mut pieces =
        stream::iter(response.body()).flat_map(|raw| ReadableStream::from_raw(raw).into_stream());
    while let Some(piece) = pieces.next().await {
        body.extend(js_sys::Uint8Array::new(&piece?).to_vec());
        if body.len() > MOST_BYTES {
            return Err(Failure::NotLoaded {
                url: url.into(),
                cause: "it is larger than 50 MB".into(),
            });
        }
    }
    Ok((response.url(), body))
}
