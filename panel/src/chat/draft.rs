//! The message being written.
//!
//! The worker stores the text. Until it says that it has, a copy stays in this page's own
//! storage, which is written at once and so outlasts a dead worker and a closed panel.

use chrome::tabs::Tab;
use leptos::{prelude::*, task::spawn_local};
use protocol::{
    chat::{ChatId, Mention, Quote},
    file::File,
    panel::{Enclosures, Request},
};
use serde::de::IgnoredAny;

use crate::{app::page_storage, worker};

#[derive(Clone, Copy)]
pub struct Draft {
    chat: Memo<Option<ChatId>>,
    pub text: RwSignal<String>,
    pub mentions: RwSignal<Vec<Tab>>,
    pub files: RwSignal<Vec<File>>,
    pub quote: RwSignal<Option<Quote>>,
    /// How many files are still being read.
    pub reading: RwSignal<usize>,
}

impl Draft {
    pub fn new(chat: Memo<Option<ChatId>>) -> Self {
        let (text, mentions, files, quote, reading) = Default::default();
        Draft { chat, text, mentions, files, quote, reading }
    }

    pub fn set(self, text: String) {
        self.text.set(text.clone());
        let Some(chat) = self.chat.get_untracked() else { return };
        page_storage().map(|storage| storage.set_item(&key(&chat), &text));
        let request = Request::SaveDraft { chat: chat.clone(), draft: text.clone() };
        let reply = worker::request::<IgnoredAny>(request);
        spawn_local(async move {
            if reply.await.is_ok() && unsaved(&chat) == Some(text) {
                forget(&chat);
            }
        });
    }

    /// Adds a line, keeping whatever is there.
    pub fn add(self, text: &str) {
        let before = self.text.get_untracked();
        self.set(if before.is_empty() { text.into() } else { format!("{before}\n{text}") });
    }

    pub fn mentioned(self) -> Vec<Mention> {
        self.mentions.get_untracked().into_iter().map(|tab| (tab.id, tab.url)).collect()
    }

    /// Stores the files, mentions and selection, after a change to them.
    pub fn save_enclosures(self) {
        let Some(chat) = self.chat.get_untracked() else { return };
        let (files, quote) = (self.files.get_untracked(), self.quote.get_untracked());
        let enclosures = Enclosures { files, mentions: self.mentioned(), quote };
        // If the worker has died, they are stored again on reconnecting.
        drop(worker::request::<IgnoredAny>(Request::SaveEnclosures { chat, enclosures }));
    }

    fn load_enclosures(self, chat: ChatId) {
        *self.reading.write() += 1;
        spawn_local(async move {
            let stored = worker::request(Request::Enclosures { chat: chat.clone() }).await;
            let Enclosures { files, mentions, quote } = stored.unwrap_or_default();
            let mut tabs = Vec::new();
            for (id, url) in mentions {
                tabs.extend(chrome::tabs::get(id).await.ok().filter(|tab| tab.url == url));
            }
            if self.chat.get_untracked() == Some(chat) {
                self.files.write().extend(files);
                self.mentions.write().extend(tabs);
                // A selection that has just been made wins, and was stored without the rest.
                match self.quote.get_untracked() {
                    Some(_) => self.save_enclosures(),
                    None => self.quote.set(quote),
                }
            }
            *self.reading.write() -= 1;
        });
    }

    /// Takes up the draft of a chat that has just been opened, or opened again.
    pub fn opened(self, previous: Option<ChatId>, stored: String) {
        let Some(chat) = self.chat.get_untracked() else { return };
        let typed = self.text.get_untracked();
        let kept = unsaved(&chat).unwrap_or_else(|| stored.clone());
        if previous.as_ref() != Some(&chat) {
            self.load_enclosures(chat.clone());
        } else if !self.files.read_untracked().is_empty()
            || !self.mentions.read_untracked().is_empty()
            || self.quote.read_untracked().is_some()
        {
            self.save_enclosures();
        }
        let text = match previous {
            None => kept + &typed,
            Some(previous) if previous == chat => typed,
            Some(_) => {
                self.mentions.write().clear();
                self.files.write().clear();
                self.quote.set(None);
                kept
            }
        };
        if text == stored {
            forget(&chat);
            self.text.set(text);
        } else {
            self.set(text);
        }
    }
}

fn key(chat: &str) -> String {
    format!("draft:{chat}")
}

fn unsaved(chat: &str) -> Option<String> {
    page_storage()?.get_item(&key(chat)).ok()?
}

/// Drops this page's copy of a chat's draft.
pub fn forget(chat: &str) {
    page_storage().map(|storage| storage.remove_item(&key(chat)));
}
