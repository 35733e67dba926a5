//! Our items in the browser's context menus.

use std::cell::RefCell;

use agent::gate::origin_of;
use chrome::tabs::Tab;
use protocol::{
    chat::Quote,
    panel::{Access, Event},
    text::clip,
};
use serde::Deserialize;
use serde_json::json;

use super::opening;
use crate::{Error, Result, platform::tell, worker::worker};

const ASK: &str = "ask";
const WINDOW: &str = "window";
/// A few pages of text. The agent can read the rest on the page itself.
const MAX_QUOTE_CHARS: usize = 8_000;

thread_local! {
    /// The selection that no panel has taken yet, and its window if that is known.
    static WAITING: RefCell<Option<(Option<i32>, Quote)>> = RefCell::default();
}

#[derive(Deserialize)]
pub struct Click {
    info: Info,
    tab: Option<Tab>,
    /// The browser would not open the side panel.
    refused: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Info {
    menu_item_id: String,
    page_url: Option<String>,
    frame_url: Option<String>,
    selection_text: Option<String>,
}

pub async fn install() -> Result<()> {
    chrome::run("contextMenus.removeAll", [(); 0]).await?;
    let ask = json!({
        "id": ASK,
        "title": "Ask Outrigger",
        "contexts": ["selection"],
        "documentUrlPatterns": ["http://*/*", "https://*/*"],
    });
    let window = json!({ "id": WINDOW, "title": "Open in a window", "contexts": ["action"] });
    [ask, window].into_iter().for_each(|item| tell("contextMenus.create", (item,)));
    Ok(())
}

pub async fn follow(Click { info, tab, refused }: Click) -> Result<()> {
    if info.menu_item_id == WINDOW {
        return opening::show_window().await;
    }
    // The viewer of a PDF is in no tab.
    let tab = tab.filter(|tab| tab.id >= 0);
    match quote(info, tab.as_ref()) {
        Ok(quote) => {
            WAITING.set(Some((tab.map(|tab| tab.window_id), quote)));
            worker().views.broadcast(&Event::Quoted);
        }
        Err(error) => worker().views.report(&error),
    }
    opening::reveal(refused).await
}

fn quote(info: Info, tab: Option<&Tab>) -> Result<Quote> {
    let source = info.frame_url.or(info.page_url).unwrap_or_default();
    for address in tab.map(|tab| &tab.url).into_iter().chain([&source]) {
        if let Access::Internal { reason } | Access::Sensitive { reason } =
            worker().settings.access(address)
        {
            return Err(Error::Invalid(format!(
                "The selection was not taken. {reason} See Options → Safety."
            )));
        }
    }
    let text = clip(info.selection_text.unwrap_or_default().trim(), MAX_QUOTE_CHARS);
    Ok(Quote { origin: origin_of(&source), text })
}

pub fn take_quote(window: i32) -> Option<Quote> {
    let is_there = |waiting: &mut (Option<i32>, Quote)| waiting.0.is_none_or(|id| id == window);
    WAITING.with_borrow_mut(|waiting| waiting.take_if(is_there)).map(|(_, quote)| quote)
}
