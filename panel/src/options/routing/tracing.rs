//! Turning Langfuse tracing on and off.

use leptos::{prelude::*, task::spawn_local};
use protocol::{panel::Request, routing::Langfuse, settings::Settings};

use crate::{app::App, widgets::button, worker};

const CLOUD: &str = "https://cloud.langfuse.com";

pub fn form(app: App, settings: Memo<Settings>) -> AnyView {
    let stored = settings.get_untracked().routing.langfuse.unwrap_or_default();
    let fields = [stored.address, stored.public_key, stored.secret_key].map(RwSignal::new);
    let problem = RwSignal::new(None::<String>);
    let on = Memo::new(move |_| settings.read().routing.langfuse.is_some());
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let [address, public_key, secret_key] =
            fields.map(|field| field.get_untracked().trim().to_owned());
        let address = if address.is_empty() { CLOUD.into() } else { address };
        let langfuse = Langfuse { address, public_key, secret_key };
        spawn_local(async move {
            let tested =
                worker::request::<()>(Request::TestTracing { langfuse: langfuse.clone() }).await;
            if tested.is_ok() {
                app.change_settings(|settings| settings.routing.langfuse = Some(langfuse), || {});
            }
            problem.try_set(tested.err());
        });
    };
    let turn_off = move || {
        let clear = move || fields.iter().for_each(|field| _ = field.try_set(String::new()));
        app.change_settings(|settings| settings.routing.langfuse = None, clear);
    };
    let [address, public_key, secret_key] = fields;
    let state = move || if on.get() { "Tracing is on" } else { "Tracing is off" };
    view! {
        <form id="tracing" class="account" on:submit=submit>
            <label class="field">
                <span>"Address"</span>
                <input
                    id="langfuse-address"
                    type="text"
                    spellcheck="false"
                    placeholder=CLOUD
                    bind:value=address
                />
            </label>
            <div class="line">
                <label class="field grow">
                    <span>"Public key"</span>
                    <input
                        id="langfuse-public"
                        type="text"
                        spellcheck="false"
                        required
                        bind:value=public_key
                    />
                </label>
                <label class="field grow">
                    <span>"Secret key"</span>
                    <input
                        id="langfuse-secret"
                        type="password"
                        autocomplete="off"
                        required
                        bind:value=secret_key
                    />
                </label>
            </div>
            <div class="line">
                <button type="submit" class="button primary">
                    {move || if on.get() { "Save" } else { "Turn on" }}
                </button>
                <Show when=move || on.get()>{button("button", "Turn off", turn_off)}</Show>
                <small class:ready=on>{state}</small>
            </div>
            <p class="error" role="alert">{problem}</p>
        </form>
    }
    .into_any()
}
