//! What an empty chat shows: the way to a model, or things to try on this page.

use leptos::prelude::*;
use protocol::{panel::Access, provider::Provider};

use super::session::Session;
use crate::{
    app::open_options,
    format::web_url,
    options::providers,
    widgets::{button, focus},
};

pub fn welcome(session: Session) -> impl IntoView {
    let has_model = Memo::new(move |_| {
        let loaded = session.app.settings.read().is_some();
        loaded.then(|| session.model().is_some())
    });
    let contents = move || match has_model.get()? {
        true => Some(ideas(session).into_any()),
        false => Some(first_run().into_any()),
    };
    view! {
        <div class="welcome">
            <img src="icons/outrigger.svg" alt="" width="48" height="48" />
            {contents}
        </div>
    }
}

fn first_run() -> impl IntoView {
    use Provider::*;
    let offered = [Anthropic, OpenAi, Gemini, Ollama, Transformers];
    let another = || open_options(&providers::place(Compatible));
    let offer = |provider: Provider| {
        button("suggestion", provider.preset().label, move || {
            open_options(&providers::place(provider))
        })
    };
    view! {
        <h2>"Choose a model to begin"</h2>
        <p class="muted">
            "Use your own key, or a model on this computer. Pages go only to the provider that \
            you pick."
        </p>
        <div class="suggestions two">
            {offered.map(offer)}
            {button("suggestion", "Another…", another)}
        </div>
    }
}

fn ideas(session: Session) -> impl IntoView {
    let offered = Memo::new(move |_| match (session.access.get(), session.tab.get()) {
        _ if session.draft.quote.read().is_some() => FOR_A_SELECTION.into(),
        (Some(Access::Open), Some(tab)) => suggestions(&tab.url),
        (Some(Access::Blank), _) => vec!["Find today's top stories about ", "Compare prices for "],
        _ => Vec::new(),
    });
    let offer = move |text: &'static str| {
        let write = move |_| {
            session.draft.add(text);
            focus("message");
        };
        let label = text.strip_suffix(' ').map_or(text.into(), |start| format!("{start}…"));
        view! { <button type="button" class="suggestion" on:click=write>{label}</button> }
    };
    view! {
        <h2>"What shall we do?"</h2>
        <p class="muted">
            "Outrigger works in your own tab, and asks before anything that cannot be undone."
        </p>
        <div class="suggestions">{move || offered.get().into_iter().map(offer).collect_view()}</div>
    }
}

/// Words of an address, and what is often wanted on such a page. A trailing space marks a request
/// for the user to finish.
const BY_WORD: [(&[&str], &str); 7] = [
    (&["mail", "inbox", "outlook"], "List the messages that need a reply"),
    (
        &["pull", "issues", "thread", "comments", "forum"],
        "List the open questions in this discussion",
    ),
    (&["docs", "doc", "wiki", "reference", "manual"], "Explain this page in plain words"),
    (&["product", "products", "shop", "store", "dp"], "List the products and prices here"),
    (&["search", "results"], "Compare the top results"),
    (
        &["form", "forms", "apply", "signup", "register", "contact", "new"],
        "Fill in this form with ",
    ),
    (&["pdf"], "List the key figures in this document"),
];
const FOR_A_SELECTION: [&str; 3] =
    ["Explain the selection", "Summarise the selection", "Translate the selection into "];
const ANYWHERE: [&str; 3] = [
    "Summarise this page",
    "Collect the data on this page as a table",
    "Find where this page mentions ",
];

/// Only the address is used, because a page is not read until the user sends something.
fn suggestions(address: &str) -> Vec<&'static str> {
    let place = web_url(address).map(|url| format!("{}{}", url.authority(), url.path()));
    let place = place.unwrap_or_default().to_lowercase();
    let words: Vec<_> = place.split(|c: char| !c.is_alphanumeric()).collect();
    let fitting = BY_WORD.iter().filter(|(cues, _)| cues.iter().any(|cue| words.contains(cue)));
    fitting.map(|(_, text)| *text).take(2).chain(ANYWHERE).take(3).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggestions_follow_whole_words_of_the_address() {
        assert_eq!(suggestions("https://mail.example.com/u/0")[0], BY_WORD[0].1);
        assert_eq!(suggestions("https://example.com/information?q=mail"), ANYWHERE);
    }
}
