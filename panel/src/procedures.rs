//! What the panel and the options page share about procedures.

use futures::future::try_join_all;
use leptos::{ev, prelude::*, task::spawn_local};
use protocol::{
    file::File,
    panel,
    procedure::{Listed, Outline, Param, Request, Values},
};
use web_sys::HtmlInputElement;

use crate::{
    app::{App, set_if_changed},
    files, format,
    widgets::{facts, field},
};

/// As base64, a replay's rows and uploads of this size each still fit in one message to the worker.
const MAX_MEGABYTES: usize = 20;

pub fn about(request: Request) -> panel::Request {
    panel::Request::Procedures { request }
}

/// The procedures for `url` or, given `None`, all of them. It follows every change.
pub fn follow_list(
    app: App,
    url: impl Fn() -> Option<String> + 'static,
) -> RwSignal<Option<Vec<Listed>>> {
    let list = RwSignal::new(None);
    Effect::new(move || {
        app.desk.track();
        app.ask(about(Request::List { url: url() }), move |all| set_if_changed(list, Some(all)));
    });
    list
}

/// A field for each parameter. One that is left empty has no entry in `values`.
pub fn value_fields(
    params: Vec<Param>,
    values: RwSignal<Values>,
    required: Signal<bool>,
) -> AnyView {
    let one = move |Param { name, description, example, default, secret }: Param| {
        let (key, needed) = (StoredValue::new(name.clone()), default.is_none());
        let typed = move |event| {
            let (name, value) = (key.get_value(), event_target_value(&event));
            values.update(|values| {
                drop(if value.is_empty() {
                    values.remove(&name)
                } else {
                    values.insert(name, value)
                })
            });
        };
        let current = values.read_untracked().get(&name).cloned().unwrap_or_default();
        let hint = default.unwrap_or_else(|| {
            if example.is_empty() { example } else { format!("e.g. {example}") }
        });
        let required = move || needed && required.get();
        let control = match secret {
            true => view! { <input type="password" autocomplete="off" /> }.into_any(),
            false => view! { <textarea rows="1" placeholder=hint prop:value=current /> }.into_any(),
        };
        let control = control.attr("name", name.clone()).attr("required", required);
        let about = (!description.is_empty()).then(|| view! { <small>{description}</small> });
        field(name.replace('_', " "), (control.add_any_attr(ev::on(ev::input, typed)), about))
    };
    params.into_iter().map(one).collect_view().into_any()
}

pub fn gist(outline: &Outline) -> String {
    let model = if outline.uses_model { "uses the model" } else { "no model needed" };
    format!("{}, {model}", format::count(outline.steps as u64, "step"))
}

/// The gist, which opens to show the sites and effects.
pub fn summary(outline: &Outline, open: bool) -> AnyView {
    let lines = [("Sites", outline.sites.join(", ")), ("Does", outline.effects.join("\n"))];
    view! {
        <details open=open>
            <summary class="muted">{gist(outline)}</summary>
            {facts(lines.into_iter().filter(|(_, text)| !text.is_empty()))}
        </details>
    }
    .into_any()
}

/// Hands `then` the files that were just chosen in an input.
pub fn read_files(app: App, event: &web_sys::Event, then: impl FnOnce(Vec<File>) + 'static) {
    let input = event_target::<HtmlInputElement>(event);
    let chosen = files::in_list(input.files());

    if chosen.iter().map(|file| file.size()).sum::<f64>() > (MAX_MEGABYTES << 20) as f64 {
        input.set_value("");
        app.report(format!("That is more than {MAX_MEGABYTES} MB. Choose a smaller file."));
        return then(Vec::new());
    }
    spawn_local(async move {
        match try_join_all(chosen.iter().map(files::read)).await {
            Ok(files) => then(files),
            Err(problem) => app.report(problem),
        }
    });
}
