//! Options → Models: installing and removing a provider's local models.

use leptos::prelude::*;
use protocol::{
    library::Request::Remove,
    panel::Request,
    provider::{ModelName, Provider},
};
use serde::de::IgnoredAny;

use super::{confirm::confirming_button, group};
use crate::{
    app::App,
    format,
    library::{self, Shelf},
    widgets::button,
};

pub fn manager(app: App, provider: Provider) -> AnyView {
    let shelf = Shelf::load(app, provider);
    let contents = view! {
        <p class="error" role="alert">{shelf.error}</p>
        <ul id="library" class="items">
            <For each=move || shelf.models() key=Clone::clone let:model>
                {row(app, shelf, model)}
            </For>
        </ul>
        {(provider != Provider::Chrome).then(|| by_name(app, provider))}
        {(provider.is_in_browser() && provider != Provider::Chrome).then(|| mirror(app, provider))}
    };
    let about = match provider {
        Provider::Ollama => {
            "Ollama downloads and keeps these. A cancelled download resumes where it stopped."
        }
        Provider::Chrome => {
            "Chrome downloads and updates this model itself, and runs it on this computer."
        }
        Provider::WebLlm => "Works only in a build that includes the model's compiled library.",
        _ => "The model is downloaded once. It needs no key, and pages stay on this computer.",
    };
    group("Local models", about, contents)
}

fn row(app: App, shelf: Shelf, model: ModelName) -> AnyView {
    let name = StoredValue::new(model.clone());
    let state = Memo::new(move |_| {
        let model = name.get_value();
        let is_default = app.settings.get().is_some_and(|s| s.model.as_ref() == Some(&model));
        library::install_of(app, &model).is_none().then(|| (shelf.has(&model), is_default))
    });
    let make_default = move || {
        app.change_settings(
            |settings| (settings.model, settings.tier) = (Some(name.get_value()), None),
            || {},
        )
    };
    let remove = move || {
        let request = Request::Library { request: Remove { model: name.get_value() } };
        app.ask(request, move |_: IgnoredAny| shelf.refresh());
    };
    let removable = model.provider != Provider::Chrome;
    let controls = move || {
        Some(match state.get()? {
            (false, _) => {
                button("button small", "Install", move || library::install(app, name.get_value()))
            }
            (true, is_default) => view! {
                {match is_default {
                    true => view! { <small class="ready">"Default"</small> }.into_any(),
                    false => button("button small", "Make default", make_default),
                }}
                {removable.then(|| confirming_button("Remove", "Delete its files", remove))}
            }
            .into_any(),
        })
    };
    view! {
        <li data-model=model.id.clone()>
            <div class="line">{shelf.caption(model.clone())}{controls}</div>
            {library::progress(shelf, model.clone())}
        </li>
    }
    .into_any()
}

fn by_name(app: App, provider: Provider) -> AnyView {
    let typed = RwSignal::new(String::new());
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        if let Some(id) = model_id(provider, &typed.get_untracked()) {
            library::install(app, ModelName { provider, id });
            typed.set(String::new());
        }
    };
    let hint = match provider {
        Provider::Ollama => "Another model, as ollama.com names it",
        Provider::WebLlm => "Another of WebLLM's models",
        _ => "Another ONNX model, as OWNER/NAME",
    };
    view! {
        <form class="line" on:submit=submit>
            <input
                id="pull"
                type="text"
                spellcheck="false"
                aria-label=hint
                placeholder=hint
                bind:value=typed
            />
            <button type="submit" class="button">"Install"</button>
        </form>
    }
    .into_any()
}

/// People paste the command or the address from a model's page.
fn model_id(provider: Provider, typed: &str) -> Option<String> {
    let word = typed.split_whitespace().last()?.trim_end_matches('/');
    let pages: &[&str] = match provider {
        Provider::Ollama => &["https://ollama.com/library/", "https://ollama.com/"],
        _ => &["https://huggingface.co/"],
    };
    let id = pages.iter().find_map(|page| word.strip_prefix(page)).unwrap_or(word);
    // Ollama lists a model under its full name.
    let tag = if provider == Provider::Ollama && !id.contains(':') { ":latest" } else { "" };
    Some(format!("{id}{tag}"))
}

fn mirror(app: App, provider: Provider) -> AnyView {
    let change = move |event| match event_target_value(&event).trim().to_owned() {
        address if address.is_empty() || format::web_url(&address).is_some() => app
            .change_settings(|s| s.accounts.entry(provider).or_default().address = address, || {}),
        _ => app.report("The mirror's address must start with https:// or http://."),
    };
    let address = move || app.settings.get().unwrap_or_default().account(provider).address;
    view! {
        <details class="account">
            <summary>"Download from a mirror"</summary>
            <input id="mirror" type="url" aria-label="Mirror" placeholder=provider.preset().address
                prop:value=address on:change=change />
        </details>
    }
    .into_any()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_be_pasted_as_a_command_or_an_address() {
        for typed in [" phi4 ", "ollama run phi4", "https://ollama.com/library/phi4:latest/"] {
            assert_eq!(model_id(Provider::Ollama, typed).unwrap(), "phi4:latest");
        }
        assert_eq!(model_id(Provider::Transformers, "https://huggingface.co/a/b").unwrap(), "a/b");
        assert_eq!(model_id(Provider::Ollama, " "), None);
    }
}
