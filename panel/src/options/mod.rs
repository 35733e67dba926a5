//! The options page. The URL's hash names a section, and after a slash a place within it.

mod account;
mod audit;
mod bridge;
mod cloud;
mod confirm;
mod data;
mod library;
mod logins;
mod memory;
mod models;
mod outside;
mod procedures;
pub mod providers;
mod routing;
mod safety;
mod search;

use leptos::{ev, prelude::*};

use crate::{app::App, widgets::Icon};

struct Section {
    id: &'static str,
    title: &'static str,
    icon: Icon,
    view: fn(App, Memo<String>) -> AnyView,
}

const SECTIONS: &[Section] = &[
    Section { id: "models", title: "Models", icon: Icon::Settings, view: models::section },
    Section { id: "routing", title: "Routing and cost", icon: Icon::Tools, view: routing::section },
    Section { id: "procedures", title: "Procedures", icon: Icon::Play, view: procedures::section },
    Section { id: "memory", title: "Memory", icon: Icon::History, view: memory::section },
    Section { id: "search", title: "Search", icon: Icon::Globe, view: search::section },
    Section { id: "tools", title: "Outside tools", icon: Icon::Plus, view: outside::section },
    Section { id: "safety", title: "Safety", icon: Icon::Shield, view: safety::section },
    Section { id: "logins", title: "Logins", icon: Icon::Key, view: logins::section },
    Section { id: "activity", title: "Activity", icon: Icon::Eye, view: audit::section },
    Section { id: "data", title: "Your data", icon: Icon::Download, view: data::section },
    Section { id: "bridge", title: "Bridge", icon: Icon::Plug, view: bridge::section },
    Section { id: "cloud", title: "Cloud", icon: Icon::Cloud, view: cloud::section },
];

pub fn page() -> impl IntoView {
    let app = App::default();
    app.start(|_| {});
    let read_hash = || location().hash().unwrap_or_default().trim_start_matches('#').to_owned();
    let hash = RwSignal::new(read_hash());
    window_event_listener(ev::hashchange, move |_| hash.set(read_hash()));
    let part = move |n| hash.read().split('/').nth(n).unwrap_or_default().to_owned();
    let current = Memo::new(move |_| SECTIONS.iter().position(|s| s.id == part(0)).unwrap_or(0));
    let place = Memo::new(move |_| part(1));
    // An import is the way out of settings that cannot be read.
    let loaded = Memo::new(move |_| app.settings.read().is_some() || part(0) == "data");
    Effect::new(move || {
        current.track();
        window().scroll_to_with_x_and_y(0.0, 0.0);
    });
    let link = move |(position, section): (usize, &Section)| {
        view! {
            <a
                href=format!("#{}", section.id)
                aria-current=move || (current.get() == position).then_some("page")
            >
                {section.icon.view()}{section.title}
            </a>
        }
    };
    view! {
        <div class="options">
            <nav aria-label="Sections">
                <p class="brand">
                    <img src="icons/outrigger.svg" alt="" width="28" height="28" />
                    "Outrigger"
                </p>
                {SECTIONS.iter().enumerate().map(link).collect_view()}
            </nav>
            <main>
                <h1>{move || SECTIONS[current.get()].title}</h1>
                {app.problems()}
                {move || {
                    let section = SECTIONS[current.get()].view;
                    loaded.get().then(|| untrack(|| section(app, place)))
                }}
            </main>
        </div>
    }
}

/// A titled box of related settings.
fn group(title: &'static str, about: &'static str, contents: impl IntoView + 'static) -> AnyView {
    view! {
        <section class="group"><h2>{title}</h2><p class="muted">{about}</p>{contents}</section>
    }
    .into_any()
}
