//! The open chat, kept equal to the worker's copy.

use chrome::tabs::Tab;
use leptos::{prelude::*, task::spawn_local};
use protocol::{
    chat::{Activity, Body, ChatId, ChatState, Entry},
    panel::{Access, Event, Opened, Request, UserMessage},
    provider::ModelName,
};
use serde::de::IgnoredAny;

use super::{draft::Draft, quote};
use crate::{
    app::{App, set_if_changed, shown_tab},
    widgets::focus,
    worker::{self, News},
};

/// An entry in a signal of its own, so that a change to it touches no other row.
#[derive(Clone)]
pub struct Row {
    /// Unlike the index, this is not reused after a rewind or by another chat.
    pub key: u64,
    pub entry: ArcRwSignal<Entry>,
}

#[derive(Clone, Copy)]
pub struct Session {
    pub app: App,
    pub draft: Draft,
    pub state: RwSignal<ChatState>,
    pub rows: RwSignal<Vec<Row>>,
    /// `None` until a chat has been opened.
    pub id: Memo<Option<ChatId>>,
    pub running: Memo<bool>,
    /// The tab that a message would go to, and whether the agent may work there.
    pub tab: Memo<Option<Tab>>,
    pub access: RwSignal<Option<Access>>,
    /// Text that has streamed in since the last frame, by entry.
    streamed: StoredValue<Vec<(u32, String)>>,
    last_key: StoredValue<u64>,
}

impl Session {
    pub fn start() -> Self {
        let app = App::default();
        let state = RwSignal::new(ChatState::default());
        let id = Memo::new(move |_| Some(state.read().chat.id.clone()).filter(|id| !id.is_empty()));
        let session = Session {
            app,
            draft: Draft::new(id),
            state,
            rows: RwSignal::default(),
            id,
            running: Memo::new(move |_| state.read().chat.activity != Activity::Idle),
            tab: Memo::new(move |_| {
                state.read().tab.map_or_else(|| app.shown.get(), |id| app.tab(id))
            }),
            access: RwSignal::default(),
            streamed: StoredValue::default(),
            last_key: StoredValue::default(),
        };
        let (connected, quoted) = (Trigger::new(), Trigger::new());
        app.start(move |news| match news {
            News::Connected => {
                session.open(id.get_untracked());
                connected.notify();
            }
            News::Event(event) if matches!(*event, Event::Quoted) => quoted.notify(),
            News::Event(event) => session.apply(*event),
            News::Unreachable => {}
        });
        session.watch_access(connected);
        quote::collect(session, quoted);
        session
    }

    /// Follows one part of the state.
    pub fn select<T: PartialEq + Send + Sync + 'static>(
        self,
        part: fn(&ChatState) -> T,
    ) -> Memo<T> {
        Memo::new(move |_| self.state.with(part))
    }

    /// The model that the next message would use.
    pub fn model(self) -> Option<ModelName> {
        let picked = self.state.read().chat.model.clone();
        picked.or_else(|| self.app.settings.read().as_ref()?.model.clone())
    }

    pub fn entry(self, index: u32) -> Option<Entry> {
        self.rows.with(|rows| rows.get(index as usize).map(|row| row.entry.get()))
    }

    /// Makes a request about the open chat.
    pub fn tell(self, request: impl FnOnce(ChatId) -> Request) {
        if let Some(chat) = self.id.get_untracked() {
            self.app.tell(request(chat));
        }
    }

    pub fn open(self, chat: Option<ChatId>) {
        let named = chat.is_some();
        let reply = worker::request(Request::Open { chat });
        spawn_local(async move {
            match reply.await {
                Ok(opened) => self.show(opened),
                // Another panel may have deleted it.
                Err(_) if named => self.open(None),
                Err(error) => self.app.report(error),
            }
        });
    }

    pub fn new_chat(self) {
        self.app.dismiss_problem();
        self.app.ask(Request::NewChat, move |opened| self.show(opened));
        focus("message");
    }

    /// Sends a message about the tab that is shown at this moment, and says whether it arrived.
    pub async fn send(self, mut message: UserMessage) -> bool {
        let Some(chat) = self.id.get_untracked() else { return false };
        self.app.dismiss_problem();
        message.shown = shown_tab().await.map(|tab| tab.id);
        let sent = worker::request::<IgnoredAny>(Request::Send { chat, message }).await;
        sent.map_err(|error| self.app.report(error)).is_ok()
    }

    /// Sends `text` in place of the user's message at `entry` and all that followed it.
    pub fn resend(self, entry: u32, text: String) {
        let Some(chat) = self.id.get_untracked() else { return };
        spawn_local(async move {
            self.app.dismiss_problem();
            let shown = shown_tab().await.map(|tab| tab.id);
            let request = Request::Resend { chat, entry, text: text.clone(), shown };
            if let Err(error) = worker::request::<IgnoredAny>(request).await {
                self.app.report(error);
                self.draft.add(&text);
            }
        });
        focus("message");
    }

    pub fn resume(self) {
        spawn_local(async move {
            let shown = shown_tab().await.map(|tab| tab.id);
            self.tell(|chat| Request::Resume { chat, shown });
        });
        focus("message");
    }

    /// After a reconnection the rows are kept, and with them what is expanded or selected.
    fn show(self, Opened { state, entries }: Opened) {
        let previous = self.id.get_untracked();
        let same = previous.as_ref() == Some(&state.chat.id);
        let stored_draft = state.chat.draft.clone();
        self.streamed.write_value().clear();
        set_if_changed(self.state, state);
        if same {
            self.rows.write().truncate(entries.len());
            entries.into_iter().for_each(|entry| self.put(entry));
        } else {
            self.rows.set(entries.into_iter().map(|entry| self.new_row(entry)).collect());
        }
        self.draft.opened(previous, stored_draft);
    }

    fn apply(self, event: Event) {
        let is_open = |chat: &ChatId| self.state.read_untracked().chat.id == *chat;
        match event {
            Event::State { state } if is_open(&state.chat.id) => set_if_changed(self.state, state),
            Event::Entry { chat, entry } if is_open(&chat) => {
                self.flush();
                self.put(entry);
            }
            Event::Append { chat, entry, text } if is_open(&chat) => {
                if self.streamed.read_value().is_empty() {
                    request_animation_frame(move || self.flush());
                }
                self.streamed.write_value().push((entry, text));
            }
            Event::Show { chat } => self.open(Some(chat)),
            Event::Truncated { chat, length } if is_open(&chat) => {
                self.flush();
                self.rows.write().truncate(length as usize);
            }
            _ => {}
        }
    }

    fn row(self, index: u32) -> Option<Row> {
        self.rows.read_untracked().get(index as usize).cloned()
    }

    fn put(self, entry: Entry) {
        match self.row(entry.index) {
            Some(row) if *row.entry.read_untracked() == entry => {}
            Some(row) => row.entry.set(entry),
            None => self.rows.write().push(self.new_row(entry)),
        }
    }

    fn new_row(self, entry: Entry) -> Row {
        *self.last_key.write_value() += 1;
        Row { key: self.last_key.get_value(), entry: ArcRwSignal::new(entry) }
    }

    fn flush(self) {
        let streamed = std::mem::take(&mut *self.streamed.write_value());
        for (index, more) in streamed {
            if let Some(row) = self.row(index)
                && let Body::Assistant { text } = &mut row.entry.write().body
            {
                text.push_str(&more);
            }
        }
    }

    fn watch_access(self, connected: Trigger) {
        let url = Memo::new(move |_| self.tab.get().map(|tab| tab.url));
        Effect::new(move || {
            connected.track();
            self.app.settings.track();
            let Some(asked) = url.get() else { return self.access.set(None) };
            let reply = worker::request(Request::CheckAccess { url: asked.clone() });
            spawn_local(async move {
                let access = reply.await.ok();
                if url.get_untracked() == Some(asked) {
                    set_if_changed(self.access, access);
                }
            });
        });
    }
}
