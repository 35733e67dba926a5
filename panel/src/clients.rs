//! Outside programs that drive this browser through the bridge.

use leptos::prelude::*;
use protocol::{
    TabId,
    approval::Approval,
    panel::{Client, Request},
};

use crate::{
    app::App,
    format,
    widgets::{Icon, approval_card, button, icon_button},
};

/// Everything that clients are waiting for a person to answer.
pub fn requests(app: App) -> impl IntoView {
    let clients = move || app.clients.get().clients.into_iter();
    let pairings = move || clients().filter_map(|c| Some((c.id, c.name, c.pairing_code?)));
    let approvals = move || {
        clients().flat_map(|c| c.approvals.into_iter().map(move |card| (c.name.clone(), card)))
    };
    let card = move |(name, approval): (String, Approval)| {
        view! {
            <div>
                <p class="asker">{Icon::Plug.view()}<bdi class="clip">{name}</bdi>"asks"</p>
                {approval_card(app, approval, None)}
            </div>
        }
    };
    view! {
        <div class="requests" aria-live="polite">
            <For
                each=pairings
                key=Clone::clone
                children=move |(id, name, code)| pairing(app, id, name, code)
            />
            <For each=approvals key=|asked| asked.1.id.clone() children=card />
        </div>
    }
}

fn pairing(app: App, id: String, name: String, code: String) -> impl IntoView {
    let answer = |allow| {
        let client = id.clone();
        move || app.tell(Request::Pair { client: client.clone(), allow })
    };
    view! {
        <div class="card waiting pairing" role="group" aria-label="Pairing request">
            <p class="eyebrow">{Icon::Plug.view()}"Pair a program"</p>
            <p class="action">"“"<bdi>{name}</bdi>"” wants to use this browser"</p>
            <p class="code">{code}</p>
            <p class="muted">
                "Pair only if the program shows this same code. It will be able to read and act \
                on sites where you are signed in."
            </p>
            <div class="buttons">
                {button("button primary", "Pair", answer(true))}
                {button("button", "Refuse", answer(false))}
            </div>
        </div>
    }
}

pub fn paired(app: App) -> Vec<Client> {
    app.clients.get().clients.into_iter().filter(|client| client.pairing_code.is_none()).collect()
}

/// The paired clients, with what each is doing and may do.
pub fn list(app: App) -> impl IntoView {
    view! {
        <ul class="clients">
            <For
                each=move || paired(app)
                key=|client| client.id.clone()
                children=move |client| row(app, client)
            />
        </ul>
        {move || paired(app).is_empty().then(|| view! {
            <p class="muted">"No program is paired."</p>
        })}
    }
}

/// The row outlives changes to its client, so that a busy client's Revoke can still be pressed.
fn row(app: App, first: Client) -> impl IntoView {
    let id = StoredValue::new(first.id.clone());
    let client = Memo::new(move |_| {
        paired(app).into_iter().find(|client| client.id == first.id).unwrap_or(first.clone())
    });
    let state = move || match client.get() {
        Client { connected: false, .. } => "Not connected".into(),
        Client { doing: Some(tool), .. } => format!("Running {tool}"),
        _ => "Connected".to_owned(),
    };
    let trust = move |event| {
        let answers_approvals = event_target_checked(&event);
        app.tell(Request::TrustClient { client: id.get_value(), answers_approvals });
    };
    let tab = move |tab: TabId| {
        let revoke = move || app.tell(Request::RevokeTab { client: id.get_value(), tab });
        view! {
            <div class="line">
                {Icon::Globe.view()}
                <span class="clip grow">
                    {move || app.tab(tab).map(|tab| format::tab_title(&tab))}
                </span>
                {icon_button(Icon::Close, "Take this tab back", revoke)}
            </div>
        }
    };
    let revoke = move || app.tell(Request::RevokeClient { client: id.get_value() });
    view! {
        <li>
            <div class="line">
                <span class="dot" class:on=move || client.get().connected></span>
                <span class="stack grow">
                    <b class="clip">{move || client.get().name}</b>
                    <small class="clip">{state}</small>
                </span>
                {button("button small danger", "Revoke", revoke)}
            </div>
            <For each=move || client.get().tabs key=|tab| *tab children=tab />
            <label class="line">
                <input
                    type="checkbox"
                    prop:checked=move || client.get().answers_approvals
                    on:change=trust
                />
                "Let it answer its own approvals"
            </label>
        </li>
    }
}
