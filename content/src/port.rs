//! The worker's connection. A document is under control for as long as one is open.

use std::cell::Cell;

use js_sys::Array;
use wasm_bindgen::prelude::*;

use crate::{
    act::watch,
    dispatch,
    dom::{Dynamic, window},
    overlay, probe,
};

thread_local! {
    /// The number of the newest port, which is the one that the worker uses.
    static LATEST: Cell<u32> = const { Cell::new(0) };
}

fn on(event: &JsValue, handler: impl Fn(JsValue) + 'static) {
    event.invoke("addListener", &[&Closure::<dyn Fn(JsValue)>::new(handler).into_js_value()]);
}

fn runtime() -> JsValue {
    window().prop("chrome").prop("runtime")
}

pub fn listen() {
    on(&runtime().prop("onConnect"), serve);
    // The browser closes the ports of a page that it keeps for the Back button, and tells only
    // the worker.
    crate::dom::listen(&window(), "pagehide", |event| {
        if event.is_trusted() {
            end_control();
        }
    });
}

fn serve(port: JsValue) {
    let number = LATEST.get() + 1;
    LATEST.set(number);
    on(&port.prop("onDisconnect"), move |_| {
        if LATEST.get() == number {
            end_control();
        }
    });
    on(&port.prop("onMessage"), move |message| {
        let (port, message) = (port.clone(), message.unchecked_into::<Array>());
        wasm_bindgen_futures::spawn_local(async move {
            let reply = dispatch::answer(&message.get(1)).await;
            port.invoke("postMessage", &[&Array::of2(&message.get(0), &reply)]);
        });
    });
}

fn end_control() {
    watch::observe(false);
    overlay::remove();
    probe::disarm();
}
