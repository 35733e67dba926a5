//! Has a document read in a disposable worker.

use futures::channel::oneshot;
use js_sys::{Reflect, Uint8Array};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;
use wasm_bindgen::prelude::*;
use web_sys::{BroadcastChannel, MessageEvent};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    id: String,
    json: Option<String>,
    error: Option<String>,
}

/// Closes the channel even if the call is dropped, so that nothing calls a freed listener.
struct Open(BroadcastChannel);

impl Drop for Open {
    fn drop(&mut self) {
        self.0.set_onmessage(None);
        self.0.close();
    }
}

/// Returns what the `documents` crate makes of `bytes` as that `kind`.
pub async fn read_document<T: DeserializeOwned>(kind: &str, bytes: &[u8]) -> chrome::Result<T> {
    chrome::offscreen::open().await?;
    let id = js_sys::Math::random().to_string();
    let request = chrome::to_js(&json!({ "id": id, "kind": kind }))?;
    Reflect::set(&request, &"bytes".into(), &Uint8Array::from(bytes))?;

    let (sender, answered) = oneshot::channel();
    let mut sender = Some(sender);
    let listener = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        let answer: Answer = chrome::from_js(event.data()).unwrap_or_default();
        sender.take_if(|_| answer.id == id).map(|sender| sender.send(answer));
    });
    let channel = Open(BroadcastChannel::new("documents")?);
    channel.0.set_onmessage(Some(listener.as_ref().unchecked_ref()));
    channel.0.post_message(&request)?;

    let answer = answered.await.unwrap_or_default();
    let text = answer.json.ok_or_else(|| chrome::Error(answer.error.unwrap_or_default()))?;
    serde_json::from_str(&text).map_err(|error| chrome::Error(error.to_string()))
}
