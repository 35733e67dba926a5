//! Properties, methods and events by name, for everything that is not in a hot loop.

use js_sys::{Array, Function, JSON, Promise, Reflect};
use protocol::page::Problem;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::{Event, Node, window};

pub trait Dynamic: AsRef<JsValue> {
    fn prop(&self, name: &str) -> JsValue {
        self.as_ref().unchecked_ref::<Node>().get(name).unwrap_or_default()
    }

    fn string(&self, name: &str) -> String {
        self.prop(name).as_string().unwrap_or_default()
    }

    fn float(&self, name: &str) -> f64 {
        self.prop(name).as_f64().unwrap_or_default()
    }

    fn flag(&self, name: &str) -> bool {
        self.prop(name).as_bool() == Some(true)
    }

    fn node(&self, name: &str) -> Option<Node> {
        Some(self.prop(name)).filter(JsValue::is_object).map(JsCast::unchecked_into)
    }

    /// The items of a collection such as `options`.
    fn nodes(&self, name: &str) -> Vec<Node> {
        items(&self.prop(name)).map(JsCast::unchecked_into).collect()
    }

    fn put(&self, name: &str, value: impl Into<JsValue>) {
        Reflect::set(self.as_ref(), &name.into(), &value.into()).ok();
    }

    fn try_call(&self, name: &str, arguments: &[&JsValue]) -> Result<JsValue, Problem> {
        let method: Function = self.prop(name).unchecked_into();
        Reflect::apply(&method, self.as_ref(), &arguments.iter().collect())
            .map_err(|thrown| Problem::Browser(thrown.string("message")))
    }

    /// Calls a method whose failure needs no handling, and gives `undefined` then.
    fn invoke(&self, name: &str, arguments: &[&JsValue]) -> JsValue {
        self.try_call(name, arguments).unwrap_or_default()
    }
}

impl<T: AsRef<JsValue>> Dynamic for T {}

pub fn items(collection: &JsValue) -> impl Iterator<Item = JsValue> + use<> {
    if collection.is_object() { Array::from(collection) } else { Array::new() }.into_iter()
}

/// A plain object from its JSON.
pub fn object(json: &str) -> JsValue {
    JSON::parse(json).unwrap_or_default()
}

pub fn construct(class: &str, arguments: &[&JsValue]) -> JsValue {
    let class: Function = window().prop(class).unchecked_into();
    Reflect::construct(&class, &arguments.iter().collect()).unwrap_or_default()
}

/// Dispatches a bubbling event with these extra fields. Returns false if the page cancelled it.
pub fn fire(target: &Node, class: &str, kind: &str, fields: &[(&str, JsValue)]) -> bool {
    let init = object(r#"{"bubbles":true,"cancelable":true,"composed":true}"#);
    for (name, value) in fields {
        init.put(name, value);
    }
    target.dispatch(&construct(class, &[&kind.into(), &init]))
}

/// Listens in the capture phase, for as long as the target lives.
pub fn listen(target: &Node, kind: &str, handler: impl Fn(Event) + 'static) {
    let handler = move |event| {
        crate::element::row::forget();
        handler(event);
    };
    let listener = Closure::<dyn Fn(Event)>::new(handler).into_js_value();
    target.add_listener(kind, listener.unchecked_ref(), &JsValue::TRUE);
}

async fn until(mut start: impl FnMut(Function)) {
    JsFuture::from(Promise::new(&mut |resolve, _| start(resolve))).await.ok();
    crate::element::row::forget();
}

fn set_timeout(callback: &Function, ms: f64) {
    window().invoke("setTimeout", &[callback, &ms.into()]);
}

/// Lets the tasks that are already queued run.
pub async fn next_task() {
    until(|resolve| {
        let channel = construct("MessageChannel", &[]);
        channel.prop("port1").put("onmessage", resolve);
        channel.prop("port2").invoke("postMessage", &[&JsValue::NULL]);
    })
    .await;
}

/// Waits until the page has drawn. A hidden tab never does, hence the timer.
pub async fn next_frame() {
    until(|resolve| {
        window().invoke("requestAnimationFrame", &[&resolve]);
        set_timeout(&resolve, if super::document().flag("hidden") { 50.0 } else { 1200.0 });
    })
    .await;
    next_task().await;
}

thread_local! {
    static SLEEPERS: Array = Array::new();
}

/// Waits for `ms`, or until [`wake`] says that something has happened.
pub async fn doze(ms: f64) {
    until(|resolve| {
        set_timeout(&resolve, ms);
        SLEEPERS.with(|sleepers| sleepers.push(&resolve));
    })
    .await;
}

pub fn wake() {
    SLEEPERS.with(|sleepers| {
        while sleepers.length() > 0 {
            sleepers.pop().invoke("call", &[]);
        }
    });
}

/// Reads a number without carrying a parser for it.
pub fn number(text: &str) -> Option<f64> {
    crate::json::parse(&text.into()).ok()
}
