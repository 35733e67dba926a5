//! How a chat is laid out in the database, and the journal that writes it there.

use agent::{Conversation, Journal};
use protocol::{
    Timestamp,
    chat::{Chat, ChatId, Entry},
    file::{Dataset, Image},
    model::Message,
    panel::Event,
};
use serde::Serialize;

use crate::{Result, platform, worker::worker};

/// Chats are listed from here, without their timelines.
pub const HEADERS: &str = "chat/";

/// The keys of one chat.
#[derive(Clone)]
pub struct Keys(pub ChatId);

impl Keys {
    pub fn header(&self) -> String {
        format!("{HEADERS}{}", self.0)
    }

    /// Everything but the header lies under this.
    pub fn parts(&self) -> String {
        format!("part/{}/", self.0)
    }

    pub fn entries(&self) -> String {
        self.parts() + "entry/"
    }

    fn messages(&self) -> String {
        self.parts() + "message/"
    }

    pub fn files(&self) -> String {
        self.parts() + "file/"
    }

    pub fn trail(&self) -> String {
        self.parts() + "trail"
    }

    fn keep(&self, value: &impl Serialize) -> String {
        let key = format!("{}kept/{}", self.parts(), platform::new_id());
        worker().db.put(key.clone(), value);
        key
    }

    /// A chat that was never written to opens empty.
    pub async fn load(&self) -> Result<Conversation> {
        let db = &worker().db;
        let (header, entries, messages) = (self.header(), self.entries(), self.messages());
        let (chat, entries, history) =
            futures::try_join!(db.get(&header), db.list(&entries, None), db.list(&messages, None))?;
        Ok(self.conversation(chat, entries, history))
    }

    pub fn conversation(
        &self,
        chat: Option<Chat>,
        entries: Vec<Entry>,
        history: Vec<Message>,
    ) -> Conversation {
        let chat = chat.unwrap_or_else(|| Chat {
            id: self.0.clone(),
            updated: platform::now(),
            ..Chat::default()
        });
        Conversation::new(chat, entries, history, Box::new(self.clone()))
    }
}

/// Keys sort as text.
fn padded(index: usize) -> String {
    format!("{index:08}")
}

impl Journal for Keys {
    fn now(&self) -> Timestamp {
        platform::now()
    }

    fn chat(&self, chat: &Chat) {
        worker().db.put(self.header(), chat);
        if let Some(live) = worker().chats.loaded(&self.0) {
            live.announce();
        }
    }

    fn entry(&self, entry: &Entry) {
        worker().db.put(self.entries() + &padded(entry.index as usize), entry);
        worker()
            .views
            .tell(&self.0, || Event::Entry { chat: self.0.clone(), entry: entry.clone() });
    }

    fn append(&self, entry: u32, text: &str) {
        worker().views.tell(&self.0, || Event::Append {
            chat: self.0.clone(),
            entry,
            text: text.into(),
        });
    }

    fn message(&self, index: usize, message: &Message) {
        worker().db.put(self.messages() + &padded(index), message);
    }

    fn drop_entries(&self, from: u32) {
        worker().db.delete_under(&self.entries(), &padded(from as usize));
        worker().views.tell(&self.0, || Event::Truncated { chat: self.0.clone(), length: from });
    }

    fn drop_history(&self) {
        worker().db.delete_under(&self.messages(), "");
    }

    fn image(&self, image: &Image) -> String {
        self.keep(image)
    }

    fn dataset(&self, dataset: &Dataset) -> String {
        self.keep(dataset)
    }
}
