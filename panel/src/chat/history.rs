//! Earlier chats: search, open, rename, export and delete.

use leptos::{html, prelude::*};
use protocol::{
    chat::{Activity, Chat},
    panel::{Opened, Request},
};
use serde::de::IgnoredAny;
use web_sys::KeyboardEvent;

use super::{draft, session::Session, transcript::transcript};
use crate::{
    files, format,
    widgets::{Icon, autofocus, button, focus, icon_button, pressed_key},
};

/// The search box reaches older ones.
const MAX_LISTED: usize = 100;

pub fn title(chat: &Chat) -> String {
    if chat.title.is_empty() { "New chat".into() } else { chat.title.clone() }
}

#[derive(Clone, Copy)]
struct History {
    session: Session,
    dialog: NodeRef<html::Dialog>,
    query: RwSignal<String>,
    /// `None` while the dialog is closed or loading.
    chats: RwSignal<Option<Vec<Chat>>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Doing {
    Nothing,
    Renaming,
    Deleting,
}

pub fn history(session: Session) -> impl IntoView {
    let (dialog, query, chats) = Default::default();
    let history = History { session, dialog, query, chats };
    let open = move || {
        query.set(String::new());
        history.load();
        dialog.get().map(|dialog| dialog.show_modal());
        focus("history-search");
    };
    let search = move |event| {
        query.set(event_target_value(&event));
        history.load();
    };
    let note = move || match chats.read().as_ref()?.len() {
        0 if query.read().is_empty() => Some("No chats yet."),
        0 => Some("No chat has those words."),
        length => (length > MAX_LISTED).then_some("Search to find older chats."),
    };
    view! {
        {icon_button(Icon::History, "History", open)}
        <dialog
            class="history"
            aria-label="History"
            node_ref=dialog
            on:close=move |_: web_sys::Event| chats.set(None)
        >
            <div class="line">
                {icon_button(Icon::Back, "Back to the chat", move || history.close())}
                <input
                    id="history-search"
                    type="search"
                    aria-label="Search chats"
                    placeholder="Search chats"
                    prop:value=query
                    on:input=search
                />
            </div>
            {move || chats.read().is_some().then(|| session.app.problems())}
            <ul>
                <For
                    each=move || chats.get().unwrap_or_default().into_iter().take(MAX_LISTED)
                    key=|chat| (chat.id.clone(), chat.title.clone())
                    children=move |chat| history.row(chat)
                />
            </ul>
            <p class="muted" role="status">{note}</p>
        </dialog>
    }
}

impl History {
    fn load(self) {
        let query = self.query.get_untracked();
        self.session.app.ask(Request::ListChats { query: query.trim().into() }, move |chats| {
            if self.query.get_untracked() == query {
                self.chats.set(Some(chats));
            }
        });
    }

    fn close(self) {
        self.dialog.get_untracked().inspect(|dialog| dialog.close());
    }

    fn row(self, chat: Chat) -> impl IntoView {
        let doing = RwSignal::new(Doing::Nothing);
        let contents = move || match doing.get() {
            Doing::Nothing => self.summary(chat.clone(), doing).into_any(),
            Doing::Renaming => self.renamer(chat.clone(), doing).into_any(),
            Doing::Deleting => self.confirmation(chat.clone(), doing).into_any(),
        };
        view! { <li class="line">{contents}</li> }
    }

    fn summary(self, chat: Chat, doing: RwSignal<Doing>) -> impl IntoView {
        let id = StoredValue::new(chat.id.clone());
        let current = (self.session.id.get_untracked() == Some(chat.id.clone())).then_some("true");
        let when = match chat.activity {
            Activity::Idle => format::age(chat.updated, format::now()),
            _ => "Running".into(),
        };
        let open = move |_| {
            self.session.open(Some(id.get_value()));
            self.close();
            focus("message");
        };
        view! {
            <button type="button" class="stack grow" aria-current=current on:click=open>
                <b class="clip">{title(&chat)}</b><small>{when}</small>
            </button>
            <span class="actions">
                {icon_button(Icon::Edit, "Rename", move || doing.set(Doing::Renaming))}
                {icon_button(Icon::Download, "Export", move || self.export(id.get_value()))}
                {icon_button(Icon::Trash, "Delete", move || doing.set(Doing::Deleting))}
            </span>
        }
    }

    fn renamer(self, chat: Chat, doing: RwSignal<Doing>) -> impl IntoView {
        let (id, name) = (StoredValue::new(chat.id), RwSignal::new(chat.title));
        let save = move || {
            let title = name.read_untracked().trim().to_owned();
            if !title.is_empty() {
                let request = Request::RenameChat { chat: id.get_value(), title };
                self.session.app.ask(request, move |_: IgnoredAny| self.load());
            }
            finish(doing);
        };
        let key_down = move |event: KeyboardEvent| {
            match pressed_key(&event).as_str() {
                "Enter" => save(),
                "Escape" => finish(doing),
                _ => return,
            }
            event.prevent_default();
        };
        let field = autofocus::<html::Input>();
        field.on_load(|field| field.select());
        view! {
            <input
                type="text"
                aria-label="Chat name"
                node_ref=field
                value=name.get_untracked()
                on:input=move |event| name.set(event_target_value(&event))
                on:keydown=key_down
            />
            {button("button small", "Save", save)}
        }
    }

    fn confirmation(self, chat: Chat, doing: RwSignal<Doing>) -> impl IntoView {
        let question = format!("Delete “{}”?", title(&chat));
        let delete = move || {
            let id = chat.id.clone();
            self.session.app.ask(Request::DeleteChat { chat: id.clone() }, move |_: IgnoredAny| {
                draft::forget(&id);
                if self.session.id.get_untracked() == Some(id) {
                    self.session.new_chat();
                }
                self.load();
            });
            finish(doing);
        };
        let keep = autofocus::<html::Button>();
        view! {
            <span class="clip grow">{question}</span>
            {button("button small danger", "Delete", delete)}
            <button
                type="button"
                class="button small"
                node_ref=keep
                on:click=move |_| finish(doing)
            >
                "Keep"
            </button>
        }
    }

    /// Reading a chat subscribes to it, so the one on show is then opened again.
    fn export(self, chat: String) {
        self.session.app.ask(Request::Open { chat: Some(chat) }, move |opened: Opened| {
            let title = title(&opened.state.chat);
            let text = transcript(&title, &opened.entries, |at| {
                format!("{} {}", format::date(at), format::clock_with_seconds(at))
            });
            files::save(&format::file_name(&title, "md"), "text/markdown", &text);
            self.session.open(self.session.id.get_untracked());
        });
    }
}

fn finish(doing: RwSignal<Doing>) {
    doing.set(Doing::Nothing);
    focus("history-search");
}
