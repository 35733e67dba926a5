//! Options → Memory.

use std::collections::BTreeMap;

use leptos::prelude::*;
use protocol::{
    memory::{Memory, Request},
    panel,
};
use serde::de::IgnoredAny;
use web_sys::SubmitEvent;

use super::group;
use crate::{
    app::App,
    format,
    widgets::{Icon, autofocus, button, focus, icon_button},
};

pub fn section(app: App, _place: Memo<String>) -> AnyView {
    view! {
        {group(
            "Prior visits",
            "A finished job leaves a summary and the steps that worked, for later chats on the \
             same site. They stay in this browser.",
            visits(app),
        )}
        {group(
            "Notes about you",
            "Details for filling forms, such as your address. The agent asks before it uses them \
             on a site. Keep passwords out of here.",
            notes(app),
        )}
    }
    .into_any()
}

fn wrap(request: Request) -> panel::Request {
    panel::Request::Memory { request }
}

#[derive(Clone, Copy)]
struct Memories {
    app: App,
    all: RwSignal<Vec<Memory>>,
}

impl Memories {
    fn load(self) {
        self.app.ask(wrap(Request::List), move |all| _ = self.all.try_set(all));
    }

    fn change(self, request: Request) {
        self.app.ask(wrap(request), move |_: IgnoredAny| self.load());
        focus("memory-search");
    }

    fn clear(self, domain: Option<String>) {
        let question =
            format!("Forget everything about {}?", domain.as_deref().unwrap_or("every site"));
        if window().confirm_with_message(&question) == Ok(true) {
            self.change(Request::Clear { domain });
        }
    }
}

/// The memories that hold `query`, by domain, newest first.
fn matching(all: &[Memory], query: &str) -> BTreeMap<String, Vec<Memory>> {
    let query = query.trim().to_lowercase();
    let mut domains = BTreeMap::<String, Vec<Memory>>::new();
    for memory in all {
        if [&memory.domain, &memory.summary]
            .into_iter()
            .chain(&memory.worked)
            .any(|text| text.to_lowercase().contains(&query))
        {
            domains.entry(memory.domain.clone()).or_default().push(memory.clone());
        }
    }
    domains
        .values_mut()
        .for_each(|memories| memories.sort_by_key(|memory| std::cmp::Reverse(memory.at)));
    domains
}

fn visits(app: App) -> impl IntoView {
    let (memories, query) =
        (Memories { app, all: RwSignal::default() }, RwSignal::new(String::new()));
    memories.load();
    let is_on = move || app.settings.read().as_ref().is_some_and(|settings| !settings.memory_off);
    let switch = move |event| {
        app.change_settings(|settings| settings.memory_off = !event_target_checked(&event), || {})
    };
    let domain = move |(domain, rows): (String, Vec<Memory>)| {
        let name = domain.clone();
        let forget = move || memories.clear(Some(domain.clone()));
        view! {
            <div class="line">
                <h3 class="grow">{name}</h3>
                {button("button small danger", "Forget site", forget)}
            </div>
            <ul class="items">
                {rows.into_iter().map(|memory| row(memories, memory)).collect_view()}
            </ul>
        }
    };
    let empty = |text: &'static str| view! { <p class="empty">{text}</p> }.into_any();
    let list = move || match matching(&memories.all.read(), &query.read()) {
        _ if memories.all.read().is_empty() => {
            empty("Nothing yet. Finish a job on a site, and it appears here.")
        }
        found if found.is_empty() => empty("Nothing matches."),
        found => found.into_iter().map(domain).collect_view().into_any(),
    };
    view! {
        <label class="line">
            <input id="memory-on" type="checkbox" prop:checked=is_on on:change=switch />
            "Remember sites"
        </label>
        <div class="line">
            <input
                id="memory-search"
                type="search"
                aria-label="Search memory"
                placeholder="Search"
                bind:value=query
            />
            {button("button danger", "Clear all", move || memories.clear(None))}
        </div>
        <div id="memories">{list}</div>
    }
}

fn row(memories: Memories, memory: Memory) -> impl IntoView {
    let (editing, text) = (RwSignal::new(false), RwSignal::new(memory.summary.clone()));
    let memory = StoredValue::new(memory);
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let Memory { domain, id, .. } = memory.get_value();
        memories.change(Request::Edit { domain, id, summary: text.get_untracked() });
    };
    move || {
        let Memory { domain, id, summary, worked, at, times, .. } = memory.get_value();
        if editing.get() {
            return view! {
                <li><form class="stack" on:submit=save>
                    <textarea aria-label="Summary" rows="3" node_ref=autofocus() bind:value=text />
                    <div class="line">
                        <button type="submit" class="button small">"Save"</button>
                        {button("button small", "Cancel", move || editing.set(false))}
                    </div>
                </form></li>
            }
            .into_any();
        }
        let delete =
            move || memories.change(Request::Delete { domain: domain.clone(), id: id.clone() });
        let about = format!("{} · {}", format::date(at), format::count(times.into(), "visit"));
        view! {
            <li class="line">
                <span class="stack grow">
                    {summary}<small>{worked.join(" → ")}</small><small>{about}</small>
                </span>
                {icon_button(Icon::Edit, "Edit", move || editing.set(true))}
                {icon_button(Icon::Trash, "Delete", delete)}
            </li>
        }
        .into_any()
    }
}

fn notes(app: App) -> impl IntoView {
    let (text, stored) = (RwSignal::new(String::new()), RwSignal::new(None::<String>));
    app.ask(wrap(Request::Notes), move |notes: String| {
        text.try_set(notes.clone());
        stored.try_set(Some(notes));
    });
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let notes = text.get_untracked();
        app.ask(wrap(Request::SaveNotes { notes: notes.clone() }), move |_: IgnoredAny| {
            _ = stored.try_set(Some(notes))
        });
    };
    let saved = move || {
        (!text.read().is_empty() && stored.read().as_ref() == Some(&text.read())).then_some("Saved")
    };
    view! {
        <Show when=move || stored.read().is_some()>
            <form class="stack" on:submit=save>
                <textarea
                    id="notes"
                    aria-label="Notes about you"
                    rows="5"
                    placeholder="Name, address, phone number, shoe size…"
                    bind:value=text
                />
                <div class="line">
                    <button type="submit" class="button">"Save notes"</button>
                    <small role="status">{saved}</small>
                </div>
            </form>
        </Show>
    }
}
