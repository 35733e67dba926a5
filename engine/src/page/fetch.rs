//! Fetches from the worker, with the user's cookies.

use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{RequestCredentials, RequestInit, Response, WorkerGlobalScope};

use crate::failure::{Failure, Result};

const MOST_BYTES: u32 = 50_000_000;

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
    let body = js_sys::Uint8Array::new(&JsFuture::from(response.array_buffer()?).await?);
    if body.length() > MOST_BYTES {
        return Err(Failure::NotLoaded {
            url: url.into(),
            cause: "it is larger than 50 MB".into(),
        });
    }
    Ok((response.url(), body.to_vec()))
}
