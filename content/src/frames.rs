//! Matches frame elements to the frames that the browser knows.
//!
//! No API gives a frame element's id, so each child posts a token from the executor to its
//! parent, which sees from the message's source whose it is.

use std::{cell::RefCell, collections::BTreeMap};

use protocol::{
    page::{Rect, Slot},
    target::Ref,
};
use wasm_bindgen::JsValue;

use crate::{dom::*, read::line::Line, refs};

const PREFIX: &str = "outrigger-frame:";
const MOST_FRAMES: usize = 20;

thread_local! {
    static SOURCES: RefCell<BTreeMap<String, JsValue>> = const { RefCell::new(BTreeMap::new()) };
}

pub fn install() {
    listen(&window(), "message", |event| {
        // Reading `data` copies the whole message into this world, which a page's own need not pay.
        let source = event.prop("source");
        if source.is_null() || source == JsValue::from(window()) {
            return;
        }
        if let Some(token) =
            event.string("data").strip_prefix(PREFIX).filter(|_| event.is_trusted())
        {
            event.stop();
            SOURCES.with_borrow_mut(|sources| _ = sources.entry(token.into()).or_insert(source));
            wake();
        }
    });
}

pub fn announce(token: &str) {
    window().prop("parent").invoke("postMessage", &[&[PREFIX, token].concat().into(), js!("*")]);
}

pub async fn owners(tokens: &[String]) -> Vec<Option<Ref>> {
    let deadline = now() + 500.0;
    while now() < deadline
        && !SOURCES.with_borrow(|sources| tokens.iter().all(|token| sources.contains_key(token)))
    {
        doze(20.0).await;
    }
    let elements = page_root().deep_all(js!("iframe,frame,object"));
    let sources = SOURCES.take();
    let owner = |token| {
        refs::of(
            elements
                .iter()
                .find(|element| Some(&element.prop("contentWindow")) == sources.get(token))?,
        )
    };
    tokens.iter().map(owner).collect()
}

pub fn content_box(owner: &Node) -> Rect {
    let (rect, style) = (owner.rect(), style_of(owner));
    let padding = |side| number(style.value(side).trim_end_matches("px")).unwrap_or_default();
    let (left, top) = (
        owner.float("clientLeft") + padding(js!("padding-left")),
        owner.float("clientTop") + padding(js!("padding-top")),
    );
    Rect {
        x: rect.x + left,
        y: rect.y + top,
        width: rect.width - 2.0 * left,
        height: rect.height - 2.0 * top,
    }
}

pub fn slot(owner: &Node) -> Option<Slot> {
    Some(Slot { owner: refs::of(owner)?, src: owner.string("src"), rect: content_box(owner) })
}

pub fn slots(lines: &[Line]) -> Vec<Slot> {
    lines
        .iter()
        .filter(|line| line.role() == "iframe")
        .take(MOST_FRAMES)
        .filter_map(|line| slot(&line.node))
        .collect()
}
