//! Talks to the probe that runs in the page's own world, through synchronous DOM events.
//!
//! The page can forge these, so they inform waiting and never safety.

use std::cell::Cell;

use serde::Deserialize;
use wasm_bindgen::{JsCast, JsValue};

use crate::dom::*;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Status {
    /// What the action started that has not ended.
    pub pending: Vec<String>,
    /// How many of those are requests, or timers brief enough to lead to one.
    pub requests: u32,
    /// The action started something that the probe followed.
    pub worked: bool,
    /// The page's scripts ran before the probe did.
    pub late: bool,
    pub seen: Vec<String>,
}

thread_local! {
    static ANSWER: Cell<JsValue> = const { Cell::new(JsValue::UNDEFINED) };
    static HANDLERS: NodeSet = NodeSet::new();
    static HANDLERS_FRESH: Cell<bool> = const { Cell::new(false) };
}

pub fn install() {
    let window = window();
    listen(&window, "outrigger-status", |event| ANSWER.set(event.prop("detail")));
    listen(&window, "outrigger-progress", |_| wake());
    listen(&window, "outrigger-handler", |event| {
        HANDLERS.with(|handlers| handlers.add(event.path().get(0).unchecked_ref()))
    });
    listen(&document(), "DOMContentLoaded", |_| wake());
}

fn tell(command: &str) {
    fire(&window(), "CustomEvent", "outrigger-command", &[("detail", command.into())]);
}

/// Makes the probe follow the next input. With `afresh` it forgets what it followed before.
pub fn arm(afresh: bool) {
    tell(if afresh { "reset" } else { "arm" });
}

pub fn disarm() {
    tell("disarm");
}

/// Counts whatever the page starts in this task as the action's effect.
pub fn attribute_task() {
    tell("act");
}

/// Counts whatever the page starts on the next scroll as the action's effect.
pub fn expect_scroll() {
    tell("scroll");
}

pub fn status() -> Status {
    tell("status");
    crate::json::parse(&ANSWER.take()).unwrap_or(Status { late: true, ..Status::default() })
}

/// Asks which elements the page has given click handlers, unless the last answer is still fresh.
pub fn learn_handlers() {
    if !HANDLERS_FRESH.replace(true) {
        tell("handlers");
    }
}

pub fn expire_handlers() {
    HANDLERS_FRESH.set(false);
}

pub fn has_handler(element: &Node) -> bool {
    HANDLERS.with(|handlers| handlers.holds(element))
}
