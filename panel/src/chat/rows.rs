//! One view for each kind of entry.

use leptos::{html, prelude::*};
use protocol::chat::{Body, Entry, Outcome, Quote};
use protocol::tools::agent::AskUser;
use web_sys::{Element, Event, KeyboardEvent};

use super::{procedures, quote, session::Session, tool_row::tool_row};
use crate::{
    app::{open_options, show_tab},
    format,
    markdown::markdown,
    widgets::{
        Icon, approval_card, autofocus, button, copy_button, focus, icon_button, pressed_key,
    },
};

pub fn row(session: Session, entry: ArcRwSignal<Entry>) -> impl IntoView {
    let (index, at) = entry.with_untracked(|entry| (entry.index, entry.at));
    let expanded = RwSignal::new(false);
    // A reply's text is left out of what is compared, so its bubble is built once.
    let body = Memo::new({
        let entry = entry.clone();
        move |_| match &entry.read().body {
            Body::Assistant { .. } => Body::Assistant { text: String::new() },
            body => body.clone(),
        }
    });
    let contents = move || match body.get() {
        Body::User { text, attachments, quote, .. } => {
            user(session, index, at, text, attachments, quote).into_any()
        }
        Body::Assistant { .. } => assistant(session, entry.clone(), at).into_any(),
        Body::Tool(tool) => tool_row(at, tool, expanded).into_any(),
        Body::Approval { approval, decision } => approval_card(session.app, approval, decision),
        Body::Notice { text } => {
            view! { <p class="notice">{Icon::Info.view()}<span>{text}</span></p> }.into_any()
        }
        Body::Repair(repair) => procedures::repair_row(session, index, repair),
        Body::Ending { outcome, note } => ending(session, index, outcome, note).into_any(),
    };
    view! { <div class="row" data-index=index>{contents}</div> }
}

fn user(
    session: Session,
    index: u32,
    at: u64,
    text: String,
    files: Vec<String>,
    quote: Option<Quote>,
) -> impl IntoView {
    let editing = RwSignal::new(false);
    let text = StoredValue::new(text);
    let chip = |name| {
        view! {
            <span class="chip">{Icon::File.view()}<span class="clip">{name}</span></span>
        }
    };
    let bubble = move || match editing.get() {
        true => editor(session, index, text.get_value(), editing).into_any(),
        false => view! { <p class="bubble" dir="auto">{text.get_value()}</p> }.into_any(),
    };
    view! {
        <div class="user">
            <div class="chips">{files.into_iter().map(chip).collect_view()}</div>
            {quote.map(|quote| quote::card(quote, ()))}
            {bubble}
            <div class="meta">
                <span class="actions">
                    <span class="when-idle">
                        {icon_button(Icon::Edit, "Edit", move || editing.set(true))}
                    </span>
                    {copy_button("Copy", move || text.get_value())}
                </span>
                <time>{format::clock(at)}</time>
            </div>
        </div>
    }
}

fn editor(session: Session, index: u32, text: String, editing: RwSignal<bool>) -> impl IntoView {
    let text = RwSignal::new(text);
    let cancel = move || {
        editing.set(false);
        focus("message");
    };
    let send = move || {
        let text = text.get_untracked();
        if !text.trim().is_empty() {
            editing.set(false);
            session.resend(index, text.trim().into());
        }
    };
    let key_down = move |event: KeyboardEvent| match pressed_key(&event).as_str() {
        "Escape" => cancel(),
        "Enter" if !event.shift_key() => {
            event.prevent_default();
            send();
        }
        _ => {}
    };
    let field = autofocus::<html::Textarea>();
    view! {
        <div class="editor">
            <textarea aria-label="Edit message" node_ref=field bind:value=text on:keydown=key_down>
            </textarea>
            <small>"This replaces the rest of the chat. What was done on pages stays done."</small>
            <div class="buttons">
                {button("button small primary", "Send again", send)}
                {button("button small", "Cancel", cancel)}
            </div>
        </div>
    }
}

/// Writes the numbers of the ticked choices into the draft, in place of any written before.
fn note_ticks(session: Session, event: &Event) -> Option<()> {
    const TICKED: &str = "Ticked: ";
    let list = event_target::<Element>(event).closest(".choices").ok()??;
    let items = std::iter::successors(list.first_element_child(), Element::next_element_sibling);
    let is_ticked = |item: &Element| matches!(item.query_selector(":checked"), Ok(Some(_)));
    let numbers = (1..).zip(items).filter(|(_, item)| is_ticked(item)).map(|(n, _)| n.to_string());
    let numbers = numbers.collect::<Vec<String>>().join(", ");
    let ticks = format!("{TICKED}{}", if numbers.is_empty() { "none" } else { &numbers });
    let draft = session.draft.text.get_untracked();
    let typed = draft.lines().filter(|line| !line.starts_with(TICKED));
    session.draft.set(std::iter::once(&*ticks).chain(typed).collect::<Vec<_>>().join("\n"));
    Some(())
}

fn assistant(session: Session, entry: ArcRwSignal<Entry>, at: u64) -> impl IntoView {
    let text = move || match &entry.read().body {
        Body::Assistant { text } => text.clone(),
        _ => String::new(),
    };
    view! {
        <div class="assistant" on:change=move |event| _ = note_ticks(session, &event)>
            {markdown(text.clone())}
            <div class="meta">
                <time>{format::clock(at)}</time>
                <span class="actions">{copy_button("Copy", text)}</span>
            </div>
        </div>
    }
}

fn ending(session: Session, index: u32, outcome: Outcome, note: String) -> impl IntoView {
    let (name, icon) = match outcome {
        Outcome::Done => ("done", Icon::Check),
        Outcome::Partial => ("partial", Icon::Warning),
        Outcome::Blocked => ("blocked", Icon::Info),
        Outcome::Stopped => ("stopped", Icon::Stop),
        Outcome::Failed => ("failed", Icon::Close),
        Outcome::Interrupted => ("interrupted", Icon::Warning),
    };
    let latest = move || session.rows.read().len() == index as usize + 1 && !session.running.get();
    // A blocked run needs a new message, unless what it asked for was done on its page.
    let asks = note == AskUser::WAITING;
    let resumable = outcome != Outcome::Done
        && (outcome != Outcome::Blocked || asks || procedures::is_replay(session));
    let hidden_tab = move || session.tab.get().filter(|tab| asks && !tab.active);
    let show = |tab| button("button small", "Show the tab", move || show_tab(&tab));
    let settings = || icon_button(Icon::Settings, "Model settings", || open_options("models"));
    let again = move || {
        icon_button(Icon::Retry, "Retry from my last message", move || retry(session, index))
    };
    let remedies = move || {
        // A replay has no message to send again, and needs no model.
        let by_agent = !procedures::is_replay(session);
        view! {
            {(by_agent && outcome == Outcome::Failed).then(settings)}
            {(outcome == Outcome::Done).then(|| procedures::save_button(session))}
            {by_agent.then(again)}
            {move || hidden_tab().map(show)}
            {resumable.then(|| button("button small", "Resume", move || session.resume()))}
        }
    };
    view! {
        <div class="ending" data-outcome=name>
            {icon.view()}
            <p class="grow"><b>{outcome.label()}</b><span>{note}</span></p>
            <Show when=latest><span class="line">{remedies()}</span></Show>
        </div>
    }
}

fn retry(session: Session, ending: u32) {
    let asked = (0..ending).rev().find_map(|index| match session.entry(index)?.body {
        Body::User { text, .. } => Some((index, text)),
        _ => None,
    });
    if let Some((index, text)) = asked {
        session.resend(index, text);
    }
}
