//! Labelled fields.

use leptos::prelude::*;

pub fn field(label: impl IntoView + 'static, control: impl IntoView + 'static) -> AnyView {
    view! { <label class="field"><span>{label}</span>{control}</label> }.into_any()
}

/// A box for a name, an address or a secret, which the browser neither corrects nor remembers.
pub fn input(id: &'static str, kind: &'static str, value: RwSignal<String>) -> impl IntoView {
    view! { <input id=id type=kind spellcheck="false" autocomplete="off" bind:value=value /> }
}

pub fn text_field(
    id: &'static str,
    label: &'static str,
    kind: &'static str,
    value: RwSignal<String>,
) -> AnyView {
    field(label, input(id, kind, value))
}
