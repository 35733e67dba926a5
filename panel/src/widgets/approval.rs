//! The card on which the gate asks a person.

use leptos::prelude::*;
use protocol::{
    approval::{Approval, Decision, Effect},
    panel::Request,
};

use super::{Icon, facts, focus};
use crate::app::App;

/// A waiting card never takes the focus: a key meant for the composer must not answer it.
pub fn approval_card(app: App, approval: Approval, decision: Option<Decision>) -> AnyView {
    let Approval { id, card } = approval;
    let grave =
        matches!(card.effect, Effect::Irreversible | Effect::FullControl | Effect::Transfer);
    let shown = |value: String| if value.is_empty() { "(empty)".into() } else { value };
    let details = view! {
        <p class="origin">{Icon::Globe.view()}<bdi>{card.origin}</bdi></p>
        {facts(card.details.into_iter().map(|field| (field.label, shown(field.value))))}
        <p class="muted">{card.reason}</p>
    };
    if let Some(decision) = decision {
        let (icon, verdict) = match decision {
            Decision::Allow => (Icon::Check, "Allowed"),
            Decision::AlwaysAllow => (Icon::Check, "Always allowed"),
            Decision::Deny => (Icon::Close, "Denied"),
        };
        return view! {
            <details class="card answered" class:denied=decision == Decision::Deny>
                <summary>
                    {icon.view()}
                    <b>{verdict}</b>
                    <span class="clip">{card.action}</span>
                    {Icon::Chevron.view()}
                </summary>
                {details}
            </details>
        }
        .into_any();
    }
    let choice = |class, label, decision| {
        let id = id.clone();
        // A double click's second half could land on the next card, which nobody has read.
        let answer = move |event: web_sys::MouseEvent| {
            if event.detail() <= 1 {
                app.tell(Request::Answer { approval: id.clone(), decision });
                focus("message");
            }
        };
        view! { <button type="button" class=class on:click=answer>{label}</button> }
    };
    view! {
        <div class="card waiting" class:grave=grave role="group" aria-label="Approval needed">
            <p class="eyebrow">{Icon::Shield.view()}{card.effect.label()}</p>
            <p class="action">{card.action}</p>
            {details}
            <div class="buttons">
                {choice("button primary", "Allow", Decision::Allow)}
                {card.grantable.then(|| choice("button", "Always allow", Decision::AlwaysAllow))}
                {choice("button", "Deny", Decision::Deny)}
            </div>
        </div>
    }
    .into_any()
}
