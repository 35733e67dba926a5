//! Turning Langfuse tracing on and off.

use leptos::{prelude::*, task::spawn_local};
use protocol::{panel::Request, routing::Langfuse, settings::Settings};

use crate::{
    app::App,
    widgets::{button, field, input},
    worker,
};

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
    let address = input("langfuse-address", "text", fields[0]).attr("placeholder", CLOUD);
    let public_key = input("langfuse-public", "text", fields[1]).attr("required", true);
    let secret_key = input("langfuse-secret", "password", fields[2]).attr("required", true);
    let state = move || if on.get() { "Tracing is on" } else { "Tracing is off" };
    view! {
        <form id="tracing" class="account" on:submit=submit>
            {field("Address", address)}
            <div class="pair">
                {field("Public key", public_key)}{field("Secret key", secret_key)}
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
