//! Choosing the model of this chat.

use leptos::prelude::*;
use protocol::{
    library::{Install, Stage},
    panel::Request,
    provider::{ModelName, Provider},
};
use web_sys::KeyboardEvent;

use super::session::Session;
use crate::{
    app::open_options,
    library::{self, Shelf},
    options::providers::{self, Catalogue},
    widgets::{Icon, close_popover, focus, popover, pressed_key},
};

/// Some providers list hundreds of models; the search box reaches the rest.
const MAX_PER_PROVIDER: usize = 30;

pub fn picker(session: Session) -> impl IntoView {
    let model = Memo::new(move |_| session.model());
    let tier = session.select(|state| state.tier);
    let needs_setup = move || {
        let settings = session.app.settings.get()?;
        Some(model.get().is_none_or(|m| settings.account(m.provider).needs_setup(m.provider)))
    };
    let install = Memo::new(move |_| library::install_of(session.app, &model.get()?));
    let face = view! {
        <span class="clip">
            {move || model.get().map_or("No model".into(), |model| library::label(&model))}
        </span>
        {move || match needs_setup()? {
            _ if install.read().is_some() => install.get().map(|install| install_tag(&install)),
            true => Some(setup_tag()),
            false => tier.get().map(|tier| view! {
                <span class="tag">{tier.name()}</span>
            }.into_any()),
        }}
        {Icon::Chevron.view()}
    };
    popover("models", "Model for this chat", face, move || menu(session))
}

fn setup_tag() -> AnyView {
    view! { <span class="tag warn">"needs setup"</span> }.into_any()
}

fn install_tag(install: &Install) -> AnyView {
    let Stage::Running { .. } = install.stage else { return setup_tag() };
    let text = library::percent(install).map_or("installing".into(), |share| format!("{share}%"));
    view! { <span class="tag">{text}</span> }.into_any()
}

/// Whether a model's name holds every word of the search.
fn matches(query: RwSignal<String>, provider: Provider, id: &str) -> bool {
    let name = format!("{} {id}", provider.preset().label).to_lowercase();
    query.read().to_lowercase().split_whitespace().all(|word| name.contains(word))
}

fn pick(session: Session, model: Option<ModelName>) {
    session.tell(|chat| Request::SetModel { chat, model });
    close_popover("models");
    focus("message");
}

fn menu(session: Session) -> impl IntoView {
    let settings = session.app.settings.get().unwrap_or_default();
    let query = RwSignal::new(String::new());
    let picked = session.select(|state| state.chat.model.clone());
    let default = settings.model.clone().map(|model| {
        let label = format!("Default ({})", library::label(&model));
        let shown = move || query.read().is_empty();
        move || {
            shown()
                .then(|| choice(label.clone(), picked.get().is_none(), move || pick(session, None)))
        }
    });
    let mut order = Provider::ALL;
    order.sort_by_key(|provider| {
        (!settings.is_set_up(*provider), *provider != Provider::Transformers)
    });
    let groups = order.map(|provider| {
        if provider.has_library() {
            return local_group(session, provider, query);
        }
        let ready = settings.is_set_up(provider);
        group(session, provider, ready, Catalogue::load(&settings, provider), query).into_any()
    });
    view! {
        <div on:keydown=move_focus>
            <input
                type="search"
                aria-label="Search models"
                placeholder="Search models"
                autofocus
                bind:value=query
            />
            {default}
            {groups}
        </div>
    }
}

fn set_up(provider: Provider) {
    close_popover("models");
    open_options(&providers::place(provider));
}

/// A provider that is not ready, or whose server fails, leads to its place in Options.
fn heading(provider: Provider, ready: bool, error: Option<String>) -> AnyView {
    let label = provider.preset().label;
    if ready && error.is_none() {
        return view! { <h3>{label}</h3> }.into_any();
    }
    view! {
        <button
            type="button"
            class="choice provider"
            title=error
            on:click=move |_| set_up(provider)
        >
            <span class="clip grow">{label}</span>{setup_tag()}
        </button>
    }
    .into_any()
}

fn group(
    session: Session,
    provider: Provider,
    ready: bool,
    catalogue: Catalogue,
    query: RwSignal<String>,
) -> impl IntoView {
    let label = provider.preset().label;
    let matches = move |id: &str| matches(query, provider, id);
    let ids = Memo::new(move |_| {
        catalogue.ids.get().into_iter().filter(|id| matches(id)).collect::<Vec<_>>()
    });
    let option = move |id: String| {
        let model = Some(ModelName { provider, id: id.clone() });
        let current = session.state.read_untracked().chat.model == model;
        choice(
            id,
            current,
            move || if ready { pick(session, model.clone()) } else { set_up(provider) },
        )
    };
    let more = move || ids.read().len().checked_sub(MAX_PER_PROVIDER).filter(|more| *more > 0);
    view! {
        <Show when=move || matches("") || !ids.read().is_empty()>
            <div role="group" aria-label=label>
                {move || heading(provider, ready, catalogue.error.get())}
                <For
                    each=move || ids.get().into_iter().take(MAX_PER_PROVIDER)
                    key=Clone::clone
                    children=option
                />
                {move || more().map(|more| view! {
                    <p class="muted">{format!("Search to see {more} more.")}</p>
                })}
            </div>
        </Show>
    }
}

/// Choosing a model that is not installed starts its install, and the menu stays open to show it.
fn local_group(session: Session, provider: Provider, query: RwSignal<String>) -> AnyView {
    let (app, label) = (session.app, provider.preset().label);
    let shelf = Shelf::load(app, provider);
    let has_server = move || {
        provider.is_in_browser() || app.settings.get().is_some_and(|s| s.is_set_up(provider))
    };
    let picked = session.select(|state| state.chat.model.clone());
    let models = Memo::new(move |_| {
        let found =
            |m: &ModelName| matches(query, provider, &format!("{} {}", m.id, library::label(m)));
        shelf.models().into_iter().filter(found).collect::<Vec<_>>()
    });
    let option = move |model: ModelName| {
        let name = StoredValue::new(model.clone());
        let current = move || picked.get() == Some(name.get_value());
        let ready = move || shelf.has(&name.get_value());
        let press = move |_| {
            if untrack(ready) {
                return pick(session, Some(name.get_value()));
            }
            session.tell(|chat| Request::SetModel { chat, model: Some(name.get_value()) });
            library::install(app, name.get_value());
        };
        let mark = move || match ready() {
            true => current().then(|| Icon::Check.view().into_any()),
            false => library::install_of(app, &name.get_value()).is_none().then(setup_tag),
        };
        view! {
            <div data-model=model.id.clone()>
                <button
                    type="button"
                    class="choice"
                    aria-current=move || current().then_some("true")
                    on:click=press
                >
                    {shelf.caption(model.clone())}{mark}
                </button>
                {library::progress(shelf, model.clone())}
            </div>
        }
    };
    view! {
        <Show when=move || !models.read().is_empty()>
            <div role="group" aria-label=label>
                {move || heading(provider, has_server(), shelf.error.get())}
                <For each=move || models.get() key=Clone::clone children=option />
            </div>
        </Show>
    }
    .into_any()
}

fn choice(label: String, current: bool, press: impl Fn() + 'static) -> AnyView {
    view! {
        <button
            type="button"
            class="choice"
            aria-current=current.then_some("true")
            on:click=move |_| press()
        >
            <span class="clip grow">{label}</span>
            {current.then(|| Icon::Check.view())}
        </button>
    }
    .into_any()
}

/// Lets the arrow keys walk the search box and the choices.
fn move_focus(event: KeyboardEvent) {
    use wasm_bindgen::JsCast;
    let step = match pressed_key(&event).as_str() {
        "ArrowDown" => 1,
        "ArrowUp" => -1,
        _ => return,
    };
    event.prevent_default();
    let Ok(stops) = document().query_selector_all("#models :is(input, button)") else { return };
    let stops = js_sys::Array::from(&stops);
    let place = stops.index_of(&document().active_element().into(), 0);
    let next = stops.at((place + step) % stops.length() as i32);
    next.unchecked_into::<web_sys::HtmlElement>().focus().ok();
}
