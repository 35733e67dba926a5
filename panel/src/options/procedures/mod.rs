//! Options → Procedures. The place in the URL is `new`, a procedure's id, or empty for the list.

mod editor;
mod schedules;

use leptos::{html, prelude::*, task::spawn_local};
use protocol::{
    panel,
    procedure::{Author, Draft, Listed, Request},
};
use serde_json::json;

use super::group;
use crate::{
    app::{App, set_if_changed},
    files, format,
    procedures::{about, follow_list, gist, read_files},
    widgets::{Icon, button, icon_button},
};

#[derive(Clone, PartialEq)]
enum Screen {
    Loading,
    List,
    New,
    Stored(String),
}

pub fn section(app: App, place: Memo<String>) -> AnyView {
    let list = follow_list(app, || None);
    // A new procedure keeps its editor when it is first saved, and so its focus and undo history.
    let created = RwSignal::new(None::<String>);
    let chosen = Memo::new(move |_| {
        let id = created.get().filter(|_| *place.read() == "new").unwrap_or_else(|| place.get());
        list.get()?.into_iter().find(|one| one.saved.draft.id == id)
    });
    let screen = Memo::new(move |_| match place.get() {
        place if place == "new" || created.read().as_ref() == Some(&place) => Screen::New,
        place if chosen.read().is_some() => Screen::Stored(place),
        place if !place.is_empty() && list.read().is_none() => Screen::Loading,
        _ => Screen::List,
    });
    let is_stored = Memo::new(move |_| chosen.read().is_some());
    let edit = move |listed| {
        let schedules = move || is_stored.get().then(|| schedules::schedules(app, chosen));
        view! { {editor::editor(app, listed, created)}{schedules} }.into_any()
    };
    let contents = move || {
        let screen = screen.get();
        if screen != Screen::New {
            set_if_changed(created, None);
        }
        untrack(|| match screen {
            Screen::Loading => ().into_any(),
            Screen::List => overview(app, list),
            Screen::New => edit(None),
            Screen::Stored(_) => edit(chosen.get()),
        })
    };
    contents.into_any()
}

fn go(place: &str) {
    location().set_hash(&format!("procedures/{place}")).ok();
}

/// The panel opens only within the click, so that comes first.
fn open_panel(app: App) {
    let window = app.shown.get_untracked().map(|tab| tab.window_id);
    let opened = chrome::run("sidePanel.open", (json!({ "windowId": window }),));
    spawn_local(async move { app.tell(panel::Request::Reveal { refused: opened.await.is_err() }) });
}

fn replay(app: App, id: String) {
    open_panel(app);
    app.tell(about(Request::Offer { id: Some(id) }));
}

fn overview(app: App, list: RwSignal<Option<Vec<Listed>>>) -> AnyView {
    let input = NodeRef::<html::Input>::new();
    let import = move |event| {
        app.dismiss_problem();
        read_files(app, &event, move |files| {
            files.into_iter().for_each(|file| app.tell(about(Request::Import(file))))
        });
        input.get().inspect(|input| input.set_value(""));
    };
    // A row is built again only if it changes, so a question about deleting it stays open.
    let rows = view! {
        <Show when=move || list.read().as_ref().is_some_and(Vec::is_empty)>
            <p class="empty">
                "None yet. Write one here or, in the panel, record one or save a finished chat."
            </p>
        </Show>
        <ul id="procedure-list" class="items">
            <For
                each=move || list.get().unwrap_or_default()
                key=|one| json!(one).to_string()
                children=move |one| row(app, one)
            />
        </ul>
    };
    let contents = view! {
        <div class="buttons">
            {button("button primary", "New", || go("new"))}
            {button("button", "Import", move || _ = input.get().map(|input| input.click()))}
            <input
                type="file"
                id="import-procedure"
                accept=".yaml,.yml,.json,.txt"
                multiple
                hidden
                node_ref=input
                on:change=import
            />
        </div>
        {rows}
    };
    group(
        "Your procedures",
        "A procedure repeats a job step by step with no model. Type / in the panel to run one.",
        contents,
    )
}

fn row(app: App, Listed { saved, outline, schedules }: Listed) -> AnyView {
    let Draft { id, name, domain, .. } = saved.draft;
    let notes = [
        Some(domain).filter(|domain| !domain.is_empty()),
        Some(outline.as_ref().map_or_else(ToString::to_string, gist)),
        schedules.iter().any(|one| one.schedule.enabled).then(|| "scheduled".into()),
        (saved.author != Author::User).then(|| "not reviewed yet".into()),
    ];
    let (id, file) = (StoredValue::new(id), StoredValue::new(format::file_name(&name, "yaml")));
    let export = move || {
        app.ask(about(Request::Export { id: id.get_value() }), move |yaml: String| {
            files::save(&file.get_value(), "application/yaml", &yaml)
        })
    };
    let deleting = RwSignal::new(false);
    let delete = move || app.tell(about(Request::Delete { id: id.get_value() }));
    let duplicate = move || app.tell(about(Request::Duplicate { id: id.get_value() }));
    let actions = move || match deleting.get() {
        true => view! {
            {button("button small danger", "Delete for good", delete)}
            {button("button small", "Keep", move || deleting.set(false))}
        }
        .into_any(),
        false => view! {
            {button("button small", "Replay", move || replay(app, id.get_value()))}
            {icon_button(Icon::Edit, "Edit", move || go(&id.get_value()))}
            {icon_button(Icon::Copy, "Duplicate", duplicate)}
            {icon_button(Icon::Download, "Export", export)}
            {icon_button(Icon::Trash, "Delete", move || deleting.set(true))}
        }
        .into_any(),
    };
    let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    view! {
        <li class="line">
            <span class="stack grow"><b>{name}</b><small>{notes}</small></span>
            {actions}
        </li>
    }
    .into_any()
}
