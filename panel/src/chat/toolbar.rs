//! The strip above the composer: the model, the tokens used and the tools on offer.

use leptos::prelude::*;
use protocol::tools::{Declaration, agent_catalogue};

use super::{picker::picker, session::Session, spending::spending};
use crate::widgets::{Icon, popover};

pub fn toolbar(session: Session) -> impl IntoView {
    view! {
        <div class="toolbar line">
            {picker(session)}
            <span class="grow"></span>
            {spending(session)}{crate::logins::save_button(session.app)}{badge(session)}
        </div>
    }
}

fn badge(session: Session) -> impl IntoView {
    let callable = session.select(|state| state.callable.clone());
    // Smaller tiers are offered tools derived from the catalogue's, which it does not list.
    let others = move || -> Vec<String> {
        let names = agent_catalogue().map(|tool| tool.name.to_owned());
        names.filter(|name| !callable.read().contains(name)).collect()
    };
    let face = view! {
        {Icon::Tools.view()}
        <span class="unseen">"Tools "</span>
        {move || {
            let now = callable.read().len();
            // Nothing is callable until a model has been asked what it can do.
            (now > 0).then(|| format!("{now}/{}", now + others().len()))
        }}
    };
    popover("tools", "Tools", face, move || {
        view! {
            {super::outside::outside_tools(session)}
            {move || group("Callable now", callable.get())}
            {move || group("Not offered now", others())}
        }
    })
}

fn group(title: &'static str, names: Vec<String>) -> impl IntoView {
    let item = |name: String| {
        let about = agent_catalogue().find(|tool| tool.name == name).map(first_sentence);
        view! { <li class="stack"><code>{name}</code><small>{about}</small></li> }
    };
    (!names.is_empty()).then(|| {
        view! {
            <h3>{format!("{title} ({})", names.len())}</h3>
            <ul class="tool-list">{names.into_iter().map(item).collect_view()}</ul>
        }
    })
}

fn first_sentence(tool: &Declaration) -> &'static str {
    tool.description().split_inclusive(". ").next().unwrap_or_default()
}
