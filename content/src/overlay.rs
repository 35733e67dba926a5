//! The ribbon with its Stop button, and the outline of each element touched.
//!
//! Styles are set through the CSSOM, which a page's CSP does not restrict.

use std::cell::OnceCell;

use protocol::page::{Point, STOP_MESSAGE};
use wasm_bindgen::JsCast;

use crate::{act::aim::face, dom::*};

const TAG: &str = "outrigger-overlay";
const HOST_STYLE: &str = "all:initial!important;position:fixed!important;left:0!important;\
    top:0!important;z-index:2147483647!important;pointer-events:none!important";
const RIBBON_STYLE: &str = "position:fixed;left:50%;bottom:12px;translate:-50%;display:flex;\
    gap:10px;align-items:center;padding:5px 6px 5px 14px;border-radius:99px;background:#12303b;\
    color:#fff;font:500 13px/20px system-ui,sans-serif;white-space:nowrap;\
    box-shadow:0 0 0 1px #fff4,0 2px 10px #0005";
const STOP_STYLE: &str = "all:unset;pointer-events:auto;cursor:pointer;padding:2px 12px;\
    border-radius:99px;background:#fff;color:#12303b;font-weight:600";

struct Overlay {
    host: Node,
    ribbon: Node,
    outline: Node,
}

thread_local! {
    static OVERLAY: OnceCell<Overlay> = const { OnceCell::new() };
}

fn styled(tag: &str, css: &str, text: &str) -> Node {
    let element = create(tag);
    element.prop("style").put("cssText", css);
    element.put("textContent", text);
    element
}

impl Overlay {
    fn new() -> Self {
        let (host, stop) = (styled(TAG, HOST_STYLE, ""), styled("button", STOP_STYLE, "Stop"));
        let (ribbon, outline) =
            (styled("div", RIBBON_STYLE, "Outrigger is working"), styled("div", "", ""));
        // The page's own Tab order, which the agent may follow, must not lead here.
        stop.put("tabIndex", -1);
        listen(&stop, "click", |event| {
            if event.is_trusted() {
                window()
                    .prop("chrome")
                    .prop("runtime")
                    .invoke("sendMessage", &[&STOP_MESSAGE.into()]);
            }
        });
        ribbon.invoke("append", &[&stop]);
        ribbon.prop("style").put("display", "none");
        let root: Node =
            host.invoke("attachShadow", &[&object(r#"{"mode":"closed"}"#)]).unchecked_into();
        root.invoke("append", &[&outline, &ribbon]);
        Overlay { host, ribbon, outline }
    }
}

fn with_shown(change: impl FnOnce(&Overlay)) {
    OVERLAY.with(|overlay| {
        let overlay = overlay.get_or_init(Overlay::new);
        if !overlay.host.is_connected() {
            page_root().invoke("append", &[&overlay.host]);
        }
        change(overlay);
    });
}

pub fn is_ours(element: &Node) -> bool {
    element.tag() == TAG
}

pub fn show_ribbon() {
    with_shown(|overlay| overlay.ribbon.prop("style").put("display", "flex"));
}

pub fn remove() {
    OVERLAY.with(|overlay| overlay.get().map(|overlay| overlay.host.invoke("remove", &[])));
}

pub fn outline(element: &Node) {
    mark(element, 700.0);
}

pub fn mark(element: &Node, ms: f64) {
    if element.matches(js!("html,body")) {
        return;
    }
    let rect = face(element).rect();
    let [x, y, width, height] =
        [rect.x, rect.y, rect.width, rect.height].map(|length| length as i32);
    let css = format!(
        "position:fixed;left:{x}px;top:{y}px;width:{width}px;height:{height}px;opacity:0;\
         border-radius:4px;outline:2px solid #14a3b8;outline-offset:2px"
    );
    with_shown(|overlay| {
        overlay.outline.prop("style").put("cssText", css);
        // A stepped animation draws twice, where a fade would draw on every frame.
        overlay
            .outline
            .invoke("animate", &[&object(r#"{"opacity":[1,0],"easing":"step-end"}"#), &ms.into()]);
    });
}

/// The page's element at a point. If the Stop button is in the way, the ribbon moves.
pub fn element_under(point: Point) -> Option<Node> {
    let hit = element_at(point)?;
    if !hit.lineage().take(3).any(|node| is_ours(&node)) {
        return Some(hit);
    }
    with_shown(|overlay| {
        let style = overlay.ribbon.prop("style");
        let at_top = style.string("top") == "12px";
        style.put("top", if at_top { "auto" } else { "12px" });
        style.put("bottom", if at_top { "12px" } else { "auto" });
    });
    element_at(point)
}
