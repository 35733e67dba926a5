//! The side panel and the options page. Both are only views of the worker's state.

mod app;
mod chat;
mod clients;
mod files;
mod format;
mod library;
mod logins;
mod markdown;
mod options;
mod procedures;
mod widgets;
mod worker;

use leptos::prelude::*;
use wasm_bindgen::prelude::wasm_bindgen;

/// Mounts the page that the document's `data-page` names.
#[wasm_bindgen(start)]
pub fn start() {
    console_error_panic_hook::set_once();
    match document().body().and_then(|body| body.get_attribute("data-page")).as_deref() {
        Some("options") => mount_to_body(options::page),
        Some("panel") => mount_to_body(chat::page),
        _ => {}
    }
}
