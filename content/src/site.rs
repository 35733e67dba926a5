//! The page's side of the devtools: storage, edits and load metrics.

use protocol::page::{Alteration, DataAction, Problem};

use crate::{
    dom::*,
    element::{facts, secret},
};

/// Applies the action, and returns the entries asked for: all of them if none are named.
pub fn storage(
    session: bool,
    action: DataAction,
    entries: &[(String, String)],
) -> Result<Vec<(String, String)>, Problem> {
    let area = window().prop(if session { "sessionStorage" } else { "localStorage" });
    if !area.is_object() {
        return Err(Problem::Unsuited("This page has no storage.".into()));
    }
    for (key, value) in entries {
        match action {
            DataAction::Set => area.try_call("setItem", &[&key.into(), &value.into()])?,
            DataAction::Remove => area.try_call("removeItem", &[&key.into()])?,
            DataAction::Get | DataAction::Clear => continue,
        };
    }
    if action == DataAction::Clear {
        area.try_call("clear", &[])?;
    }
    let keys = (0..area.float("length") as u32)
        .filter_map(|at| area.invoke("key", &[&at.into()]).as_string());
    let wanted = keys.filter(|key| {
        action == DataAction::Get
            && (entries.is_empty() || entries.iter().any(|(name, _)| name == key))
    });
    Ok(wanted
        .map(|key| {
            (key.clone(), area.invoke("getItem", &[&key.into()]).as_string().unwrap_or_default())
        })
        .collect())
}

pub fn alter(
    element: &Node,
    alteration: Alteration,
    name: &str,
    value: &str,
) -> Result<(), Problem> {
    // Its attributes are how a secret field is known.
    if secret::of(element).is_some() && alteration != Alteration::Remove {
        return Err(Problem::Unsuited("A field that holds a secret cannot be altered.".into()));
    }
    facts::mark_altered(element);
    let classes = |method| {
        [name, value].iter().flat_map(|list| list.split_whitespace()).try_for_each(|class| {
            element.prop("classList").try_call(method, &[&class.into()]).map(drop)
        })
    };
    match alteration {
        Alteration::Remove => {
            // Removing part of a control or form changes what the gate would read of it.
            element
                .parent()
                .filter(|parent| parent.nearest(js!("form,label,a,button")).is_some())
                .iter()
                .for_each(facts::mark_altered);
            element.try_call("remove", &[]).map(drop)
        }
        Alteration::SetAttribute => {
            element.try_call("setAttribute", &[&name.into(), &value.into()]).map(drop)
        }
        Alteration::RemoveAttribute => {
            element.try_call("removeAttribute", &[&name.into()]).map(drop)
        }
        Alteration::AddClass => classes("add"),
        Alteration::RemoveClass => classes("remove"),
        Alteration::Css => {
            element
                .prop("style")
                .put("cssText", [&element.prop("style").string("cssText"), ";", value].concat());
            Ok(())
        }
    }
}

/// Entries of a kind that only an observer can read.
fn buffered(kind: &str) -> Vec<wasm_bindgen::JsValue> {
    let ignore = wasm_bindgen::closure::Closure::<dyn Fn()>::new(|| {});
    let observer = construct("PerformanceObserver", &[ignore.as_ref()]);
    observer.invoke("observe", &[&object(&format!(r#"{{"type":"{kind}","buffered":true}}"#))]);
    let entries = items(&observer.invoke("takeRecords", &[])).collect();
    observer.invoke("disconnect", &[]);
    entries
}

pub fn metrics() -> String {
    let navigation = buffered("navigation").pop().unwrap_or_default();
    let start_of =
        |entry: Option<wasm_bindgen::JsValue>| entry.map_or(0.0, |entry| entry.float("startTime"));
    let moments = [
        ("first byte", navigation.float("responseStart")),
        (
            "first contentful paint",
            start_of(
                buffered("paint")
                    .into_iter()
                    .find(|paint| paint.string("name") == "first-contentful-paint"),
            ),
        ),
        ("largest contentful paint", start_of(buffered("largest-contentful-paint").pop())),
        ("DOMContentLoaded", navigation.float("domContentLoadedEventEnd")),
        ("load", navigation.float("loadEventEnd")),
    ];
    let mut lines: Vec<String> = moments
        .iter()
        .map(|(name, ms)| {
            if *ms > 0.0 {
                format!("{name}: {} ms", ms.ceil() as u32)
            } else {
                format!("{name}: not reached")
            }
        })
        .collect();
    let shift: f64 = buffered("layout-shift")
        .iter()
        .filter(|shift| !shift.flag("hadRecentInput"))
        .map(|shift| shift.float("value"))
        .sum();
    lines.push(format!(
        "layout shift: {}",
        crate::json::text(&((shift * 1000.0).round() / 1000.0)).as_string().unwrap_or_default()
    ));
    let resources = buffered("resource");
    let bytes: f64 =
        resources.iter().chain([&navigation]).map(|entry| entry.float("transferSize")).sum();
    lines.push(format!(
        "requests: {}, {} KB transferred",
        resources.len() + 1,
        (bytes / 1024.0).ceil() as u32
    ));
    lines.push(format!("long tasks: {}", buffered("longtask").len()));
    lines.push(format!("elements: {}", document().all(js!("*")).count()));
    lines.join("\n")
}
