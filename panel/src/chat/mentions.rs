//! Naming other tabs with @.

use std::ops::Range;

use chrome::tabs::Tab;
use leptos::{html, prelude::*};
use protocol::text::clip;

use super::session::Session;
use crate::{
    format::{tab_host, tab_title, web_url},
    widgets::{Icon, focus, icon_button},
};

const MAX_OFFERED: usize = 6;

#[derive(Clone, Copy)]
pub struct Mentions {
    session: Session,
    field: NodeRef<html::Textarea>,
    /// Where the draft has the @word that is being typed.
    word: RwSignal<Option<Range<usize>>>,
    offered: Memo<Vec<Tab>>,
    active: RwSignal<usize>,
}

impl Mentions {
    pub fn new(session: Session, field: NodeRef<html::Textarea>) -> Self {
        let word = RwSignal::new(None::<Range<usize>>);
        let offered = Memo::new(move |_| {
            let typed = word.get().and_then(|word| {
                Some(session.draft.text.read().get(word)?.strip_prefix('@')?.to_lowercase())
            });
            let Some(typed) = typed else { return Vec::new() };
            let matches = |tab: &Tab| {
                web_url(&tab.url).is_some()
                    && format!("{} {}", tab.title, tab_host(tab)).to_lowercase().contains(&typed)
            };
            session.app.tabs.get().into_iter().filter(matches).take(MAX_OFFERED).collect()
        });
        Mentions { session, field, word, offered, active: RwSignal::new(0) }
    }

    pub fn follow_caret(self) {
        let Some(field) = self.field.get_untracked() else { return };
        let caret = field.selection_start().ok().flatten().unwrap_or(0);
        self.word.set(word_before(&field.value(), caret as usize));
        self.active.set(0);
    }

    pub fn close(self) {
        self.word.set(None);
    }

    pub fn active_id(self) -> Option<String> {
        (!self.offered.read().is_empty()).then(|| format!("mention-{}", self.active.get()))
    }

    /// Returns whether the list used the key.
    pub fn handle_key(self, key: &str) -> bool {
        let (length, active) = (self.offered.read_untracked().len(), self.active.get_untracked());
        match key {
            _ if length == 0 => return false,
            "ArrowDown" => self.active.set((active + 1) % length),
            "ArrowUp" => self.active.set((active + length - 1) % length),
            "Enter" | "Tab" => self.pick(active),
            "Escape" => self.close(),
            _ => return false,
        }
        true
    }

    fn pick(self, place: usize) {
        let tab = self.offered.read_untracked().get(place).cloned();
        let (Some(tab), Some(word), Some(field)) = (tab, self.word.get(), self.field.get()) else {
            return;
        };
        let draft = self.session.draft;
        let text = draft.text.get_untracked();
        // A title is the page's own words, which must not pass for the user's. A host is safe.
        let head = format!("{}@{} ", &text[..word.start], tab_host(&tab));
        let caret = head.encode_utf16().count() as u32;
        let text = head + &text[word.end..];
        field.set_value(&text);
        field.set_selection_range(caret, caret).ok();
        draft.set(text);
        draft.mentions.update(|tabs| {
            tabs.retain(|other| other.id != tab.id);
            tabs.push(tab);
        });
        draft.save_enclosures();
        self.close();
    }

    pub fn list(self) -> impl IntoView {
        let option = move |(place, tab): (usize, &Tab)| {
            // A click would take the focus from the composer first, and so close the list.
            let pick = move |event: web_sys::MouseEvent| {
                event.prevent_default();
                self.pick(place);
            };
            view! {
                <li
                    id=format!("mention-{place}")
                    class="choice"
                    role="option"
                    aria-selected=move || (self.active.get() == place).to_string()
                    on:mousedown=pick
                >
                    <span class="clip grow">{tab_title(tab)}</span>
                    <small class="clip">{tab_host(tab)}</small>
                </li>
            }
        };
        move || {
            let options: Vec<_> = self.offered.read().iter().enumerate().map(option).collect();
            (!options.is_empty()).then(
                || view! { <ul id="mentions" role="listbox" aria-label="Tabs">{options}</ul> },
            )
        }
    }

    pub fn chips(self) -> impl IntoView {
        let tabs = self.session.draft.mentions;
        let chip = move |tab: Tab| {
            let remove = move || {
                tabs.write().retain(|other| other.id != tab.id);
                self.session.draft.save_enclosures();
                focus("message");
            };
            view! {
                <span class="chip mention">
                    "@"<span class="clip">{clip(&tab_title(&tab), 40)}</span>
                    {icon_button(Icon::Close, "Remove tab", remove)}
                </span>
            }
        };
        move || tabs.get().into_iter().map(chip).collect_view()
    }
}

/// The bytes of the @word that ends at the caret, which the browser counts in UTF-16 units.
fn word_before(text: &str, caret: usize) -> Option<Range<usize>> {
    let mut units = 0;
    let past_caret = |c: char| {
        units += c.len_utf16();
        units > caret
    };
    let end = text.find(past_caret).unwrap_or(text.len());
    let start = text[..end].rfind('@')?;
    let in_address = text[..start].ends_with(|c: char| c.is_ascii_alphanumeric());
    (!in_address && !text[start..end].contains(char::is_whitespace)).then_some(start..end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_word_at_the_caret_after_wide_characters() {
        let text = "🙂 比較@docs now";
        assert_eq!(word_before(text, 9).map(|word| &text[word]), Some("@doc"));
        assert_eq!(word_before(text, 14), None);
    }

    #[test]
    fn an_email_address_is_no_mention() {
        assert_eq!(word_before("ada@example", 11), None);
    }
}
