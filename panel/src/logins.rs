//! Saved logins in both pages: the passphrase, and saving the one that is typed into a tab.

use leptos::{prelude::*, task::spawn_local};
use protocol::{
    login::{Logins, Request},
    panel,
};

use crate::{
    app::{App, open_options},
    widgets::{Icon, button, popover, text_field},
    worker,
};

/// The worker's logins, and what went wrong with the last request about them.
#[derive(Clone, Copy)]
pub struct Keeper {
    pub logins: RwSignal<Option<Logins>>,
    pub problem: RwSignal<Option<String>>,
}

impl Keeper {
    pub fn new(app: App) -> Self {
        let logins = RwSignal::new(None);
        let load = move || {
            let request = panel::Request::Logins { request: Request::List };
            app.ask(request, move |all| {
                logins.try_maybe_update(|known| (known.replace(all) != *known, ()));
            });
        };
        load();
        // The other page may have saved or locked them meanwhile.
        let refocused = window_event_listener(leptos::ev::focus, move |_| load());
        on_cleanup(move || refocused.remove());
        Self { logins, problem: RwSignal::default() }
    }

    pub fn send(self, request: Request, done: impl FnOnce() + 'static) {
        let reply = worker::request(panel::Request::Logins { request });
        spawn_local(async move {
            let reply = reply.await;
            self.problem.try_set(reply.as_ref().err().cloned());
            if let Ok(logins) = reply {
                done();
                self.logins.try_set(Some(logins));
            }
        });
    }

    pub fn problem_line(self) -> impl IntoView {
        view! { <p class="error" role="alert">{self.problem}</p> }
    }
}

/// Unlocks the logins if they are locked, and otherwise sets a passphrase.
pub fn passphrase_form(keeper: Keeper) -> AnyView {
    let (first, again) = (RwSignal::<String>::default(), RwSignal::<String>::default());
    let locked = Memo::new(move |_| keeper.logins.get() == Some(Logins::Locked));
    let changed = RwSignal::new(false);
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let passphrase = first.get();
        let request = match locked.get() {
            true => Request::Unlock { passphrase },
            false if passphrase == again.get() => Request::SetPassphrase { passphrase },
            false => return keeper.problem.set(Some("The two passphrases differ.".into())),
        };
        keeper.send(request, move || {
            [first, again].iter().for_each(|text| _ = text.try_set(String::new()));
            changed.try_set(true);
        });
    };
    let fields = move || match locked.get() {
        true => text_field("passphrase", "Passphrase", "password", first),
        false => view! {
            {text_field("passphrase", "New passphrase", "password", first)}
            {text_field("again", "The same again", "password", again)}
            <small>"Nobody can recover it for you."</small>
        }
        .into_any(),
    };
    view! {
        <Show when=move || keeper.logins.read().is_some()>
            <form class="fields" on:submit=submit>
                {fields}
                <button type="submit" class="button">
                    {move || if locked.get() { "Unlock" } else { "Set passphrase" }}
                </button>
            </form>
        </Show>
        <p role="status">{move || changed.get().then_some("The passphrase is set.")}</p>
        {keeper.problem_line()}
    }
    .into_any()
}

/// The panel's key button.
pub fn save_button(app: App) -> AnyView {
    let face = view! { {Icon::Key.view()}<span class="unseen">"Saved logins"</span> };
    popover("save-login", "Saved logins", face, move || {
        let (keeper, saved) = (Keeper::new(app), RwSignal::new(false));
        let capture = move || {
            saved.set(false);
            if let Some(tab) = app.shown.get_untracked() {
                keeper.send(Request::Capture { tab: tab.id }, move || _ = saved.try_set(true));
            }
        };
        let unlocked = Memo::new(move |_| matches!(keeper.logins.get(), Some(Logins::Unlocked(_))));
        view! {
            <div class="fields">
                <Show when=move || unlocked.get() fallback=move || passphrase_form(keeper)>
                    <p class="muted">"Type your login into the page, then save it here."</p>
                    <div class="buttons">
                        {button("button primary", "Save the typed login", capture)}
                        {button("button", "Manage", || open_options("logins"))}
                    </div>
                    <p role="status">
                        {move || saved.get().then_some("Saved. The agent can now sign in here.")}
                    </p>
                    {keeper.problem_line()}
                </Show>
            </div>
        }
    })
}
