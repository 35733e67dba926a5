//! Taking on the tabs that a page or the caller opens.

use std::rc::Rc;

use protocol::{TabId, text::clip};
use serde_json::json;

use super::{address::BLANK, frame::Frame, navigation::START_MS, settle::SETTLE_MS};
use crate::{
    browser::{ignore, tab::Tab},
    call::Call,
    failure::Result,
    tools::downloads,
};

/// A new tab whose first answer is a download closes by itself within this time.
const CLOSING_MS: u32 = 2000;

impl Call<'_> {
    /// Takes on a tab that the page opened, and makes it the current one.
    pub(super) async fn follow_new_tab(&self, opener: &Tab, id: TabId) -> Option<String> {
        let tab = self.adopt(id, Some(opener.id)).await.ok()?;
        let mark = tab.mark();
        // A tab that was opened for a download may have closed before it was leased.
        if chrome::tabs::get(id).await.is_err() {
            self.holder.engine.on_removed(id);
        }
        // Its first navigation began before the lease did, so its events may have been missed.
        for _ in 0..100 {
            let arrived = Frame::top(&tab).await.is_ok_and(|frame| frame.url != BLANK);
            if arrived || tab.until(30, |state| state.closed || state.load_error.is_some()).await {
                break;
            }
        }
        if let Ok(frame) = Frame::top(&tab).await
            && self.supervisor.admit(&frame.url).is_ok()
        {
            tab.attach().await.ok();
            self.ready(&tab).await.ok();
            self.follow_top(&tab, tab.mark(), &mut Vec::new()).await.ok();
        }
        if tab.state().load_error.as_ref().is_some_and(|(_, error)| error.contains("ERR_ABORTED")) {
            tab.until(CLOSING_MS, |state| state.closed).await;
        }
        if tab.state().closed {
            let recent = downloads::since(self, mark.time - f64::from(SETTLE_MS)).await;
            return Some(recent.unwrap_or_else(|| "It opened a tab that closed again.".into()));
        }
        Some(format!("It opened tab {id}, which is now the current tab."))
    }

    /// Makes a new tab this session's own, and its current one.
    pub async fn adopt(&self, id: TabId, opener: Option<TabId>) -> Result<Rc<Tab>> {
        self.holder.state.borrow_mut().opened.push((id, opener));
        let tab = self.holder.switch_to(id)?;
        let holder = self.holder.clone();
        ignore(async move {
            // Pop-up windows have no groups, and the user may have closed ours.
            let known = holder.state.borrow().group;
            let window = chrome::tabs::get(id).await?.window_id;
            if let Some(group) = known
                && let Ok(details) =
                    chrome::call::<serde_json::Value, _>("tabGroups.get", (group,)).await
                && details["windowId"] == window
            {
                return chrome::run("tabs.group", (json!({ "tabIds": [id], "groupId": group }),))
                    .await;
            }
            let group: i32 = chrome::call(
                "tabs.group",
                (json!({ "tabIds": [id], "createProperties": { "windowId": window } }),),
            )
            .await?;
            holder.state.borrow_mut().group = Some(group);
            chrome::run(
                "tabGroups.update",
                (group, json!({ "title": clip(&holder.label, 30), "color": "cyan" })),
            )
            .await
        });
        Ok(tab)
    }

    /// Opens a blank tab in the background, beside the current one.
    pub async fn open_blank(&self) -> Result<Rc<Tab>> {
        let state = self.holder.state.borrow().clone();
        let opener = state.current.filter(|_| !state.borrowed);
        let window = match opener {
            Some(id) => chrome::tabs::get(id).await.ok().map(|tab| tab.window_id),
            None => None,
        };
        let created = chrome::tabs::create_hidden(BLANK, window).await?;
        self.adopt_blank(created.id, opener).await
    }

    /// Adopts a tab that is loading a blank page, which must not be mistaken for the next one.
    pub async fn adopt_blank(&self, id: TabId, opener: Option<TabId>) -> Result<Rc<Tab>> {
        let tab = self.adopt(id, opener).await?;
        if chrome::navigation::top_frame(id).await?.is_none_or(|frame| frame.url != BLANK) {
            tab.until(START_MS, |state| state.generation(0) > 0 || state.closed).await;
        }
        Ok(tab)
    }
}
