//! Shows the chat: in the side panel or, where that does not appear, in a window.
//!
//! Some browsers accept a request for the side panel, and even load its page, but show nothing.
//! So the proof comes from the page: once it has been drawn as a side panel, it turns
//! `openPanelOnActionClick` on, and from then on the browser opens and closes it by itself.

use chrome::runtime;
use futures::lock::Mutex;
use serde::Deserialize;
use serde_json::json;

use crate::{
    Result,
    platform::{now, sleep},
    store::records::PASSING,
};

/// How long a side panel may take to be drawn for the first time.
const PATIENCE_MS: u64 = 4_000;
const POLL_MS: u64 = 100;
/// Present once that time has run out, so that later clicks need not wait.
const NO_SIDE_PANEL: &str = "no-side-panel";

/// Follows a request for the side panel, which the browser may have `refused`.
pub async fn reveal(refused: bool) -> Result<()> {
    if refused || !side_panel_appears().await? {
        show_window().await?;
    }
    Ok(())
}

async fn side_panel_appears() -> Result<bool> {
    let has_failed = PASSING.get::<bool>(NO_SIDE_PANEL).await?.is_some();
    let deadline = now() + if has_failed { 0 } else { PATIENCE_MS };
    while !has_been_drawn().await {
        if now() >= deadline {
            return PASSING.set(NO_SIDE_PANEL, &true).await.map(|()| false);
        }
        sleep(POLL_MS).await;
    }
    Ok(true)
}

async fn has_been_drawn() -> bool {
    let behaviour = chrome::call::<serde_json::Value, _>("sidePanel.getPanelBehavior", [(); 0]);
    behaviour.await.is_ok_and(|behaviour| behaviour["openPanelOnActionClick"] == true)
}

/// Brings the chat's window to the front, or opens one.
pub async fn show_window() -> Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Tab {
        window_id: i32,
        url: Option<String>,
        pending_url: Option<String>,
    }
    // A double click must not open two.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().await;
    let url = format!("{}/panel.html", runtime::origin());
    let pop_ups: Vec<Tab> = chrome::call("tabs.query", (json!({ "windowType": "popup" }),)).await?;
    let is_ours = |tab: &Tab| tab.pending_url.as_ref().or(tab.url.as_ref()) == Some(&url);
    match pop_ups.into_iter().find(is_ours) {
        Some(tab) => {
            chrome::run("windows.update", (tab.window_id, json!({ "focused": true }))).await?
        }
        None => {
            let window = json!({ "url": url, "type": "popup", "width": 420, "height": 720 });
            chrome::run("windows.create", (window,)).await?
        }
    }
    Ok(())
}
