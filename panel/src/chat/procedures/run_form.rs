//! Asks for a procedure's parameters, and starts its replay in a fresh chat.

use leptos::{html, prelude::*};
use protocol::{
    chat::ChatId,
    procedure::{Listed, Outline, Request, Start, Values},
};
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};

use crate::{
    chat::session::Session,
    procedures::{about, follow_list, read_files, summary, value_fields},
    widgets::{Icon, button, field, pressed_key},
};

pub fn run_form(session: Session, id: String) -> impl IntoView {
    let list = follow_list(session.app, || None);
    let chosen = Memo::new(move |_| {
        let Listed { saved, outline, .. } =
            list.get()?.into_iter().find(|one| one.saved.draft.id == id)?;
        Some((saved.draft.id, saved.draft.name, outline.ok()?))
    });
    move || chosen.get().map(|(id, name, outline)| form(session, id, name, outline))
}

fn form(session: Session, id: String, name: String, outline: Outline) -> AnyView {
    let app = session.app;
    let (values, rows, files) =
        (RwSignal::new(Values::new()), RwSignal::new(None), RwSignal::new(Vec::new()));
    let (node, starting) = (NodeRef::<html::Form>::new(), RwSignal::new(false));
    node.on_load(|form| {
        let first = form.query_selector("textarea, [type=password], [type=submit]").ok().flatten();
        first.map(|first| first.unchecked_into::<HtmlElement>().focus());
    });
    let cancel = move || app.tell(about(Request::Offer { id: None }));
    let start = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        // A double click must not run the job twice.
        if starting.try_update(|starting| std::mem::replace(starting, true)) != Some(false) {
            return;
        }
        let shown = app.shown.get_untracked().map(|tab| tab.id);
        let start = Start {
            id: id.clone(),
            values: values.get_untracked(),
            rows: rows.get_untracked(),
            files: files.get_untracked(),
            shown,
        };
        app.dismiss_problem();
        let reply = crate::worker::request::<ChatId>(about(Request::Replay(start)));
        leptos::task::spawn_local(async move {
            match reply.await {
                Ok(chat) => session.open(Some(chat)),
                Err(error) => {
                    starting.try_set(false);
                    app.report(error);
                }
            }
        });
    };
    let key_down = move |event: KeyboardEvent| match pressed_key(&event).as_str() {
        "Escape" => cancel(),
        "Enter"
            if !event.shift_key()
                && event_target::<HtmlElement>(&event).local_name() == "textarea" =>
        {
            event.prevent_default();
            node.get_untracked().map(|form| form.request_submit());
        }
        _ => {}
    };
    let choose_rows =
        move |event| read_files(app, &event, move |mut chosen| _ = rows.try_set(chosen.pop()));
    let choose_files =
        move |event| read_files(app, &event, move |chosen| _ = files.try_set(chosen));
    let uploads = outline.uploads.then(|| {
        field("Files to upload", view! { <input type="file" multiple on:change=choose_files /> })
    });
    let per_row = (!outline.params.is_empty()).then(|| {
        let kinds = ".csv,.tsv,.txt,.xlsx,.xlsm,.xls,.ods";
        let input = view! { <input type="file" id="rows" accept=kinds on:change=choose_rows /> };
        field("Or once for each row of a CSV or XLSX file", input)
    });
    let is_single = Signal::derive(move || rows.read().is_none());
    view! {
        <form
            class="card waiting run-form"
            aria-label="Replay"
            node_ref=node
            on:submit=start
            on:keydown=key_down
        >
            <p class="eyebrow">{Icon::Play.view()}"Replay"</p>
            <p class="action">{name}</p>
            {summary(&outline, false)}
            {value_fields(outline.params.clone(), values, is_single)}
            {uploads}
            {per_row}
            <div class="buttons">
                <button type="submit" class="button primary">
                    {move || if is_single.get() { "Run" } else { "Run all rows" }}
                </button>
                {button("button", "Cancel", cancel)}
            </div>
        </form>
    }
    .into_any()
}
