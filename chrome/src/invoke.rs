//! Calls functions and listens to events under the global `chrome` object.

use js_sys::{Array, Function, Promise, Reflect};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use wasm_bindgen_futures::JsFuture;

/// The browser's own message for a failed call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

pub type Result<T> = std::result::Result<T, Error>;

impl From<JsValue> for Error {
    fn from(thrown: JsValue) -> Self {
        let message = property(&thrown, "message").as_string().or_else(|| thrown.as_string());
        Error(message.unwrap_or_else(|| format!("{thrown:?}")))
    }
}

/// Converts to plain objects and arrays, with `None` as `undefined`, which is how the APIs
/// take an omitted option.
pub fn to_js(value: &(impl Serialize + ?Sized)) -> Result<JsValue> {
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true);
    value.serialize(&serializer).map_err(|error| Error(error.to_string()))
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T> {
    serde_wasm_bindgen::from_value(value).map_err(|error| Error(error.to_string()))
}

pub(crate) fn property(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or(JsValue::UNDEFINED)
}

/// The value at a dotted `path` under `chrome`, or `undefined`.
pub(crate) fn lookup(path: &str) -> JsValue {
    let chrome = property(&js_sys::global(), "chrome");
    path.split('.').fold(chrome, |object, name| property(&object, name))
}

pub(crate) fn call_method(object: &JsValue, name: &str, arguments: &Array) -> Result<JsValue> {
    let function: Function = property(object, name)
        .dyn_into()
        .map_err(|_| Error(format!("This browser has no {name} function.")))?;
    Ok(function.apply(object, arguments)?)
}

pub(crate) fn call_now(path: &str, arguments: impl Serialize) -> Result<JsValue> {
    let (api, name) = path.rsplit_once('.').unwrap_or(("", path));
    call_method(&lookup(api), name, to_js(&arguments)?.unchecked_ref())
}

/// Calls a function such as `tabs.get` with a tuple of `arguments`.
///
/// The call is made at once, not when the future is first polled: calls keep their order and
/// their user gesture, and a result that is not needed can be dropped.
pub fn call<T: DeserializeOwned, A: Serialize>(
    path: &str,
    arguments: A,
) -> impl Future<Output = Result<T>> + use<T, A> {
    let started = call_now(path, arguments).map(|value| JsFuture::from(Promise::resolve(&value)));
    async move { from_js(started?.await?) }
}

/// A subscription to an event, which ends when this is dropped.
#[must_use]
pub struct Listener {
    event: JsValue,
    callback: Closure<dyn Fn(JsValue, JsValue, JsValue)>,
}

impl Listener {
    pub(crate) fn new(event: JsValue, handler: impl Fn([JsValue; 3]) + 'static) -> Self {
        let callback = Closure::new(move |a, b, c| handler([a, b, c]));
        // An API that this browser lacks has no events to miss.
        call_method(&event, "addListener", &Array::of1(callback.as_ref())).ok();
        Self { event, callback }
    }

    /// Listens for as long as this context lives.
    pub fn forever(self) {
        std::mem::forget(self);
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        call_method(&self.event, "removeListener", &Array::of1(self.callback.as_ref())).ok();
    }
}

/// Listens to an event such as `tabs.onRemoved`. The handler gets its first three arguments.
pub fn listen(path: &str, handler: impl Fn([JsValue; 3]) + 'static) -> Listener {
    Listener::new(lookup(path), handler)
}
