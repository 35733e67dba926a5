//! What the page does while an action runs.

use std::cell::RefCell;

use protocol::page::Settled;
use wasm_bindgen::prelude::*;

use super::aim;
use crate::{
    dom::*,
    element::{Identity, describe, facts},
    overlay, probe,
    read::changes,
    refs::ActedRow,
};

/// A guard that no press reaches must not stay to swallow the user's own.
const GUARD_MS: f64 = 2000.0;
const MOST_REWRITTEN: usize = 40;

struct Guard {
    target: Node,
    until: f64,
    /// What the press landed on, once it has.
    landed: Option<Node>,
}

#[derive(Default)]
struct Watch {
    guard: Option<Guard>,
    row: Option<ActedRow>,
    /// Events that say the document is about to go, unless the page cancels them.
    departures: Vec<Event>,
    invalid: Option<String>,
    rewritten: Vec<Node>,
    /// What was rewritten since the last step began.
    latest: Vec<Node>,
    acting: bool,
    armed_at: f64,
    /// The input whose file chooser our click would have opened.
    chooser: Option<Node>,
    /// A field whose `change` was sent early, with its value then.
    changed: Option<(Node, String)>,
}

thread_local! {
    static WATCH: RefCell<Watch> = RefCell::default();
    /// Elements that change by themselves, such as clocks.
    static RESTLESS: NodeSet = NodeSet::new();
    static OBSERVER: JsValue = {
        let callback = Closure::<dyn Fn(JsValue)>::new(on_mutations).into_js_value();
        construct("MutationObserver", &[&callback])
    };
}

pub fn install() {
    let window = window();
    for kind in [
        "pointerdown",
        "mousedown",
        "pointerup",
        "mouseup",
        "click",
        "auxclick",
        "dblclick",
        "contextmenu",
    ] {
        listen(&window, kind, on_press);
    }
    for kind in ["submit", "beforeunload"] {
        listen(&window, kind, note_departure);
    }
    // A script's download is announced to the page well before the browser reports it.
    if let Some(navigation) = window.node("navigation") {
        listen(&navigation, "navigate", |event| {
            if event.prop("downloadRequest").is_string() {
                note_departure(event);
            }
        });
    }
    listen(&window, "invalid", on_invalid);
    listen(&window, "click", keep_chooser_shut);
    listen(&window, "change", |event| {
        let repeats = |(field, value): &(Node, String)| {
            origin(&event).as_ref() == Some(field) && field.string("value") == *value
        };
        if event.is_trusted()
            && WATCH.with_borrow_mut(|watch| watch.changed.take()).as_ref().is_some_and(repeats)
        {
            event.stop();
        }
    });
}

/// Starts or stops observing the document, which is done only while it is under control.
pub fn observe(on: bool) {
    let options = r#"{"subtree":true,"childList":true,"characterData":true,
        "attributeFilter":["class","style","hidden","open","disabled","aria-expanded"]}"#;
    OBSERVER.with(|observer| {
        if on {
            observer.invoke("observe", &[&document(), &object(options)])
        } else {
            observer.invoke("disconnect", &[])
        }
    });
    if !on {
        WATCH.take();
        changes::forget();
        facts::forget_form();
    }
}

fn note_departure(event: Event) {
    WATCH.with_borrow_mut(|watch| watch.departures.extend(watch.acting.then_some(event)));
}

fn origin(event: &Event) -> Option<Node> {
    Some(event.path().get(0).unchecked_into::<Node>()).filter(|node| node.node_type() == ELEMENT)
}

/// The page can shift between aiming and pressing. A press that would then land on something
/// else is swallowed whole.
fn on_press(event: Event) {
    let Some(hit) = origin(&event).filter(|_| event.is_trusted()) else { return };
    let strayed = WATCH.with_borrow_mut(|watch| {
        let guard = watch.guard.as_mut().filter(|guard| now() < guard.until)?;
        let landed = guard.landed.get_or_insert(hit);
        Some(!lands(landed, &guard.target))
    });
    if strayed == Some(true) {
        event.prevent_default();
        event.stop();
    } else if strayed == Some(false) {
        WATCH.with_borrow_mut(|watch| watch.guard = None);
    }
}

fn lands(hit: &Node, target: &Node) -> bool {
    // From outside a closed shadow root, only its host is seen to be hit.
    aim::reaches(hit, target) || hit.root() != target.root() && target.is_within(hit)
}

/// A file chooser would open on the user's screen, where no step can reach it.
fn keep_chooser_shut(event: Event) {
    let Some(input) = origin(&event).filter(|node| node.matches(js!("input[type=file]"))) else {
        return;
    };
    WATCH.with_borrow_mut(|watch| {
        if watch.acting && now() < watch.armed_at + GUARD_MS {
            event.prevent_default();
            watch.chooser = Some(input);
        }
    });
}

pub fn chooser() -> Option<Node> {
    WATCH.with_borrow(|watch| watch.chooser.clone())
}

/// The chooser is about to be answered, and so no longer waits for a file.
pub fn take_chooser() -> Option<Node> {
    WATCH.with_borrow_mut(|watch| watch.chooser.take())
}

fn on_invalid(event: Event) {
    let Some(field) = origin(&event) else { return };
    let message = format!("{}: {}", Identity::of(&field).head(), field.string("validationMessage"));
    WATCH.with_borrow_mut(|watch| _ = watch.invalid.get_or_insert(message));
}

fn on_mutations(records: JsValue) {
    facts::forget_form();
    WATCH.with_borrow_mut(|watch| {
        for record in items(&records).take(200) {
            let added = record
                .nodes("addedNodes")
                .into_iter()
                .filter(|node| node.node_type() == ELEMENT)
                .take(10)
                .collect::<Vec<_>>();
            let Some(target) = record.node("target").and_then(|node| node.lineage().next()) else {
                continue;
            };
            if !watch.acting {
                RESTLESS.with(|restless| restless.add(&target));
                continue;
            }
            let is_removal = added.is_empty()
                && record.string("type") == "childList"
                && record.prop("addedNodes").float("length") == 0.0;
            if watch.latest.len() < MOST_REWRITTEN
                && !RESTLESS.with(|restless| restless.holds(&target))
                && !added.iter().any(overlay::is_ours)
            {
                watch.latest.push(target.clone());
            }
            // A class on a large container, or an item leaving it, does not make it all new.
            let whole = !is_removal
                && !target.matches(js!("html,body"))
                && (record.string("type") != "attributes"
                    || record.string("attributeName") != "class"
                    || target.element_count() < 30);
            for root in if added.is_empty() && whole { vec![target] } else { added } {
                if watch.rewritten.len() < MOST_REWRITTEN && !watch.rewritten.contains(&root) {
                    watch.rewritten.push(root);
                }
            }
        }
    });
    wake();
}

pub fn arm(call: u32, touched: Option<Node>, guard: bool) {
    observe(true);
    let first = changes::begin(call, touched.as_ref());
    let row = touched.as_ref().and_then(ActedRow::around);
    touched.iter().for_each(overlay::outline);
    WATCH.with_borrow_mut(|watch| {
        let guard = touched.filter(|_| guard).map(|target| Guard {
            target,
            until: now() + GUARD_MS,
            landed: None,
        });
        let rewritten = if first { Vec::new() } else { std::mem::take(&mut watch.rewritten) };
        *watch = Watch {
            guard,
            row,
            rewritten,
            acting: true,
            armed_at: now(),
            changed: watch.changed.take(),
            ..Watch::default()
        };
    });
    probe::arm(first);
    super::settle::note_running_animations(first);
}

pub fn is_acting() -> bool {
    WATCH.with_borrow(|watch| watch.acting)
}

pub fn end() {
    facts::forget_form();
    WATCH.with_borrow_mut(|watch| watch.acting = false);
}

pub fn swallow_repeated_change(field: &Node) {
    WATCH.with_borrow_mut(|watch| watch.changed = Some((field.clone(), field.string("value"))));
}

/// The elements that the page added or rewrote during this call.
pub fn rewritten() -> Vec<Node> {
    WATCH.with_borrow(|watch| {
        watch.rewritten.iter().filter(|node| node.is_connected()).cloned().collect()
    })
}

/// The elements that changed since the last step began, apart from restless ones.
pub fn latest() -> Vec<Node> {
    WATCH.with_borrow(|watch| watch.latest.clone())
}

pub fn is_leaving() -> bool {
    let departs = |event: &Event| {
        let stays = event.node("target").is_some_and(|form| {
            form.node_type() == ELEMENT && form.matches(js!("[method=dialog]"))
        });
        !stays && (event.string("type") == "beforeunload" || !event.default_prevented())
    };
    WATCH.with_borrow(|watch| watch.departures.iter().any(departs))
}

/// Takes down the guard, and says how the press fared.
pub fn outcome() -> Settled {
    let (guard, invalid) =
        WATCH.with_borrow_mut(|watch| (watch.guard.take(), watch.invalid.take()));
    Settled {
        unreached: guard.as_ref().is_some_and(|guard| guard.landed.is_none()),
        intercepted: guard.and_then(|guard| guard.landed).map(|other| describe(&other)),
        invalid: invalid.filter(|_| WATCH.with_borrow(|watch| watch.departures.is_empty())),
        ..Settled::default()
    }
}

pub fn keep_row_refs() {
    WATCH.with_borrow(|watch| watch.row.iter().for_each(ActedRow::keep_refs));
}
