//! Inside the page: snapshots, targets, actions and the ribbon.
//!
//! This crate is lowered to JavaScript and injected only into frames under control, so its
//! size is paid for on every navigation.

/// A JavaScript value that is made once.
macro_rules! constant {
    ($value:expr) => {{
        thread_local!(static VALUE: &'static wasm_bindgen::JsValue = Box::leak(Box::new($value)));
        VALUE.with(|value| *value)
    }};
}

/// A string that is converted for JavaScript once.
macro_rules! js {
    ($text:literal) => {{
        thread_local! {
            static TEXT: std::cell::Cell<Option<&'static wasm_bindgen::JsValue>> =
                const { std::cell::Cell::new(None) };
        }
        $crate::interned(&TEXT, $text)
    }};
}

mod act;
mod dispatch;
mod dom;
mod element;
mod frames;
mod json;
mod login;
mod overlay;
mod port;
mod probe;
mod read;
mod recorder;
mod refs;
mod site;

use std::{cell::Cell, thread::LocalKey};

use dom::Dynamic;
use wasm_bindgen::prelude::*;

#[inline(never)]
fn interned(
    cache: &'static LocalKey<Cell<Option<&'static JsValue>>>,
    text: &str,
) -> &'static JsValue {
    let value = cache.get().unwrap_or_else(|| Box::leak(Box::new(text.into())));
    cache.set(Some(value));
    value
}

#[wasm_bindgen(start)]
fn start() {
    // Two callers can inject at once, and a second copy would answer with other refs.
    let window = dom::window();
    if window.flag("outriggerStarted") {
        return;
    }
    window.put("outriggerStarted", true);
    act::watch::install();
    element::secret::watch();
    frames::install();
    probe::install();

    port::listen();
}
