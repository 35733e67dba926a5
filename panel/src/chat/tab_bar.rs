//! The tab that the agent works on.

use leptos::prelude::*;
use protocol::{
    chat::Activity,
    panel::{Access, Request},
};

use super::session::Session;
use crate::{app::show_tab, format, widgets::Icon};

pub fn tab_bar(session: Session) -> impl IntoView {
    let bound = session.select(|state| state.tab.is_some());
    let paused = session.select(|state| matches!(state.chat.activity, Activity::Paused { .. }));
    let refusal = Memo::new(move |_| match session.access.get()? {
        Access::Internal { reason } => Some(format!("{reason} Go to a web page.")),
        Access::Sensitive { reason } => Some(format!("{reason} Options → Safety can exempt it.")),
        Access::Open | Access::Blank => None,
    });
    let title = move || match session.tab.get() {
        Some(tab) => format::tab_title(&tab),
        None if bound.get() => "The tab was closed".into(),
        None => "No tab".into(),
    };
    let waits = move || {
        let last = session.rows.read().len().saturating_sub(1) as u32;
        session.entry(last).is_some_and(|entry| entry.body.awaits_reply())
    };
    let note = move || {
        refusal.get().unwrap_or_else(|| {
            match (bound.get(), session.running.get()) {
                (true, true) if paused.get() => "Paused: this tab is yours",
                (true, true) => "Working in this tab",
                (true, false) if waits() => "Waiting for you in this tab",
                (true, false) => "Adopted: every message goes here",
                _ if session.access.get() == Some(Access::Blank) => "A task can open a site here",
                _ => "The tab you are viewing",
            }
            .into()
        })
    };
    let icon = Memo::new(move |_| match (refusal.get(), bound.get()) {
        (Some(_), _) => Icon::Lock,
        (None, true) => Icon::Pin,
        (None, false) => Icon::Globe,
    });
    let unavailable = move || match bound.get() {
        true => session.running.get(),
        false => refusal.read().is_some() || session.access.read().is_none(),
    };
    let adopt_or_release = move |_| match (bound.get(), session.tab.get()) {
        (true, _) => session.tell(|chat| Request::Release { chat }),
        (false, Some(tab)) => session.tell(|chat| Request::Adopt { chat, tab: tab.id }),
        (false, None) => {}
    };
    view! {
        <div class="tab-bar line" class:bound=bound role="group" aria-label="Active tab">
            {move || icon.get().view()}
            <button
                type="button"
                class="stack grow"
                title="Show this tab"
                on:click=move |_| _ = session.tab.get().inspect(show_tab)
            >
                <b class="clip">{title}</b>
                <small>{note}</small>
            </button>
            <button
                type="button"
                class="button small"
                disabled=unavailable
                on:click=adopt_or_release
            >
                {move || if bound.get() { "Release" } else { "Adopt" }}
            </button>
        </div>
    }
}
