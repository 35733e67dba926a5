//! Text that the user selected on a page, to ask about it.

use leptos::prelude::*;
use protocol::{chat::Quote, panel::Request};

use super::session::Session;
use crate::{
    format,
    widgets::{Icon, focus, icon_button},
};

/// Takes a waiting selection into the draft, when the panel opens and whenever `quoted` fires.
pub fn collect(session: Session, quoted: Trigger) {
    let window = Memo::new(move |_| session.app.shown.read().as_ref().map(|tab| tab.window_id));
    let is_open = Memo::new(move |_| session.id.read().is_some());
    Effect::new(move || {
        quoted.track();
        let Some(window) = window.get().filter(|_| is_open.get()) else { return };
        session.app.ask(Request::TakeQuote { window }, move |quote: Option<Quote>| {
            if quote.is_some() {
                set(session, quote);
            }
        });
    });
}

fn set(session: Session, quote: Option<Quote>) {
    session.draft.quote.set(quote);
    session.draft.save_enclosures();
    focus("message");
}

pub fn card(Quote { origin, text }: Quote, control: impl IntoView + 'static) -> AnyView {
    let host = format::web_url(&origin).map_or(origin, |url| format::host(&url).into());
    view! {
        <div class="quote">
            <blockquote class="stack grow" title=text.clone()>
                <span dir="auto">{text.clone()}</span>
                <small class="clip">"Selected on "{host}</small>
            </blockquote>
            {control}
        </div>
    }
    .into_any()
}

pub fn in_draft(session: Session) -> impl IntoView {
    let remove = move || icon_button(Icon::Close, "Remove selection", move || set(session, None));
    move || session.draft.quote.get().map(|quote| card(quote, remove()))
}
