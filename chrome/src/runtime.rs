//! `chrome.runtime`: ports, and facts about this extension.

use js_sys::Array;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wasm_bindgen::JsValue;

use crate::{
    Error, Listener, Result, from_js,
    invoke::{call_method, call_now, lookup, property},
    tabs::Tab,
    to_js,
};

pub fn id() -> String {
    lookup("runtime.id").as_string().unwrap_or_default()
}

/// The origin of our own pages.
pub fn origin() -> String {
    format!("chrome-extension://{}", id())
}

/// Who sent a message or opened a port, as the browser vouches for it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Sender {
    pub id: Option<String>,
    pub origin: Option<String>,
    pub tab: Option<Tab>,
    pub frame_id: Option<i32>,
    pub document_id: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Port(JsValue);

impl From<JsValue> for Port {
    fn from(port: JsValue) -> Self {
        Port(port)
    }
}

impl Port {
    /// Connects to the worker, waking it if need be.
    pub fn connect(name: &str) -> Result<Self> {
        call_now("runtime.connect", (json!({ "name": name }),)).map(Port)
    }

    /// Connects to the content script of one document.
    pub fn connect_to_document(tab: i32, document: &str) -> Result<Self> {
        call_now("tabs.connect", (tab, json!({ "documentId": document }))).map(Port)
    }

    pub fn connect_native(host: &str) -> Result<Self> {
        call_now("runtime.connectNative", (host,)).map(Port)
    }

    pub fn name(&self) -> String {
        property(&self.0, "name").as_string().unwrap_or_default()
    }

    pub fn sender(&self) -> Sender {
        from_js(property(&self.0, "sender")).unwrap_or_default()
    }

    pub fn post(&self, message: &(impl Serialize + ?Sized)) -> Result<()> {
        call_method(&self.0, "postMessage", &Array::of1(&to_js(message)?)).map(drop)
    }

    pub fn disconnect(&self) {
        call_method(&self.0, "disconnect", &Array::new()).ok();
    }

    pub fn on_message(&self, handler: impl Fn(JsValue) + 'static) -> Listener {
        Listener::new(property(&self.0, "onMessage"), move |[message, ..]| handler(message))
    }

    /// The handler gets the browser's reason, if the port broke rather than closed.
    pub fn on_disconnect(&self, handler: impl Fn(Option<Error>) + 'static) -> Listener {
        Listener::new(property(&self.0, "onDisconnect"), move |_| {
            let error = lookup("runtime.lastError");
            handler(error.is_object().then(|| error.into()));
        })
    }
}
