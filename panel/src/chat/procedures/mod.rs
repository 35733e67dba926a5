//! Procedures in the side panel: recording, saving a chat, starting a replay, keeping a repair.

mod menu;
mod run_form;

use leptos::prelude::*;
use protocol::{
    chat::Body,
    output::Status,
    procedure::{Draft, Repair, Request},
};

pub use self::menu::Menu;
use super::session::Session;
use crate::{
    app::{App, open_options},
    format,
    procedures::about,
    widgets::{Icon, button, icon_button},
};

/// What stands above the composer: the recording under way, or the form that starts a replay.
pub fn desk(session: Session) -> impl IntoView {
    let app = session.app;
    let offered = Memo::new(move |_| app.desk.read().offered.clone());
    let steps = Memo::new(move |_| app.desk.read().recording);
    let count = move || format::count(steps.get().unwrap_or_default() as u64, "step");
    let stop = move |keep| move || keep_and_edit(app, Request::StopRecording { keep });
    view! {
        <Show when=move || steps.get().is_some()>
            <div class="banner recording" role="status">
                <span class="dot busy"></span>
                <p class="stack"><b>"Recording"</b><small>{count}</small></p>
                {button("button small primary", "Finish", stop(true))}
                {button("button small", "Discard", stop(false))}
            </div>
        </Show>
        {move || offered.get().map(|id| run_form::run_form(session, id))}
    }
}

/// Has the worker store a new procedure, and opens it for a look.
fn keep_and_edit(app: App, request: Request) {
    app.ask(about(request), |saved: Option<Draft>| {
        saved.iter().for_each(|draft| open_options(&format!("procedures/{}", draft.id)))
    });
}

pub fn record_button(session: Session) -> impl IntoView {
    let app = session.app;
    let record = move || {
        app.shown
            .get_untracked()
            .iter()
            .for_each(|tab| app.tell(about(Request::Record { tab: tab.id })))
    };
    view! {
        <Show when=move || app.desk.read().recording.is_none() && !session.running.get()>
            {icon_button(Icon::Record, "Record a procedure", record)}
        </Show>
    }
}

fn any_entry(session: Session, test: fn(&Body) -> bool) -> bool {
    session.rows.read_untracked().iter().any(|row| test(&row.entry.read_untracked().body))
}

/// Offered once the agent has done something that could be done again.
pub fn save_button(session: Session) -> Option<AnyView> {
    let worked = |body: &Body| {
        let Body::Tool(tool) = body else { return false };
        tool.steps.iter().any(|step| step.status == Status::Done)
            || tool.name == "extract" && tool.dataset.is_some()
    };
    let save = move || {
        session
            .id
            .get_untracked()
            .into_iter()
            .for_each(|chat| keep_and_edit(session.app, Request::FromChat { chat }))
    };
    (any_entry(session, worked) && !is_replay(session))
        .then(|| button("button small", "Save as procedure", save))
}

/// A replay's chat begins with a notice, where any other begins with the user's message.
pub fn is_replay(session: Session) -> bool {
    session
        .rows
        .read_untracked()
        .first()
        .is_some_and(|row| matches!(row.entry.read_untracked().body, Body::Notice { .. }))
}

pub fn repair_row(session: Session, entry: u32, repair: Repair) -> AnyView {
    let save = move || session.tell(|chat| about(Request::AcceptRepair { chat, entry }));
    let offer = match (repair.saved, &repair.procedure) {
        (true, _) => view! { <small>"Saved. Later runs need no model."</small> }.into_any(),
        (false, Some(_)) => button("button small primary", "Save the fix", save),
        (false, None) => {
            view! { <small>"Make this change in your file to keep it."</small> }.into_any()
        }
    };
    view! {
        <div class="repair" role="group" aria-label="Repair">
            <b>{format!("The model mended line {}", repair.line)}</b>
            <del>{repair.before.trim_start_matches([' ', '-']).to_owned()}</del>
            <ins>{repair.after.trim_start_matches([' ', '-']).to_owned()}</ins>
            <div class="buttons">{offer}</div>
        </div>
    }
    .into_any()
}
