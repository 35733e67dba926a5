//! Options → Models.

use leptos::prelude::*;
use protocol::{mode::Tier, provider::Provider, settings::Settings};

use super::{account::account_form, group, library, providers};
use crate::app::App;

pub fn section(app: App, place: Memo<String>) -> AnyView {
    let settings = Memo::new(move |_| app.settings.get().unwrap_or_default());
    let first = settings.get_untracked().model.map_or(Provider::Anthropic, |model| model.provider);
    let selected = Memo::new(move |_| {
        Provider::ALL.into_iter().find(|p| place.get() == p.preset().id).unwrap_or(first)
    });
    let tile = move |provider: Provider| {
        let ready = move || settings.read().is_set_up(provider);
        let note = move || match (ready(), provider.preset()) {
            (true, _) => "Set up",
            _ if provider.is_in_browser() => "No key, no install",
            (_, preset) if preset.key_page.is_some() => "Needs a key",
            (_, preset) if preset.address.is_empty() => "Needs an address",
            _ => "On this computer",
        };
        view! {
            <a
                class="tile stack"
                href=format!("#{}", providers::place(provider))
                aria-current=move || (selected.get() == provider).then_some("true")
            >
                <b>{provider.preset().label}</b>
                <small class:ready=ready>{note}</small>
            </a>
        }
    };
    let provider = view! {
        <div class="tiles">{Provider::ALL.map(tile)}</div>
        {move || {
            let provider = selected.get();
            (!provider.is_in_browser()).then(|| untrack(|| account_form(app, provider)))
        }}
    };
    view! {
        {group(
            "Provider",
            "Keys stay in this browser, and are sent only to their provider.",
            provider,
        )}
        {move || {
            let provider = selected.get();
            provider.has_library().then(|| untrack(|| library::manager(app, provider)))
        }}
        {group("Defaults", "A chat can pick another model in the panel.", defaults(app, settings))}
    }
    .into_any()
}

fn defaults(app: App, settings: Memo<Settings>) -> impl IntoView {
    let choose = move |event| {
        let name = event_target_value(&event);
        let tier = Tier::ALL.into_iter().find(|tier| tier.name() == name);
        app.change_settings(|settings| settings.tier = tier, || {});
    };
    let option = move |tier: Option<Tier>| {
        let label = match tier {
            None => "Automatic, from the model's size and context",
            Some(Tier::Small) => "Small: a few single-step tools at a time",
            Some(Tier::Medium) => "Medium: one mode's tools at a time",
            Some(Tier::Large) => "Large: every tool",
        };
        view! {
            <option
                value=tier.map_or("auto", Tier::name)
                prop:selected=move || settings.read().tier == tier
            >
                {label}
            </option>
        }
    };
    let model = move || settings.get().model.map_or("None yet".into(), |model| model.to_string());
    view! {
        <p class="field"><span>"Default model"</span><code id="default-model">{model}</code></p>
        <label class="field">
            <span>"Tier"</span>
            <select id="tier" on:change=choose>
                {option(None)}
                {Tier::ALL.map(Some).map(option)}
            </select>
        </label>
    }
}
