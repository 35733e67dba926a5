//! Where messages are written, and runs are paused and stopped.

use leptos::{html, prelude::*, task::spawn_local};
use protocol::{
    chat::Activity,
    panel::{Access, Request, UserMessage},
};
use web_sys::{ClipboardEvent, KeyboardEvent};

use super::{attachments, mentions::Mentions, procedures, quote, session::Session, timeline};
use crate::{
    format,
    widgets::{Icon, autofocus, focus, icon_button, pressed_key},
};

pub fn composer(session: Session) -> impl IntoView {
    let draft = session.draft;
    let field = autofocus::<html::Textarea>();
    let mentions = Mentions::new(session, field);
    let menu = procedures::Menu::new(session);
    let sending = RwSignal::new(false);
    let written =
        Memo::new(move |_| !draft.text.read().trim().is_empty() || !draft.files.read().is_empty());
    let ready = Memo::new(move |_| written.get() && !sending.get());
    let queued = RwSignal::new(false);
    let submit = move || {
        if ready.get_untracked() {
            sending.set(true);
            queued.set(true);
            focus("message");
        }
    };
    // A message that is sent while its files are still being read waits for them.
    Effect::new(move || {
        if queued.get() && draft.reading.get() == 0 {
            queued.set(false);
            spawn_local(async move {
                send_draft(session).await;
                sending.set(false);
            });
        }
    });
    let key_down = move |event: KeyboardEvent| {
        let key = pressed_key(&event);
        if menu.handle_key(&key) || mentions.handle_key(&key) {
            event.prevent_default();
        } else if key == "Enter" && !event.shift_key() {
            event.prevent_default();
            submit();
        }
    };
    let open_list =
        move || mentions.active_id().map(|_| "mentions").or(menu.active_id().map(|_| "procedures"));
    let placeholder = move || match session.running.get() {
        true => "Add a correction…",
        false if draft.quote.read().is_some() => "Ask about the selection",
        false => "Say what to do. @ for tabs, / for procedures",
    };
    view! {
        <div class="composer">
            {mentions.list()}{menu.list()}
            {quote::in_draft(session)}
            <div class="chips">
                {page_chip(session)}
                {mentions.chips()}
                {attachments::chips(session)}
            </div>
            <textarea
                id="message"
                node_ref=field
                rows="1"
                dir="auto"
                aria-label="Message"
                aria-autocomplete="list"
                aria-controls=open_list
                aria-activedescendant=move || mentions.active_id().or(menu.active_id())
                placeholder=placeholder
                prop:value=draft.text
                on:input=move |event| {
                    draft.set(event_target_value(&event));
                    mentions.follow_caret();
                }
                on:keydown=key_down
                on:blur=move |_| mentions.close()
                on:paste=move |event: ClipboardEvent| attachments::take_paste(session, &event)
            ></textarea>
            <div class="line">
                {attachments::attach_button(session)}
                {procedures::record_button(session)}
                {read_only_switch(session)}
                <span class="grow"></span>
                <Show when=move || written.get() || !session.running.get()>
                    <button
                        type="button"
                        class="round"
                        aria-label="Send"
                        title="Send (Enter)"
                        disabled=move || !ready.get()
                        on:click=move |_| submit()
                    >
                        {Icon::Send.view()}
                    </button>
                </Show>
                <Show when=move || session.running.get()>{run_controls(session)}</Show>
            </div>
        </div>
    }
}

/// The draft stays in place until the worker has the message, and so does anything added since.
async fn send_draft(session: Session) {
    let (draft, chat) = (session.draft, session.id.get_untracked());
    let (text, files) = (draft.text.get_untracked(), draft.files.get_untracked());
    let message = UserMessage {
        text: text.trim().into(),
        mentions: draft.mentioned(),
        quote: draft.quote.get_untracked(),
        attachments: files.clone(),
        shown: None,
    };
    if session.send(message).await && session.id.get_untracked() == chat {
        let now = draft.text.get_untracked();
        draft.set(now.strip_prefix(&text).unwrap_or(&now).into());
        draft.files.write().retain(|file| !files.contains(file));
        draft.mentions.write().clear();
        draft.quote.set(None);
        draft.save_enclosures();
        timeline::scroll_to_latest();
    }
}

fn run_controls(session: Session) -> impl IntoView {
    let paused = session.select(|state| matches!(state.chat.activity, Activity::Paused { .. }));
    let pause = move || {
        session.tell(|chat| Request::Pause { chat });
        focus("message");
    };
    let stop = move |_| {
        session.tell(|chat| Request::Stop { chat });
        focus("message");
    };
    view! {
        {move || match paused.get() {
            true => icon_button(Icon::Play, "Resume", move || session.resume()),
            false => icon_button(Icon::Pause, "Pause", pause),
        }}
        <button type="button" class="round stop" aria-label="Stop" title="Stop" on:click=stop>
            {Icon::Stop.view()}
        </button>
    }
}

fn read_only_switch(session: Session) -> impl IntoView {
    let on = session.select(|state| state.chat.read_only);
    let flip = move |_| session.tell(|chat| Request::SetReadOnly { chat, read_only: !on.get() });
    view! {
        <button
            type="button"
            class="segment"
            role="switch"
            aria-checked=move || on.get().to_string()
            title="Forbid every change to a page"
            on:click=flip
        >
            {Icon::Eye.view()}"Read-only"
        </button>
    }
}

/// Says which page goes with the message, or that none does.
fn page_chip(session: Session) -> impl IntoView {
    move || {
        let host = format::tab_host(&session.tab.get()?);
        let (icon, note, title) = match session.access.get()? {
            Access::Open => (Icon::Globe, None, "This page goes with your message".into()),
            Access::Sensitive { reason } => (Icon::Lock, Some("not shared"), reason),
            Access::Blank | Access::Internal { .. } => return None,
        };
        Some(view! {
            <span class="chip page" class:locked=note.is_some() title=title>
                {icon.view()}
                <span class="clip">{host}</span>
                {note.map(|note| view! { <b>{note}</b> })}
            </span>
        })
    }
}
