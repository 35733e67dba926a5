//! What both pages know: the settings, the bridge's clients, the open tabs and the last problem.

use std::rc::Rc;

use chrome::tabs::{self, Query, Tab};
use leptos::{prelude::*, task::spawn_local};
use protocol::{
    TabId,
    library::{self, Install},
    panel::{Clients, Event, Request},
    procedure::{self, Desk},
    settings::Settings,
};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use crate::{
    widgets::{Icon, icon_button},
    worker::{self, News},
};

#[derive(Clone, Copy, Default)]
pub struct App {
    /// `None` until the worker has answered.
    pub settings: RwSignal<Option<Settings>>,
    pub clients: RwSignal<Clients>,
    pub installs: RwSignal<Vec<Install>>,
    pub tabs: RwSignal<Vec<Tab>>,
    /// The tab beside this panel.
    pub shown: RwSignal<Option<Tab>>,
    /// It is set again whenever a procedure or a schedule changes.
    pub desk: RwSignal<Desk>,
    problem: RwSignal<Option<String>>,
    unreachable: RwSignal<bool>,
}

impl App {
    /// Starts following the worker and the browser. `page` gets the news that is not common.
    pub fn start(self, page: impl Fn(News) + 'static) {
        worker::connect(Rc::new(move |news| match news {
            News::Connected => {
                self.unreachable.set(false);
                page(News::Connected);
                let request = procedure::Request::Desk;
                self.ask(Request::Procedures { request }, move |desk| self.desk.set(desk));
                self.ask(Request::Settings, move |settings| self.take_settings(settings));
                let request = Request::Library { request: library::Request::List };
                self.ask(request, move |installs| set_if_changed(self.installs, installs));
            }
            News::Unreachable => self.unreachable.set(true),
            News::Event(event) => match *event {
                Event::Settings { settings } => self.take_settings(settings),
                Event::Clients { clients } => set_if_changed(self.clients, clients),
                Event::Installs { installs } => set_if_changed(self.installs, installs),
                Event::Procedures { desk } => self.desk.set(desk),
                Event::Problem { text } => self.report(text),
                _ => page(News::Event(event)),
            },
        }));
        for event in ["onActivated", "onUpdated", "onRemoved", "onReplaced"] {
            chrome::listen(&format!("tabs.{event}"), move |_| self.read_tabs()).forever();
        }
        chrome::listen("windows.onFocusChanged", move |_| self.read_tabs()).forever();
        self.read_tabs();
    }

    fn take_settings(self, settings: Settings) {
        set_if_changed(self.settings, Some(settings));
    }

    fn read_tabs(self) {
        spawn_local(async move {
            let (shown, all) = futures::join!(shown_tab(), tabs::query(Query::default()));
            set_if_changed(self.shown, shown);
            set_if_changed(self.tabs, all.unwrap_or_default());
        });
    }

    pub fn tab(self, id: TabId) -> Option<Tab> {
        self.tabs.with(|tabs| tabs.iter().find(|tab| tab.id == id).cloned())
    }

    pub fn report(self, problem: impl Into<String>) {
        self.problem.set(Some(problem.into()));
    }

    pub fn dismiss_problem(self) {
        self.problem.set(None);
    }

    /// Hands the reply to `then`, or shows the error.
    pub fn ask<T: DeserializeOwned + 'static>(
        self,
        request: Request,
        then: impl FnOnce(T) + 'static,
    ) {
        let reply = worker::request(request);
        spawn_local(async move { reply.await.map_or_else(|error| self.report(error), then) });
    }

    /// Makes a request whose effect arrives as an event.
    pub fn tell(self, request: Request) {
        self.ask(request, |_: IgnoredAny| {});
    }

    /// Saves a change to the settings, and calls `saved` once it is stored.
    pub fn change_settings(
        self,
        change: impl FnOnce(&mut Settings),
        saved: impl FnOnce() + 'static,
    ) {
        let Some(mut settings) = self.settings.get_untracked() else { return };
        change(&mut settings);
        self.ask(Request::SaveSettings { settings: settings.clone() }, move |_: IgnoredAny| {
            self.take_settings(settings);
            saved();
        });
    }

    /// The banners for a lost connection and for the last problem.
    pub fn problems(self) -> impl IntoView {
        let problem = move |text: String| {
            view! {
                <div class="banner problem">
                    {Icon::Warning.view()}
                    <p>{text}</p>
                    {icon_button(Icon::Close, "Dismiss", move || self.dismiss_problem())}
                </div>
            }
        };
        view! {
            <div class="problems" role="alert">
                <Show when=move || self.unreachable.get()>
                    <p class="banner">
                        "Reconnecting. If this lasts, reload Outrigger at chrome://extensions."
                    </p>
                </Show>
                {move || self.problem.get().map(problem)}
            </div>
        }
    }
}

/// Spares the views of a signal from being built again for nothing.
pub fn set_if_changed<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    signal.maybe_update(|old| {
        let changed = *old != value;
        *old = value;
        changed
    });
}

/// The storage of our pages, which is read and written at once. It holds only copies.
pub fn page_storage() -> Option<web_sys::Storage> {
    window().local_storage().ok()?
}

/// Asks the browser which tab is beside this panel right now. For a chat in a window of its own,
/// that is the one in front in the ordinary window that was used last.
pub async fn shown_tab() -> Option<Tab> {
    let active = Query { active: Some(true), ..Query::default() };
    let tab = tabs::query(Query { current_window: Some(true), ..active }).await.ok()?.pop()?;
    if tab.url != format!("{}/panel.html", chrome::runtime::origin()) {
        return Some(tab);
    }
    let ordinary = json!({ "windowTypes": ["normal"] });
    let window: Value = chrome::call("windows.getLastFocused", (ordinary,)).await.ok()?;
    let window_id = Some(window["id"].as_i64()? as i32);
    tabs::query(Query { window_id, ..active }).await.ok()?.pop()
}

/// Brings a tab and its window to the front.
pub fn show_tab(tab: &Tab) {
    drop(chrome::call::<IgnoredAny, _>("tabs.update", (tab.id, json!({ "active": true }))));
    let focused = json!({ "focused": true });
    drop(chrome::call::<IgnoredAny, _>("windows.update", (tab.window_id, focused)));
}

/// Opens Options at a place such as `safety` or `models/ollama`.
pub fn open_options(place: &str) {
    let url = format!("{}/options.html#{place}", chrome::runtime::origin());
    drop(chrome::call::<IgnoredAny, _>("tabs.create", (json!({ "url": url }),)));
}
