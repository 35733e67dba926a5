//! Options → Safety.

use leptos::prelude::*;
use protocol::{approval::Grant, backup::host_patterns, panel::Request, settings::Settings};
use serde::de::IgnoredAny;

use super::group;
use crate::{
    app::App,
    format,
    widgets::{Icon, button, focus, icon_button},
};

pub fn section(app: App, _place: Memo<String>) -> AnyView {
    view! {
        {group(
            "Always allowed",
            "Paying, sending, deleting and other steps that cannot be undone ask every time, \
            whatever is listed here.",
            grants(app),
        )}
        {group(
            "Sensitive sites",
            "Common banking, payment, tax, health and password sites are never read or acted on. \
            Add your own; * stands for anything.",
            hosts(app, "sensitive", "Sensitive host", |settings| &mut settings.sensitive_hosts),
        )}
        {group(
            "Exempt sites",
            "The agent may work on these although a rule calls them sensitive. Only you can add \
            one.",
            hosts(app, "exempt", "Exempt host", |settings| &mut settings.exempt_hosts),
        )}
    }
    .into_any()
}

fn grants(app: App) -> impl IntoView {
    let grants = RwSignal::new(None::<Vec<Grant>>);
    let load = move || app.ask(Request::ListGrants, move |all| _ = grants.try_set(Some(all)));
    load();
    // Grants are made in the panel, so they may have changed while this page was in the back.
    let refocused = window_event_listener(leptos::ev::focus, move |_| load());
    on_cleanup(move || refocused.remove());
    let row = move |grant: Grant| {
        let about = format!("{}, since {}", grant.effect.label(), format::date(grant.at));
        let origin = grant.origin.clone();
        let revoke = move || {
            app.ask(Request::RevokeGrant { grant: grant.clone() }, move |_: IgnoredAny| load())
        };
        view! {
            <li class="line">
                <span class="stack grow"><b>{origin}</b><small>{about}</small></span>
                {button("button small danger", "Revoke", revoke)}
            </li>
        }
    };
    move || {
        grants.get().map(|all| match all.is_empty() {
            true => view! {
                <p class="empty">"Nothing yet. “Always allow” on a card adds to this list."</p>
            }
            .into_any(),
            false => view! {
                <ul id="grants" class="items">{all.into_iter().map(row).collect_view()}</ul>
            }
            .into_any(),
        })
    }
}

type HostList = fn(&mut Settings) -> &mut Vec<String>;

fn hosts(app: App, id: &'static str, label: &'static str, list: HostList) -> impl IntoView {
    let (typed, problem) = (RwSignal::new(String::new()), RwSignal::new(None));
    let add = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let parsed = host_patterns(&typed.get_untracked());
        problem.set(parsed.clone().err());
        let Ok(added) = parsed else { return };
        let change = |settings: &mut Settings| {
            let hosts = list(settings);
            hosts.extend(added);
            hosts.sort();
            hosts.dedup();
        };
        app.change_settings(change, move || _ = typed.try_set(String::new()));
    };
    let row = move |host: String| {
        let name = host.clone();
        let remove = move || {
            app.change_settings(|settings| list(settings).retain(|other| *other != host), || {});
            focus(id);
        };
        view! {
            <li class="line">
                <code class="grow">{name}</code>
                {icon_button(Icon::Trash, "Remove", remove)}
            </li>
        }
    };
    let current = move || list(&mut app.settings.get().unwrap_or_default()).clone();
    view! {
        <ul id=format!("{id}-hosts") class="items">
            <For each=current key=Clone::clone children=row />
        </ul>
        <form class="line" on:submit=add>
            <input
                id=id
                type="text"
                aria-label=label
                placeholder="*.example.com"
                spellcheck="false"
                bind:value=typed
            />
            <button type="submit" class="button">"Add"</button>
        </form>
        <p class="error" role="alert">{problem}</p>
    }
}
