//! Choosing the model of this chat.

use leptos::prelude::*;
use protocol::{
    panel::Request,
    provider::{ModelName, Provider},
};
use web_sys::KeyboardEvent;

use super::session::Session;
use crate::{
    app::open_options,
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
    let face = view! {
        <span class="clip">{move || model.get().map_or("No model".into(), |model| model.id)}</span>
        {move || match needs_setup()? {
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
        let label = format!("Default ({})", model.id);
        let shown = move || query.read().is_empty();
        move || {
            shown()
                .then(|| choice(label.clone(), picked.get().is_none(), move || pick(session, None)))
        }
    });
    let mut order = Provider::ALL;
    order.sort_by_key(|provider| !providers::is_set_up(&settings, *provider));
    let groups = order.map(|provider| {
        let ready = providers::is_set_up(&settings, provider);
        group(session, provider, ready, Catalogue::load(&settings, provider), query)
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

fn group(
    session: Session,
    provider: Provider,
    ready: bool,
    catalogue: Catalogue,
    query: RwSignal<String>,
) -> impl IntoView {
    let label = provider.preset().label;
    let set_up = move || {
        close_popover("models");
        open_options(&providers::place(provider));
    };
    let matches = move |id: &str| {
        let name = format!("{label} {id}").to_lowercase();
        query.read().to_lowercase().split_whitespace().all(|word| name.contains(word))
    };
    let ids = Memo::new(move |_| {
        catalogue.ids.get().into_iter().filter(|id| matches(id)).collect::<Vec<_>>()
    });
    let option = move |id: String| {
        let model = Some(ModelName { provider, id: id.clone() });
        let current = session.state.read_untracked().chat.model == model;
        choice(id, current, move || if ready { pick(session, model.clone()) } else { set_up() })
    };
    let more = move || ids.read().len().checked_sub(MAX_PER_PROVIDER).filter(|more| *more > 0);
    let heading = move || match ready && catalogue.error.read().is_none() {
        true => view! { <h3>{label}</h3> }.into_any(),
        false => view! {
            <button
                type="button"
                class="choice provider"
                title=catalogue.error.get()
                on:click=move |_| set_up()
            >
                <span class="clip grow">{label}</span>{setup_tag()}
            </button>
        }
        .into_any(),
    };
    view! {
        <Show when=move || matches("") || !ids.read().is_empty()>
            <div role="group" aria-label=label>
                {heading}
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
