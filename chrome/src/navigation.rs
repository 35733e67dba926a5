//! `chrome.webNavigation`.

use serde::Deserialize;
use serde_json::json;

use crate::{Result, call};

/// A frame, or an event in one.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Frame {
    pub tab_id: i32,
    pub frame_id: i32,
    pub document_id: String,
    pub parent_document_id: String,
    pub url: String,
    /// Why the navigation failed, in `onErrorOccurred`.
    pub error: String,
    /// The opener, in `onCreatedNavigationTarget`.
    pub source_tab_id: i32,
    /// What led to the navigation, in `onCommitted`.
    pub transition_type: String,
    pub transition_qualifiers: Vec<String>,
}

/// Returns `None` for a tab that has no page in memory.
pub async fn top_frame(tab: i32) -> Result<Option<Frame>> {
    call("webNavigation.getFrame", (json!({ "tabId": tab, "frameId": 0 }),)).await
}

pub async fn frames(tab: i32) -> Result<Vec<Frame>> {
    let frames: Option<_> = call("webNavigation.getAllFrames", (json!({ "tabId": tab }),)).await?;
    Ok(frames.unwrap_or_default())
}
