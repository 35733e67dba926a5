//! Leads the user to the panel when something there waits for them.

use std::cell::Cell;

use agent::Ending;
use futures::channel::oneshot;
use protocol::{
    chat::{ChatId, Outcome},
    panel::Event,
};
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::{
    Result,
    chats::{self, LiveChat},
    panel::opening,
    platform::{new_id, tell},
    worker::worker,
};

thread_local! {
    static WAITING: Cell<usize> = const { Cell::new(0) };
}

/// Clears the badge that a killed worker left.
pub fn reset() {
    set_badge(WAITING.get());
}

fn set_badge(waiting: usize) {
    WAITING.set(waiting);
    let text = if waiting == 0 { String::new() } else { waiting.to_string() };
    tell("action.setBadgeBackgroundColor", (json!({ "color": "#c2410c" }),));
    tell("action.setBadgeText", (json!({ "text": text }),));
}

/// Counts on the toolbar's badge until it is dropped.
pub struct Summons(String);

impl Summons {
    /// Also shows a notification, unless a panel already shows `chat` (or, for `None`, anything).
    pub fn new(title: &str, message: &str, chat: Option<&ChatId>) -> Self {
        set_badge(WAITING.get() + 1);
        let id = format!("{}/{}", chat.map_or("", String::as_str), new_id());
        if !worker().views.show(chat) {
            notify(&id, title, message);
        }
        Self(id)
    }
}

impl Drop for Summons {
    fn drop(&mut self) {
        set_badge(WAITING.get().saturating_sub(1));
        tell("notifications.clear", (&self.0,));
    }
}

/// Tells the user how a run that they started ends, if no panel shows its chat by then.
pub fn report_ending(chat: &LiveChat, ending: oneshot::Receiver<Ending>) {
    let (id, title) = (chat.id.clone(), chat.conversation.chat().title.clone());
    spawn_local(async move {
        if let Ok(Ending { outcome, .. }) = ending.await
            && outcome != Outcome::Stopped
            && !worker().views.show(Some(&id))
        {
            notify(&format!("{id}/{}", new_id()), outcome.label(), &title);
        }
    });
}

/// `id` starts with the chat to open when the notification is clicked, and a slash.
pub fn notify(id: &str, title: &str, message: &str) {
    let options =
        json!({ "type": "basic", "iconUrl": "/icons/128.png", "title": title, "message": message });
    tell("notifications.create", (id, options));
}

#[derive(Deserialize)]
pub struct Click {
    notification: String,
    /// The browser would not open the side panel.
    refused: bool,
}

/// Shows what a clicked notification was about.
pub async fn follow(Click { notification, refused }: Click) -> Result<()> {
    #[derive(Deserialize)]
    struct Window {
        id: i32,
    }
    if let Some(chat) = notification.split('/').next().filter(|chat| !chat.is_empty()) {
        let chat = chat.to_owned();
        chats::show_next(&chat);
        worker().views.broadcast(&Event::Show { chat });
    }
    let window: Window = chrome::call("windows.getLastFocused", [(); 0]).await?;
    tell("windows.update", (window.id, json!({ "focused": true })));
    opening::reveal(refused).await
}
