//! Options → Bridge.

use leptos::prelude::*;

use super::group;
use crate::{
    app::App,
    clients,
    widgets::{Icon, copy_button},
};

pub fn section(app: App, _place: Memo<String>) -> AnyView {
    view! {
        {clients::requests(app)}
        {group(
            "Connection",
            "The outrigger program lets MCP clients, scripts and your terminal use this browser.",
            connection(app),
        )}
        {super::cloud::links(app)}
        {group(
            "Profile name",
            "With several browsers or profiles open, programs choose one by its name.",
            profile(app),
        )}
        {group(
            "Paired programs",
            "Each is known by a secret, and not by the name that it gives.",
            clients::list(app),
        )}
    }
    .into_any()
}

fn connection(app: App) -> impl IntoView {
    let error = Memo::new(move |_| app.clients.read().host_error.clone());
    let state = move || {
        let (class, icon, title) = match error.get() {
            None => ("banner good", Icon::Check, "Connected"),
            Some(_) => ("banner", Icon::Info, "Not connected"),
        };
        let cause = |error| format!("Use the commands below. The browser says: {error}");
        view! {
            <div class=class>
                {icon.view()}
                <p class="stack"><b>{title}</b><span>{error.get().map(cause)}</span></p>
            </div>
        }
    };
    let command = |about: &'static str, line: String| {
        view! {
            <div class="code-block">
                <small>{about}</small>
                <pre>{line.clone()}</pre>
                {copy_button("Copy command", move || line.clone())}
            </div>
        }
    };
    view! {
        <div id="bridge-state" role="status">{state}</div>
        {command(
            "Run this once. It prints what to paste into your MCP client.",
            install_command(),
        )}
        {command("If it does not connect, this names the broken link.", "outrigger doctor".into())}
    }
}

/// The program knows the id of our own build, and a store gives its copy another.
fn install_command() -> String {
    match chrome::runtime::id() {
        id if id == include_str!("../../../manifest/id.txt").trim() => "outrigger install".into(),
        id => format!("outrigger install --extension-id {id}"),
    }
}

fn profile(app: App) -> impl IntoView {
    let name = RwSignal::new(app.settings.get_untracked().unwrap_or_default().profile_name);
    let saved = RwSignal::new(false);
    let save = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let name = name.get_untracked().trim().to_owned();
        app.change_settings(
            |settings| settings.profile_name = name,
            move || _ = saved.try_set(true),
        );
    };
    view! {
        <form class="line" on:submit=save on:input=move |_| saved.set(false)>
            <input
                id="profile"
                type="text"
                aria-label="Profile name"
                spellcheck="false"
                maxlength="60"
                placeholder=move || app.clients.get().profile
                bind:value=name
            />
            <button type="submit" class="button">
                {move || if saved.get() { "Saved" } else { "Save" }}
            </button>
        </form>
    }
}
