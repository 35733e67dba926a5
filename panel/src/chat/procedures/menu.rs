//! Choosing one of the site's procedures with /.

use leptos::prelude::*;
use protocol::procedure::{Draft, Request};

use crate::{
    chat::session::Session,
    procedures::{about, follow_list},
};

const MAX_OFFERED: usize = 8;
const NONE_YET: &str = "This site has no procedures yet. Record one, or save a finished chat.";

#[derive(Clone, Copy)]
pub struct Menu {
    session: Session,
    offered: Memo<Vec<Draft>>,
    active: RwSignal<usize>,
}

impl Menu {
    pub fn new(session: Session) -> Self {
        let url = Memo::new(move |_| {
            session.tab.get().map(|tab| tab.url).filter(|url| url.starts_with("http"))
        });
        let list = follow_list(session.app, move || url.get());
        let offered = Memo::new(move |_| {
            let Some(typed) = session.draft.text.read().strip_prefix('/').map(str::to_lowercase)
            else {
                return Vec::new();
            };
            let drafts = list.get().into_iter().flatten().map(|listed| listed.saved.draft);
            drafts
                .filter(|draft| draft.name.to_lowercase().contains(&typed))
                .take(MAX_OFFERED)
                .collect()
        });
        Menu { session, offered, active: RwSignal::new(0) }
    }

    fn place(self) -> Option<usize> {
        self.active.get().checked_rem(self.offered.read().len())
    }

    pub fn active_id(self) -> Option<String> {
        self.place().map(|place| format!("procedure-{place}"))
    }

    /// Returns whether the list used the key.
    pub fn handle_key(self, key: &str) -> bool {
        let Some(place) = untrack(|| self.place()) else { return false };
        match key {
            "ArrowDown" => self.active.set(place + 1),
            "ArrowUp" => self.active.set(place + self.offered.read_untracked().len() - 1),
            "Enter" | "Tab" => self.pick(place),
            "Escape" => self.session.draft.set(String::new()),
            _ => return false,
        }
        true
    }

    fn pick(self, place: usize) {
        let id = self.offered.read_untracked().get(place).map(|draft| draft.id.clone());
        self.session.app.tell(about(Request::Offer { id }));
        self.session.draft.set(String::new());
        self.active.set(0);
    }

    pub fn list(self) -> impl IntoView {
        let option = move |(place, draft): (usize, Draft)| {
            view! {
                <li
                    id=format!("procedure-{place}")
                    class="choice"
                    role="option"
                    aria-selected=move || (self.place() == Some(place)).to_string()
                    on:click=move |_| self.pick(place)
                >
                    <span class="clip grow">{draft.name}</span>
                    <small class="clip">{draft.domain}</small>
                </li>
            }
        };
        move || match self.offered.get() {
            none if none.is_empty() => (*self.session.draft.text.read() == "/")
                .then(|| view! { <p id="procedures" class="muted">{NONE_YET}</p> })
                .into_any(),
            some => view! {
                <ul id="procedures" role="listbox" aria-label="Procedures">
                    {some.into_iter().enumerate().map(option).collect_view()}
                </ul>
            }
            .into_any(),
        }
    }
}
