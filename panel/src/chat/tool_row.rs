//! A tool call in the timeline, with its screenshots and rows.

use leptos::{prelude::*, task::spawn_local};
use protocol::{Timestamp, chat::ToolRow, file::Image, output::Status, panel::Request, text::clip};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::dataset::dataset;
use crate::{
    format,
    widgets::{Icon, copy_button},
    worker,
};

pub fn status_label(status: Option<Status>) -> &'static str {
    match status {
        None => "Running",
        Some(Status::Done) => "Done",
        Some(Status::Refused) => "Refused",
        Some(Status::Failed) => "Failed",
        Some(Status::Unknown) => "Outcome unknown",
    }
}

pub fn tool_row(at: Timestamp, tool: ToolRow, expanded: RwSignal<bool>) -> impl IntoView {
    let icon = match tool.status {
        None => Icon::Spinner,
        Some(Status::Done) => Icon::Check,
        Some(Status::Refused) => Icon::Shield,
        Some(Status::Failed) => Icon::Close,
        Some(Status::Unknown) => Icon::Warning,
    };
    let status = status_label(tool.status);
    let remarkable = tool.status.is_some_and(|status| status != Status::Done);
    let images =
        tool.images.iter().map(|key| stored(Request::Image { key: key.clone() }, screenshot));
    let images: Vec<_> = images.collect();
    let rows = tool.dataset.clone().map(|key| stored(Request::Dataset { key }, dataset));
    let summary = view! {
        {icon.view()}
        <b class="name">{tool.name.clone()}</b>
        <span class="status" class:unseen=!remarkable>{status}</span>
        <span class="clip grow">{gist(&tool.arguments)}</span>
        <small class="duration">{tool.status.map(|_| format::duration(tool.duration_ms))}</small>
        <time>{format::clock_with_seconds(at)}</time>
    };
    view! {
        <div class="tool" data-status=status>
            <button
                type="button"
                aria-expanded=move || expanded.get().to_string()
                on:click=move |_| expanded.update(|open| *open = !*open)
            >
                {summary}
            </button>
            {move || expanded.get().then(|| call_details(&tool))}
            {images}
            {rows}
        </div>
    }
}

pub fn call_details(tool: &ToolRow) -> AnyView {
    let part = |title: &'static str, text: String| {
        view! {
            <div class="code-block">
                <small>{title}</small>
                <pre tabindex="0">{text.clone()}</pre>
                {copy_button("Copy", move || text.clone())}
            </div>
        }
    };
    view! {
        <div class="call">
            {part("Arguments", format!("{:#}", tool.arguments))}
            {(!tool.result.is_empty()).then(|| part("Result", tool.result.clone()))}
        </div>
    }
    .into_any()
}

/// Fetches something bulky, which entries carry only as a key.
fn stored<T>(request: Request, show: fn(T) -> AnyView) -> AnyView
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    let loaded = RwSignal::new(None::<Result<T, String>>);
    let reply = worker::request(request);
    spawn_local(async move { _ = loaded.try_set(Some(reply.await)) });
    let failed = |error| view! { <p class="notice">{error}</p> }.into_any();
    (move || loaded.get().map(|result| result.map_or_else(failed, show))).into_any()
}

fn screenshot(image: Image) -> AnyView {
    let zoomed = RwSignal::new(false);
    view! {
        <div class="screenshot" class:zoomed=zoomed>
            <button
                type="button"
                title="Zoom"
                aria-pressed=move || zoomed.get().to_string()
                on:click=move |_| zoomed.update(|on| *on = !*on)
            >
                <img
                    alt="What the agent was shown"
                    src=format!("data:{};base64,{}", image.mime, image.base64)
                />
            </button>
        </div>
    }
    .into_any()
}

/// The few words of a call's arguments that tell it from its neighbours.
fn gist(arguments: &Value) -> String {
    let text = |value: &Value, keys: &[&str]| {
        keys.iter().filter_map(|key| value[key].as_str()).collect::<Vec<_>>().join(" ")
    };
    let gist = match arguments["steps"].as_array().map(Vec::as_slice) {
        Some([step]) if step.is_object() => text(step, &["action", "target"]),
        Some(steps) => format::count(steps.len() as u64, "step"),
        None => text(arguments, &["kind", "mode", "url", "query", "target"]),
    };
    clip(gist.trim_start_matches("https://").trim_start_matches("http://"), 80)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_gist_names_the_target_and_never_a_typed_value() {
        let step = json!({ "action": "fill", "target": "Name", "value": "Ada" });
        assert_eq!(gist(&json!({ "steps": [step] })), "fill Name");
        assert_eq!(gist(&json!({ "steps": [step, step] })), "2 steps");
        assert_eq!(gist(&json!({ "url": "https://a.test/x" })), "a.test/x");
        assert_eq!(gist(&json!("{broken")), "");
    }
}
