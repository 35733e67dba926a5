//! `chrome.downloads`.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Result, call};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Download {
    pub id: i32,
    pub url: String,
    pub final_url: String,
    /// The whole path, which is empty until it is decided.
    pub filename: String,
    /// `in_progress`, `interrupted` or `complete`.
    pub state: String,
    pub error: Option<String>,
    pub bytes_received: f64,
    /// -1 or 0 while it is unknown.
    pub total_bytes: f64,
}

pub async fn search(query: Value) -> Result<Vec<Download>> {
    call("downloads.search", (query,)).await
}

pub async fn start(url: &str) -> Result<i32> {
    call("downloads.download", (json!({ "url": url }),)).await
}
