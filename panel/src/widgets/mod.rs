//! Controls that several screens share.

mod approval;
mod field;
mod icon;

use std::time::Duration;

pub use approval::approval_card;
pub use field::{field, input, text_field};
pub use icon::Icon;
use leptos::{html::ElementType, prelude::*, task::spawn_local};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{HtmlElement, KeyboardEvent};

pub fn button(class: &'static str, label: &'static str, press: impl Fn() + 'static) -> AnyView {
    view! { <button type="button" class=class on:click=move |_| press()>{label}</button> }
        .into_any()
}

pub fn icon_button(icon: Icon, label: &'static str, press: impl Fn() + 'static) -> AnyView {
    view! {
        <button
            type="button"
            class="icon-button"
            aria-label=label
            title=label
            on:click=move |_| press()
        >
            {icon.view()}
        </button>
    }
    .into_any()
}

/// Shows a tick only once the clipboard really has the text.
pub fn copy_button(label: &'static str, text: impl Fn() -> String + 'static) -> AnyView {
    let icon = RwSignal::new(Icon::Copy);
    let copy = move |_| {
        let written = JsFuture::from(window().navigator().clipboard().write_text(&text()));
        spawn_local(async move {
            icon.try_set(if written.await.is_ok() { Icon::Check } else { Icon::Warning });
            set_timeout(move || _ = icon.try_set(Icon::Copy), Duration::from_millis(1500));
        });
    };
    view! {
        <button type="button" class="icon-button" aria-label=label title=label on:click=copy>
            {move || icon.get().view()}
        </button>
    }
    .into_any()
}

/// A button with a popover, whose contents exist only while it is open. The browser supplies
/// Escape, closing on a click outside, and the order of focus.
pub fn popover<Contents: IntoView + 'static>(
    id: &'static str,
    title: &'static str,
    face: impl IntoView + 'static,
    contents: impl Fn() -> Contents + Send + Sync + 'static,
) -> AnyView {
    let open = RwSignal::new(false);
    let toggle = move |_: web_sys::Event| {
        let was_open = document().get_element_by_id(id).map(|e| e.matches(":popover-open"));
        open.try_set(was_open != Some(Ok(true)));
    };
    view! {
        <button
            type="button"
            class="segment"
            id=format!("{id}-button")
            title=title
            popovertarget=id
        >
            {face}
        </button>
        <div
            class="popover"
            id=id
            popover="auto"
            role="dialog"
            aria-label=title
            tabindex="0"
            on:beforetoggle=toggle
        >
            <h2>{title}</h2>
            {move || open.get().then(|| untrack(&contents))}
        </div>
    }
    .into_any()
}

fn by_id(id: &str) -> Option<HtmlElement> {
    document().get_element_by_id(id)?.dyn_into().ok()
}

pub fn close_popover(id: &str) {
    by_id(id).map(|popover| popover.hide_popover());
}

pub fn focus(id: &str) {
    by_id(id).map(|element| element.focus());
}

/// Runs `then` once the next frame has been drawn, so that long work can be spread over frames.
pub fn after_paint(then: impl FnOnce() + 'static) {
    request_animation_frame(move || set_timeout(then, Duration::ZERO));
}

/// A reference whose element takes the focus when it appears.
pub fn autofocus<E>() -> NodeRef<E>
where
    E: ElementType + 'static,
    E::Output: JsCast + Clone + 'static,
{
    let node = NodeRef::<E>::new();
    node.on_load(|element| _ = element.unchecked_into::<HtmlElement>().focus());
    node
}

/// The key that was pressed, or nothing while an input method is using the keyboard. Some input
/// methods end the composition just before the confirming key, which then has the code 229.
pub fn pressed_key(event: &KeyboardEvent) -> String {
    if event.is_composing() || event.key_code() == 229 { String::new() } else { event.key() }
}

/// A list of names and values.
pub fn facts<Name: Into<String>>(facts: impl IntoIterator<Item = (Name, String)>) -> AnyView {
    let fact = |(name, value): (Name, String)| {
        let name: String = name.into();
        view! { <dt>{name}</dt><dd>{value}</dd> }
    };
    let rows: Vec<_> = facts.into_iter().map(fact).collect();
    (!rows.is_empty()).then(|| view! { <dl class="facts" tabindex="0">{rows}</dl> }).into_any()
}
