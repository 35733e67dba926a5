//! The extension's one offscreen document, in which the worker's helpers start their own workers.

use std::cell::RefCell;

use js_sys::Promise;
use serde::de::IgnoredAny;
use serde_json::json;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

use crate::{Result, call, run};

thread_local! {
    /// A document that is still loading already exists, so callers share one attempt.
    static OPENING: RefCell<Option<Promise>> = RefCell::default();
}

/// Resolves once the document's scripts have run. It is shared, so nobody closes it.
pub async fn open() -> Result<()> {
    let attempt = async {
        let opened = create_if_absent().await;
        OPENING.take();
        opened.map(|()| JsValue::UNDEFINED).map_err(|error| error.0.into())
    };
    let opening = OPENING.with_borrow_mut(|opening| {
        opening.get_or_insert_with(|| future_to_promise(attempt)).clone()
    });
    JsFuture::from(opening).await?;
    Ok(())
}

async fn create_if_absent() -> Result<()> {
    let filter = json!({ "contextTypes": ["OFFSCREEN_DOCUMENT"] });
    if call::<Vec<IgnoredAny>, _>("runtime.getContexts", (filter,)).await?.is_empty() {
        let document = json!({
            "url": "offscreen.html",
            "reasons": ["WORKERS"],
            "justification": "Runs local models and reads documents in workers.",
        });
        run("offscreen.createDocument", (document,)).await?;
    }
    Ok(())
}
