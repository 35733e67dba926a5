//! JSON by way of the browser's own parser and writer, which are faster than lowered code and
//! add nothing to the script.

use protocol::page::Problem;
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::JsValue;

use crate::dom::Dynamic;

fn problem(error: impl Into<JsValue>) -> Problem {
    Problem::Browser(error.into().string("message"))
}

pub fn value(data: &impl Serialize) -> Result<JsValue, Problem> {
    data.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).map_err(problem)
}

pub fn text(data: &impl Serialize) -> JsValue {
    value(data).ok().and_then(|value| js_sys::JSON::stringify(&value).ok()).into()
}

pub fn parse<T: DeserializeOwned>(text: &JsValue) -> Result<T, Problem> {
    let value = crate::dom::window().prop("JSON").try_call("parse", &[text])?;
    serde_wasm_bindgen::from_value(value).map_err(problem)
}
