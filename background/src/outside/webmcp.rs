//! The tools that a page registers with WebMCP.

use js_sys::Reflect;
use protocol::{
    output::{Output, Status},
    outside::Tool,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use super::Page;

#[wasm_bindgen(raw_module = "../webmcp.js")]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = useModelContext)]
    static PROBE: JsValue;
}

#[derive(Serialize)]
struct Raw(#[serde(with = "serde_wasm_bindgen::preserve")] JsValue);

#[derive(Deserialize)]
struct Injected {
    result: Option<String>,
}

/// It runs only in the document that the gate judged, and not in one that has replaced it.
async fn probe(page: &Page, arguments: Value) -> Option<Value> {
    let target = json!({ "tabId": page.tab, "documentIds": [page.document_id] });
    let injection =
        json!({ "target": target, "world": "MAIN", "injectImmediately": true, "args": arguments });
    let injection = chrome::to_js(&injection).ok()?;
    PROBE.with(|probe| Reflect::set(&injection, &"func".into(), probe)).ok()?;
    let mut frames: Vec<Injected> =
        chrome::call("scripting.executeScript", (Raw(injection),)).await.ok()?;
    serde_json::from_str(&frames.pop()?.result?).ok()
}

pub async fn list(page: &Page) -> Vec<Value> {
    probe(page, json!([]))
        .await
        .and_then(|tools| serde_json::from_value(tools).ok())
        .unwrap_or_default()
}

pub async fn call(page: &Page, tool: &Tool, arguments: &Value) -> Output {
    #[derive(Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Answer {
        Returned(String),
        Threw(String),
        Missing,
    }
    let answer = probe(page, json!([tool.own_name(), arguments.to_string()])).await;
    let unknown = |cause: &str| {
        let text = format!("{cause} Outcome unknown: look at the page before repeating it.");
        Output::new(Status::Unknown, text)
    };
    match answer.and_then(|answer| serde_json::from_value(answer).ok()) {
        Some(Answer::Returned(text)) => agent::outside::page_result(&text),
        Some(Answer::Threw(error)) => {
            unknown(&format!("The tool failed: {}.", protocol::text::clip(&error, 500)))
        }
        Some(Answer::Missing) => Output::failed("The page no longer offers that tool."),
        None => unknown("The page was left before the tool answered."),
    }
}
