//! What the panel and the options page share about procedures.

use base64::{Engine, prelude::BASE64_STANDARD};
use leptos::{prelude::*, task::spawn_local};
use protocol::{
    file::File,
    panel,
    procedure::{Listed, Outline, Param, Request, Values},
};
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlInputElement;

use crate::{
    app::{App, set_if_changed},
    format,
    widgets::{facts, field},
};

/// As base64, this still fits in one message to the worker.
const MAX_MEGABYTES: f64 = 20.0;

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
            true => view! { <input type="password" name=name.clone() autocomplete="off" required=required on:input=typed /> }.into_any(),
            false => view! { <textarea rows="1" name=name.clone() placeholder=hint required=required prop:value=current on:input=typed></textarea> }.into_any(),
        };
        field(
            name.replace('_', " "),
            view! { {control}{(!description.is_empty()).then(|| view! { <small>{description}</small> })} },
        )
    };
    params.into_iter().map(one).collect_view().into_any()
}

pub fn gist(outline: &Outline) -> String {
    let model = if outline.uses_model { "uses the model" } else { "no model needed" };
    format!("{}, {model}", format::count(outline.steps as u64, "step"))
}

pub fn sites_and_effects(outline: &Outline) -> AnyView {
    let lines = [("Sites", outline.sites.join(", ")), ("Does", outline.effects.join("\n"))];
    facts(lines.into_iter().filter(|(_, text)| !text.is_empty()))
}

/// Hands `then` the files that were just chosen in an input.
pub fn read_files(app: App, event: &web_sys::Event, then: impl FnOnce(Vec<File>) + 'static) {
    let list = event_target::<HtmlInputElement>(event).files();
    let chosen: Vec<_> =
        list.iter().flat_map(|list| (0..list.length()).filter_map(|at| list.get(at))).collect();
    if chosen.iter().map(|file| file.size()).sum::<f64>() > MAX_MEGABYTES * 1_048_576.0 {
        event_target::<HtmlInputElement>(event).set_value("");
        app.report(format!("That is more than {MAX_MEGABYTES} MB. Choose a smaller file."));
        return then(Vec::new());
    }
    spawn_local(async move {
        let mut files = Vec::new();
        for file in chosen {
            let Ok(buffer) = JsFuture::from(file.array_buffer()).await else {
                return app.report(format!("{} could not be read. Choose it again.", file.name()));
            };
            let base64 = BASE64_STANDARD.encode(js_sys::Uint8Array::new(&buffer).to_vec());
            files.push(File { name: file.name(), mime: file.type_(), base64 });
        }
        then(files);
    });
}
