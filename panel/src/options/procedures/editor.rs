//! Writing one procedure, which is checked as it is typed.

use std::{cell::RefCell, collections::HashMap};

use leptos::{ev, html, prelude::*};
use protocol::procedure::{Draft, Listed, Mistake, Request};

use super::{go, replay};
use crate::{
    app::App,
    procedures::{about, summary},
    widgets::{button, field, input},
};

thread_local! {
    /// Unsaved changes by id, which wait while the user looks at another section.
    static UNSAVED: RefCell<HashMap<String, Draft>> = RefCell::default();
}

fn forget_changes(id: &str) {
    UNSAVED.with_borrow_mut(|unsaved| unsaved.remove(id));
}

/// `created` is given the id of a new procedure when that is first saved.
pub fn editor(app: App, listed: Option<Listed>, created: RwSignal<Option<String>>) -> AnyView {
    // Starting with the known verdict keeps the buttons below it from moving a moment later.
    let verdict = RwSignal::new(listed.as_ref().map(|listed| listed.outline.clone()));
    let start = listed.map_or(
        Draft { body: include_str!("template.yaml").into(), ..Draft::default() },
        |listed| listed.saved.draft,
    );
    let shown = UNSAVED.with_borrow(|unsaved| unsaved.get(&start.id).unwrap_or(&start).clone());
    let [name, domain, body] = [shown.name, shown.domain, shown.body].map(RwSignal::new);
    let stored = RwSignal::new(start);
    let typed = move || Draft {
        id: stored.read().id.clone(),
        name: name.get(),
        domain: domain.get(),
        body: body.get(),
    };
    let is_saved = Memo::new(move |_| typed() == *stored.read() && !stored.read().id.is_empty());
    Effect::new(move || {
        app.ask(about(Request::Check { body: body.get() }), move |checked| {
            _ = verdict.try_set(Some(checked))
        })
    });
    Effect::new(move || match typed() {
        draft if draft == *stored.read() => forget_changes(&draft.id),
        draft => drop(UNSAVED.with_borrow_mut(|unsaved| unsaved.insert(draft.id.clone(), draft))),
    });
    let close = move |_| {
        forget_changes(&stored.read_untracked().id);
        go("");
    };
    let leaving = window_event_listener(ev::beforeunload, move |event| {
        if untrack(typed) != stored.get_untracked() {
            event.prevent_default();
        }
    });
    on_cleanup(move || leaving.remove());

    let save = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        app.dismiss_problem();
        let sent = untrack(typed);
        app.ask(about(Request::Save(sent.clone())), move |saved: Draft| {
            // What was typed while the save was under way stays.
            for (signal, sent, saved) in [
                (name, &sent.name, &saved.name),
                (domain, &sent.domain, &saved.domain),
                (body, &sent.body, &saved.body),
            ] {
                signal.try_update(|text| {
                    *text = if text == sent { saved.clone() } else { text.clone() }
                });
            }
            forget_changes(&sent.id);
            let id = saved.id.clone();
            let is_open = stored.try_set(saved).is_none();
            if is_open && sent.id.is_empty() {
                location().replace(&format!("#procedures/{id}")).ok();
                created.set(Some(id));
            }
        });
    };
    let area = NodeRef::<html::Textarea>::new();
    let report = move || {
        verdict.get().map(|verdict| match verdict {
            Ok(outline) => summary(&outline, true),
            Err(mistake) => view! {
                <p class="error line">
                    <span class="grow">{mistake.to_string()}</span>
                    {button("button small", "Show me", move || point_at(area, &mistake))}
                </p>
            }
            .into_any(),
        })
    };
    let domain = input("procedure-domain", "text", domain).attr("placeholder", "example.com");
    let source = view! {
        <textarea
            id="procedure-body"
            class="source"
            spellcheck="false"
            wrap="off"
            node_ref=area
            bind:value=body
        />
    };
    view! {
        <form class="group procedure-editor" on:submit=save>
            <div class="pair">
                {field("Name", view! { <input id="procedure-name" type="text" bind:value=name /> })}
                {field("Domain", domain)}
            </div>
            {field("Steps, in YAML", source)}
            <div id="procedure-check" aria-live="polite">{report}</div>
            <div class="buttons">
                <button type="submit" class="button primary" disabled=is_saved>
                    {move || if is_saved.get() { "Saved" } else { "Save" }}
                </button>
                <Show when=move || is_saved.get()>
                    {button("button", "Replay", move || replay(app, stored.get_untracked().id))}
                </Show>
                <button type="button" class="button" on:click=close>
                    {move || if is_saved.get() { "All procedures" } else { "Discard changes" }}
                </button>
            </div>
        </form>
    }
    .into_any()
}

/// Selects from the mistake to the end of its line. The browser counts in UTF-16 units.
fn point_at(area: NodeRef<html::Textarea>, mistake: &Mistake) {
    let Some(area) = area.get_untracked() else { return };
    let text = area.value();
    let mut lines = text.split_inclusive('\n');
    let before: usize =
        lines.by_ref().take(mistake.line - 1).map(|line| line.encode_utf16().count()).sum();
    let line = lines.next().unwrap_or_default().trim_end();
    let column: usize = line.chars().take(mistake.column - 1).map(char::len_utf16).sum();
    area.set_selection_range(
        (before + column) as u32,
        (before + line.encode_utf16().count()) as u32,
    )
    .ok();
    area.focus().ok();
}
