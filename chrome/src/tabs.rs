//! `chrome.tabs`.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Result, call, run};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Tab {
    pub id: i32,
    pub window_id: i32,
    pub url: String,
    pub title: String,
    pub active: bool,
    pub discarded: bool,
    pub incognito: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Query {
    pub active: Option<bool>,
    pub window_id: Option<i32>,
    pub current_window: Option<bool>,
    pub last_focused_window: Option<bool>,
}

pub async fn get(id: i32) -> Result<Tab> {
    call("tabs.get", (id,)).await
}

pub async fn query(query: Query) -> Result<Vec<Tab>> {
    call("tabs.query", (query,)).await
}

/// The tab that the user is looking at now, however much later this is awaited.
pub fn in_front() -> impl Future<Output = Result<Option<Tab>>> {
    let query = Query { active: Some(true), last_focused_window: Some(true), ..Query::default() };
    let tabs = call::<Vec<Tab>, _>("tabs.query", (query,));
    async { Ok(tabs.await?.pop()) }
}

/// Opens a tab without showing it.
pub async fn create_hidden(url: &str, window: Option<i32>) -> Result<Tab> {
    let mut properties = json!({ "url": url, "active": false });
    if let Some(window) = window {
        properties["windowId"] = window.into();
    }
    call("tabs.create", (properties,)).await
}

pub async fn navigate(id: i32, url: &str) -> Result<()> {
    run("tabs.update", (id, json!({ "url": url }))).await
}
