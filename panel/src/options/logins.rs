//! Options → Logins.

use leptos::prelude::*;
use protocol::login::{Credentials, Login, Logins, Request};

use super::{confirm::confirming_button, group};
use crate::{
    app::App,
    logins::{Keeper, passphrase_form},
    widgets::{button, text_field},
};

const ABOUT: &str = "They are encrypted under your passphrase, and filled in only on their own \
    site. Models see only their names.";

pub fn section(app: App, _place: Memo<String>) -> AnyView {
    let keeper = Keeper::new(app);
    let unlocked = Memo::new(move |_| matches!(keeper.logins.get(), Some(Logins::Unlocked(_))));
    let reset = move || keeper.send(Request::Reset, || {});
    let forgotten = move || {
        (keeper.logins.get() == Some(Logins::Locked))
            .then(|| confirming_button("Forgot it?", "Delete all saved logins", reset))
    };
    let open = move || {
        view! {
            {group("Saved logins", ABOUT, list(keeper))}
            {group(
                "Add a login",
                "Or type it into the site's form, and press the key in the panel.",
                add(Keeper { problem: RwSignal::default(), ..keeper }),
            )}
            {group(
                "Passphrase",
                "Logins stay unlocked until you lock them or close the browser.",
                view! {
                    <div>
                        {button("button", "Lock now", move || keeper.send(Request::Lock, || {}))}
                    </div>
                    {passphrase_form(Keeper { problem: RwSignal::default(), ..keeper })}
                },
            )}
        }
    };
    let closed = move || {
        group("Saved logins", ABOUT, view! { {passphrase_form(keeper)}<div>{forgotten}</div> })
    };
    (move || if unlocked.get() { untrack(open).into_any() } else { untrack(closed) }).into_any()
}

fn list(keeper: Keeper) -> impl IntoView {
    let row = move |login: Login| {
        let (id, doomed) = (login.id.clone(), login.id.clone());
        let toggle = move |event| {
            let automatic = event_target_checked(&event);
            keeper.send(Request::SetAutomatic { id: id.clone(), automatic }, || {});
        };
        let delete = move || keeper.send(Request::Delete { id: doomed.clone() }, || {});
        view! {
            <li class="line">
                <span class="stack grow">
                    <b class="clip">{login.origin}</b>
                    <small class="clip">{format!("{} · {}", login.name, login.username)}</small>
                </span>
                <label class="line">
                    <input type="checkbox" prop:checked=login.automatic on:change=toggle />
                    <small>"Fill automatically"</small>
                </label>
                {confirming_button("Delete", "Really delete", delete)}
            </li>
        }
    };
    let rows = move || match keeper.logins.get() {
        Some(Logins::Unlocked(all)) if !all.is_empty() => {
            view! { <ul id="logins" class="items">{all.into_iter().map(row).collect_view()}</ul> }
                .into_any()
        }
        _ => view! { <p class="empty">"No login is saved yet."</p> }.into_any(),
    };
    view! { {rows}{keeper.problem_line()} }
}

fn add(keeper: Keeper) -> impl IntoView {
    let typed: [RwSignal<String>; 4] = Default::default();
    let [site, username, password, name] = typed;
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let credentials =
            Credentials { username: username.get().trim().into(), password: password.get() };
        let clear = move || typed.iter().for_each(|text| _ = text.try_set(String::new()));
        keeper.send(Request::Add { site: site.get(), name: name.get(), credentials }, clear);
    };
    view! {
        <form class="fields" on:submit=submit>
            {text_field("site", "Site", "text", site)}
            {text_field("name", "Name for models (optional)", "text", name)}
            {text_field("username", "User name", "text", username)}
            {text_field("password", "Password", "password", password)}
            <button type="submit" class="button primary">"Save login"</button>
        </form>
        {keeper.problem_line()}
    }
}
