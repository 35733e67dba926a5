//! The side panel.

mod attachments;
mod composer;
mod dataset;
mod draft;
mod history;
mod mentions;
mod outside;
mod picker;
mod procedures;
mod quote;
mod rows;
mod session;
mod spending;
mod state_bar;
mod tab_bar;
mod timeline;
mod tool_row;
mod toolbar;
mod transcript;
mod welcome;

use chrome::tabs::Tab;
use leptos::{prelude::*, task::spawn_local};
use serde_json::json;
use session::Session;
use web_sys::DragEvent;

use crate::{
    app::open_options,
    clients,
    widgets::{Icon, icon_button, popover},
};

pub fn page() -> impl IntoView {
    let session = Session::start();
    // Effects run once the page is built, so these marks time its opening.
    Effect::new(move || {
        let mark = if session.id.read().is_some() { "opened" } else { "mounted" };
        window().performance().map(|performance| performance.mark(mark));
    });
    report_being_drawn();
    let dragging = RwSignal::new(false);
    let drag_over = move |event: DragEvent| {
        if event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
            event.prevent_default();
            dragging.set(true);
        }
    };
    let dropped = move |event: DragEvent| {
        dragging.set(false);
        attachments::take_transfer(session, &event, event.data_transfer());
    };
    view! {
        <div
            class="panel"
            class:dragging=dragging
            data-chat=move || session.id.get()
            data-running=move || session.running.get()
            on:dragover=drag_over
            on:dragleave=move |_| dragging.set(false)
            on:drop=dropped
        >
            {header(session)}
            <main>
                {state_bar::state_bar(session)}
                {tab_bar::tab_bar(session)}
                {timeline::timeline(session)}
                {clients::requests(session.app)}
                {session.app.problems()}
                {procedures::desk(session)}
                {toolbar::toolbar(session)}
                {composer::composer(session)}
            </main>
        </div>
    }
}

/// A side panel that is really drawn lets the browser open it from the toolbar from now on. Until
/// then the worker takes the click, and opens a window if no panel appears.
fn report_being_drawn() {
    request_animation_frame(|| {
        if document().body().is_none_or(|body| body.client_width() == 0) {
            return report_being_drawn();
        }
        spawn_local(async {
            if chrome::call::<Option<Tab>, _>("tabs.getCurrent", [(); 0]).await == Ok(None) {
                let behaviour = json!({ "openPanelOnActionClick": true });
                chrome::run("sidePanel.setPanelBehavior", (behaviour,)).await.ok();
            }
        });
    });
}

fn header(session: Session) -> impl IntoView {
    let app = session.app;
    let title = session.select(|state| history::title(&state.chat));
    let connected = Memo::new(move |_| clients::paired(app).iter().filter(|c| c.connected).count());
    let any = Memo::new(move |_| connected.get() > 0);
    let programs = move || {
        let doing = move || clients::paired(app).into_iter().find_map(|client| client.doing);
        let face = view! {
            {Icon::Plug.view()}
            <span class="dot on" class:busy=move || doing().is_some()></span>
            {connected}
            <span class="unseen">" connected"</span>
        };
        popover("clients", "Connected programs", face, move || clients::list(app))
    };
    view! {
        <header>
            <h1 class="clip grow">{title}</h1>
            {move || any.get().then(programs)}
            {history::history(session)}
            {icon_button(Icon::Plus, "New chat", move || session.new_chat())}
            {icon_button(Icon::Settings, "Settings", || open_options("models"))}
        </header>
    }
}
