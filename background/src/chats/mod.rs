//! Chats: which are in memory, and finding the rest.

mod journal;
mod live;
mod principal;
mod services;
mod task;

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use protocol::{
    chat::{Activity, Body, Chat, ChatId, Entry, Outcome},
    panel::Enclosures,
};
use serde::de::DeserializeOwned;

use self::journal::HEADERS;
pub use self::{journal::Keys, live::LiveChat, principal::ChatPrincipal, task::Order};
use crate::{
    Error, Result, platform,
    store::records::PASSING,
    worker::{in_background, worker},
};

const LAST_SHOWN: &str = "last-chat";

/// A chat stays in memory while it runs or is shown.
#[derive(Default)]
pub struct Chats(RefCell<HashMap<ChatId, Rc<LiveChat>>>);

fn is_working(chat: &Chat) -> bool {
    !matches!(chat.activity, Activity::Idle | Activity::Paused { .. })
}

impl Chats {
    pub fn loaded(&self, id: &ChatId) -> Option<Rc<LiveChat>> {
        self.0.borrow().get(id).cloned()
    }

    pub fn all_loaded(&self) -> Vec<Rc<LiveChat>> {
        self.0.borrow().values().cloned().collect()
    }

    pub async fn get(&self, id: &ChatId) -> Result<Rc<LiveChat>> {
        if let Some(chat) = self.loaded(id) {
            return Ok(chat);
        }
        let (keys, tabs_key) = (Keys(id.clone()), live::tabs_key(id));
        let (conversation, tabs) = futures::try_join!(keys.load(), PASSING.get(&tabs_key))?;
        // Two panels may have asked at once.
        if let Some(chat) = self.loaded(id) {
            return Ok(chat);
        }
        if is_working(&conversation.chat()) {
            conversation.end(
                Outcome::Interrupted,
                "The browser ended the agent in mid-run. Check the page, then resume.",
            );
        }
        Ok(self.insert(LiveChat::new(conversation, tabs.unwrap_or_default())))
    }

    pub fn create(&self) -> Rc<LiveChat> {
        let conversation = Keys(platform::new_id()).conversation(None, Vec::new(), Vec::new());
        self.insert(LiveChat::new(conversation, Default::default()))
    }

    fn insert(&self, chat: LiveChat) -> Rc<LiveChat> {
        let chat = Rc::new(chat);
        self.0.borrow_mut().insert(chat.id.clone(), chat.clone());
        chat
    }

    /// A chat that waits for an approval comes first, since the badge led the user here.
    pub async fn last_shown(&self) -> Result<Rc<LiveChat>> {
        if let Some(waiting) = self
            .all_loaded()
            .into_iter()
            .find(|chat| chat.conversation.chat().activity == Activity::Approval)
        {
            return Ok(waiting);
        }
        match worker().db.get(LAST_SHOWN).await? {
            Some(id) => self.get(&id).await,
            None => Ok(self.create()),
        }
    }

    pub async fn delete(&self, id: &ChatId) -> Result<()> {
        let (db, keys) = (&worker().db, Keys(id.clone()));
        if let Some(chat) = self.loaded(id) {
            chat.stop();
        }
        self.0.borrow_mut().remove(id);
        db.delete(&keys.header());
        db.delete_under(&keys.parts(), "");
        // A chat's tabs, and a replay that has secret values, are kept outside the database.
        crate::procedures::forget(id);
        let tabs = live::tabs_key(id);
        in_background(async move { PASSING.remove(&tabs).await });
        db.flush().await
    }

    pub fn evict(&self) {
        let in_use = |id: &ChatId, chat: &Rc<LiveChat>| {
            Rc::strong_count(chat) > 1 || worker().views.show(Some(id))
        };
        // Dropping a chat's session reports back here, so it happens after the borrow ends.
        let evicted: Vec<_> =
            self.0.borrow_mut().extract_if(|id, chat| !in_use(id, chat)).collect();
        drop(evicted);
    }

    pub fn refresh_profiles(&self) {
        self.all_loaded().iter().for_each(LiveChat::refresh_profile);
    }
}

/// Makes `chat` the one that a panel opens on.
pub fn show_next(chat: &ChatId) {
    worker().db.put(LAST_SHOWN.into(), chat);
}

/// Marks the runs that the last worker left unfinished.
pub async fn recover() -> Result<()> {
    let chats: Vec<Chat> = worker().db.sound(HEADERS, None).await?;
    for chat in chats.iter().filter(|chat| is_working(chat)) {
        worker().chats.get(&chat.id).await?;
    }
    worker().chats.evict();
    Ok(())
}

/// The chats that hold anything, and `query` in their title or messages, newest first.
pub async fn list(query: &str) -> Result<Vec<Chat>> {
    let (db, query) = (&worker().db, query.trim().to_lowercase());
    let holds = |text: &str| text.to_lowercase().contains(&query);
    let mentions = |entry: &Entry| match &entry.body {
        Body::User { text, .. } | Body::Assistant { text } => holds(text),
        _ => false,
    };
    let mut found = Vec::new();
    for chat in db.sound::<Chat>(HEADERS, None).await? {
        if chat.title.is_empty() && chat.draft.is_empty() {
            continue;
        }
        if holds(&chat.title)
            || db.sound(&Keys(chat.id.clone()).entries(), None).await?.iter().any(mentions)
        {
            found.push(chat);
        }
    }
    found.sort_by_key(|chat| std::cmp::Reverse(chat.updated));
    Ok(found)
}

fn enclosures_key(chat: ChatId) -> String {
    Keys(chat).parts() + "enclosures"
}

pub fn enclose(chat: ChatId, enclosures: &Enclosures) {
    worker().db.put(enclosures_key(chat), enclosures);
}

/// The files and tabs of a chat's draft.
pub async fn enclosures(chat: ChatId) -> Result<Enclosures> {
    Ok(worker().db.get(&enclosures_key(chat)).await?.unwrap_or_default())
}

/// A screenshot or dataset of a tool row.
pub async fn kept<T: DeserializeOwned>(key: &str) -> Result<T> {
    worker()
        .db
        .get(key)
        .await?
        .ok_or_else(|| Error::Invalid("That item was deleted with its chat.".into()))
}
