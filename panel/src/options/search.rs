//! Options → Search.

use leptos::prelude::*;
use protocol::settings::SearchEngine;

use super::group;
use crate::{app::App, format};

const ENGINES: [(SearchEngine, &str); 4] = [
    (SearchEngine::DuckDuckGo, "DuckDuckGo"),
    (SearchEngine::Google, "Google"),
    (SearchEngine::Bing, "Bing"),
    (SearchEngine::Searxng, "SearXNG"),
];

pub fn section(app: App, _place: Memo<String>) -> AnyView {
    let search = Memo::new(move |_| app.settings.get().unwrap_or_default().search);
    let choose = move |event| {
        let label = event_target_value(&event);
        if let Some((engine, _)) = ENGINES.into_iter().find(|(_, name)| *name == label) {
            app.change_settings(|settings| settings.search.engine = engine, || {});
        }
    };
    let option = move |(engine, label): (SearchEngine, &'static str)| {
        view! { <option prop:selected=move || search.read().engine == engine>{label}</option> }
    };
    let set_address = move |event| {
        app.change_settings(|settings| settings.search.address = event_target_value(&event), || {})
    };
    let problem = move || {
        format::web_url(search.read().address.trim())
            .is_none()
            .then_some("Give its full address, starting with http:// or https://.")
    };
    let fields = view! {
        <label class="field">
            <span>"Engine"</span>
            <select id="engine" on:change=choose>{ENGINES.map(option)}</select>
        </label>
        <Show when=move || search.read().engine == SearchEngine::Searxng>
            <label class="field">
                <span>"Address"</span>
                <input
                    id="searxng"
                    type="url"
                    spellcheck="false"
                    prop:value=move || search.get().address
                    on:change=set_address
                />
            </label>
            <p class="error" role="alert">{problem}</p>
        </Show>
    };
    group(
        "Web search",
        "The agent searches in a hidden tab of this browser, so it needs no search key.",
        fields,
    )
}
