//! `chrome.debugger`.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Result, call, run};

pub async fn attach(tab: i32) -> Result<()> {
    run("debugger.attach", (json!({ "tabId": tab }), "1.3")).await
}

pub fn detach(tab: i32) -> impl Future<Output = Result<()>> {
    run("debugger.detach", (json!({ "tabId": tab }),))
}

/// Sends a DevTools Protocol command at once. Commands reach the tab in the order sent.
pub fn send<T: DeserializeOwned>(
    tab: i32,
    method: &str,
    params: Value,
) -> impl Future<Output = Result<T>> + use<T> {
    call("debugger.sendCommand", (json!({ "tabId": tab }), method.to_owned(), params))
}
