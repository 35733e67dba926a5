//! A button for what cannot be undone.

use leptos::prelude::*;

/// The first press only changes its label to `warning`, until it loses the focus.
pub fn confirming_button(
    label: &'static str,
    warning: &'static str,
    confirmed: impl Fn() + 'static,
) -> AnyView {
    let armed = RwSignal::new(false);
    // The second half of a double click is no second thought.
    let press = move |event: web_sys::MouseEvent| {
        if event.detail() <= 1
            && armed.try_update(|armed| std::mem::replace(armed, !*armed)) == Some(true)
        {
            confirmed();
        }
    };
    view! {
        <button
            type="button"
            class="button small danger"
            on:click=press
            on:blur=move |_| _ = armed.try_set(false)
        >
            {move || if armed.get() { warning } else { label }}
        </button>
    }
    .into_any()
}
