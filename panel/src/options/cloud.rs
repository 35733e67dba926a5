//! Options → Cloud, and the relay's part of Options → Bridge.

use leptos::{prelude::*, task::spawn_local};
use protocol::{
    panel,
    relay::{Attempt, Link, Request, State},
};

use super::group;
use crate::{
    app::App,
    format,
    widgets::{Icon, button},
    worker,
};

fn state(app: App) -> Memo<State> {
    Memo::new(move |_| app.clients.read().relay.clone())
}

fn tell(app: App, request: Request) {
    app.tell(panel::Request::Relay { request });
}

pub fn section(app: App, _place: Memo<String>) -> AnyView {
    let state = state(app);
    let signed_in = Memo::new(move |_| state.read().account.is_some());
    let account = view! {
        {status(state)}
        <Show when=move || signed_in.get() fallback=move || sign_in(state)>
            <div class="line">
                <a
                    class="grow"
                    href=move || format!("{}/dashboard", state.read().address)
                    target="_blank"
                    rel="noreferrer"
                >
                    "Create tokens for agents on the dashboard"
                </a>
                {button("button", "Sign out", move || tell(app, Request::SignOut))}
            </div>
        </Show>
    };
    view! {
        {group(
            "Relay",
            "A relay that you or your team host lets agents on other machines use this browser. \
            Everything else works without one.",
            account,
        )}
        <Show when=move || signed_in.get()>{sync(app, state)}{move || model(app, state)}</Show>
    }
    .into_any()
}

fn status(state: Memo<State>) -> impl IntoView {
    let banner = move || {
        let State { address, account, connected, problem, .. } = state.get();
        let (class, icon, title) = match (&account, connected, &problem) {
            (None, ..) => ("banner", Icon::Info, "Signed out"),
            (_, true, _) => ("banner good", Icon::Check, "Connected"),
            (_, _, None) => ("banner", Icon::Spinner, "Connecting"),
            _ => ("banner problem", Icon::Warning, "Reconnecting"),
        };
        let who = account.map(|account| view! { <span>{format!("{account} at {address}")}</span> });
        view! {
            <div class=class>
                {icon.view()}
                <p class="stack"><b>{title}</b>{who}<span>{problem}</span></p>
            </div>
        }
    };
    view! { <div id="relay-state" role="status">{banner}</div> }
}

fn sign_in(state: Memo<State>) -> impl IntoView {
    let address = RwSignal::new(state.get_untracked().address);
    let (waiting, problem) = (RwSignal::new(false), RwSignal::new(None::<String>));
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        waiting.set(true);
        problem.set(None);
        let request = Request::SignIn { address: address.get_untracked() };
        spawn_local(async move {
            problem.try_set(worker::request::<()>(panel::Request::Relay { request }).await.err());
            waiting.try_set(false);
        });
    };
    view! {
        <form class="line" on:submit=submit>
            <input
                id="relay-address"
                type="text"
                aria-label="The relay's address"
                placeholder="https://relay.example.com"
                spellcheck="false"
                required
                bind:value=address
            />
            <button id="sign-in" type="submit" class="button primary" disabled=waiting>
                {move || if waiting.get() { "Signing in" } else { "Sign in" }}
            </button>
        </form>
        <p class="error" role="alert">{problem}</p>
        <p class="muted">
            "The relay's owner can see what remote agents do here, so use one that you trust."
        </p>
    }
}

fn sync(app: App, state: Memo<State>) -> AnyView {
    let outcome = move || {
        state.get().synced.map(|synced| match synced {
            Ok(at) => {
                view! { <small>{format!("Synced at {}", format::clock(at))}</small> }.into_any()
            }
            Err(problem) => view! { <p class="error">{problem}</p> }.into_any(),
        })
    };
    group(
        "Procedure sync",
        "Only procedures' text is synced: no grants, schedules, memory, chats or keys. If two \
        browsers edit the same one, both versions are kept.",
        view! {
            <label class="line">
                <input
                    id="sync"
                    type="checkbox"
                    prop:checked=move || state.read().syncs
                    on:change=move |event| tell(app, Request::SetSync(event_target_checked(&event)))
                />
                "Sync procedures with this account's other browsers"
            </label>
            <div id="synced" role="status">{outcome}</div>
        },
    )
}

fn model(app: App, state: Memo<State>) -> Option<AnyView> {
    let State { address, model, .. } = state.get();
    let name = model?.name;
    let settings = app.settings.get().unwrap_or_default();
    let in_use = settings.model.as_ref() == Some(&name)
        && settings.account(name.provider).address.starts_with(&address);
    let action = match in_use {
        true => view! { <span class="muted">"In use"</span> }.into_any(),
        false => button("button", "Use this model", move || tell(app, Request::UseModel)),
    };
    Some(group(
        "The relay's model",
        "Its owner pays for it, so you need no key. Your chats with it pass through the relay.",
        view! {
            <div id="relay-model" class="line">
                <code class="grow">{name.to_string()}</code>{action}
            </div>
        },
    ))
}

/// The relay's state and the attempts of both links, for Options → Bridge.
pub fn links(app: App) -> impl IntoView {
    let state = state(app);
    let row = |Attempt { at, link, problem, count }: Attempt| {
        let link = if link == Link::Relay { "Relay" } else { "Local bridge" };
        let times = (count > 1).then(|| format!("{count} times, last at "));
        view! {
            <li class="line">
                <span class="dot" class:on=problem.is_none()></span>
                <span class="stack grow">
                    <b>{link}</b>
                    <small>{problem.clone().unwrap_or("Connected".into())}</small>
                </span>
                <small>{times}{format::clock_with_seconds(at)}</small>
            </li>
        }
    };
    let attempts = view! {
        <ul id="attempts" class="items">
            {move || state.get().attempts.into_iter().map(row).collect_view()}
        </ul>
        <div class="line">
            <small class="grow">
                "Reset makes both links anew. Calls under way are stopped, and pairings are kept."
            </small>
            {button("button", "Reset", move || tell(app, Request::Reset))}
        </div>
    };
    view! {
        {group(
            "Relay",
            "Remote agents come through the relay that is set up in Cloud.",
            status(state),
        )}
        {group("Recent attempts", "How the latest attempts to connect went.", attempts)}
    }
}
