//! The tokens and cost of this chat, by workload and model.

use leptos::prelude::*;
use protocol::{model::Usage, routing::Spend};

use super::session::Session;
use crate::{
    app::open_options,
    format::compact,
    widgets::{button, facts, popover},
};

/// A plus marks a sum that leaves out calls of unknown cost.
fn dollars(cost: f64, incomplete: bool) -> Option<String> {
    let (digits, more) = (if cost < 0.1 { 4 } else { 2 }, if incomplete { "+" } else { "" });
    (cost > 0.0).then(|| format!("${cost:.digits$}{more}"))
}

fn tokens(usage: Usage) -> String {
    format!("{} tokens", compact(usage.input + usage.output))
}

pub fn spending(session: Session) -> impl IntoView {
    let usage = session.select(|state| state.chat.usage);
    let lines = session.select(|state| state.chat.spending.clone());
    let unpriced = move || lines.read().iter().any(|line| line.unpriced);
    let cost = move || dollars(usage.get().cost, unpriced());
    let face = move || match cost() {
        Some(cost) => format!("{} · {cost}", compact(usage.get().input + usage.get().output)),
        None => tokens(usage.get()),
    };
    let line = |Spend { workload, model, usage, unpriced }| {
        view! {
            <li class="line">
                <span class="stack grow">
                    {workload.name()}
                    <small class="clip">{model.to_string()}</small>
                </span>
                <span class="stack">
                    {tokens(usage)}
                    <small>{dollars(usage.cost, unpriced)}</small>
                </span>
            </li>
        }
    };
    let details = move || {
        let Usage { input, cached, output, .. } = usage.get();
        let counts = [("Sent", input), ("Of those, cached", cached), ("Received", output)];
        let counts = counts.map(|(name, count)| (name, count.to_string()));
        view! {
            {facts(counts.into_iter().chain(cost().map(|cost| ("Cost", cost))))}
            <ul class="spending">{lines.get().into_iter().map(line).collect_view()}</ul>
            {unpriced().then(|| view! {
                <p class="muted">"Enter a model's prices to see what it costs."</p>
            })}
            {button("button small", "Cap and prices", || open_options("routing"))}
        }
    };
    view! {
        <Show when=move || usage.get() != Usage::default()>
            {popover("usage", "Tokens in this chat", face, move || details)}
        </Show>
    }
}
