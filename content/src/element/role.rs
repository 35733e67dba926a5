//! Roles, as Chromium's accessibility tree assigns them, plus a few for what it overlooks.

use protocol::page::Entry;
use wasm_bindgen::JsValue;

use crate::{dom::*, probe};

const WIDGETS: &[&str] = &[
    "button",
    "checkbox",
    "combobox",
    "link",
    "listbox",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "radio",
    "searchbox",
    "slider",
    "spinbutton",
    "switch",
    "tab",
    "textbox",
    "treeitem",
];

/// Matches most controls, for when a walk would cost too much.
pub fn controls_selector() -> &'static JsValue {
    js!("a[href],button,input:not([type=hidden]),select,textarea,summary,[contenteditable=true],\
        [contenteditable=''],[role=button],[role=link],[role=checkbox],[role=radio],[role=switch],\
        [role=tab],[role^=menuitem],[role=option],[role=combobox],[role=textbox],[role=treeitem]")
}

pub fn dialog_selector() -> &'static JsValue {
    js!("dialog[open],[role=dialog],[role=alertdialog],[aria-modal=true]")
}

/// The first word of the `role` attribute.
pub fn declared(element: &Node) -> Option<String> {
    Some(element.attribute(js!("role"))?.split_whitespace().next()?.to_ascii_lowercase())
}

/// The role of a control, dialog, frame or canvas.
pub fn of(element: &Node, tag: &str) -> Option<&'static str> {
    with_declared(element, tag, declared(element).as_deref())
}

pub fn with_declared(element: &Node, tag: &str, declared: Option<&str>) -> Option<&'static str> {
    if matches!(tag, "iframe" | "frame") {
        return Some("iframe");
    }
    match declared {
        Some("dialog" | "alertdialog") => return Some("dialog"),
        Some(declared) if WIDGETS.contains(&declared) => {
            return WIDGETS.iter().copied().find(|role| *role == declared);
        }
        _ => {}
    }
    Some(match tag {
        "a" | "area" if element.has(js!("href")) => "link",
        "button" | "summary" => "button",
        "input" => of_input(element)?,
        "textarea" => "textbox",
        "select" if element.flag("multiple") || element.float("size") > 1.0 => "listbox",
        "select" => "combobox",
        "option" => "option",
        "dialog" => "dialog",
        "canvas" => "canvas",
        "video" | "audio" if element.has(js!("controls")) => "video",
        "object" | "embed" if !element.attr_is(js!("type"), "image/svg+xml") => "iframe",
        _ if is_editing_host(element) => "textbox",
        _ => return None,
    })
}

fn of_input(input: &Node) -> Option<&'static str> {
    Some(match input.string("type").as_str() {
        "hidden" => return None,
        "button" | "submit" | "reset" | "image" | "file" => "button",
        "checkbox" => "checkbox",
        "radio" => "radio",
        "range" => "slider",
        _ if input.node("list").is_some() => "combobox",
        "number" => "spinbutton",
        "search" => "searchbox",
        _ => "textbox",
    })
}

fn is_editing_host(element: &Node) -> bool {
    element.has(js!("contenteditable"))
        && element.flag("isContentEditable")
        && element.parent().is_none_or(|parent| !parent.flag("isContentEditable"))
}

/// The role that a cursor announces.
pub fn of_cursor(cursor: Cursor) -> Option<&'static str> {
    match cursor {
        Cursor::Pointer => Some("clickable"),
        Cursor::Move | Cursor::Grab | Cursor::AllScroll => Some("draggable"),
        _ => None,
    }
}

/// The role that a handler or attribute gives to an element with none of its own.
pub fn of_behaviour(element: &Node, tag: &str) -> Option<&'static str> {
    let listens = |node: &Node| node.has(js!("onclick")) || probe::has_handler(node);
    if listens(element) && !is_list(element)
        || tag == "li" && element.parent().is_some_and(|list| listens(&list))
    {
        return Some("clickable");
    }
    if !element.has_attributes() {
        return None;
    }
    // An empty box that takes the keyboard is a handle, such as a slider's.
    let is_handle = || {
        element.attr_is(js!("tabindex"), "0")
            && element.first_child().is_none()
            && element.rect().height > 4.0
    };
    element
        .attr_is(js!("draggable"), "true")
        .then_some("draggable")
        .or_else(|| is_handle().then_some("clickable"))
}

/// A list listens on behalf of its items, and is not one control.
fn is_list(element: &Node) -> bool {
    let items: Vec<Node> = element.elements().take(3).collect();
    let alike = items.len() == 3
        && items.iter().all(|item| {
            super::row::alike(item, &items[0]) && style_of(item).display() != Display::Inline
        });
    element.matches(js!("ul,ol,table,tbody"))
        || alike && !element.matches(js!("tr,li,[role=row]")) && items[0].has(js!("class"))
}

/// The role of an element that only its cursor or handlers show to be a control.
pub fn improvised(element: &Node) -> Option<&'static str> {
    if element.matches(js!("html,body")) {
        return None;
    }
    let is_own = |node: &Node| !node.matches(js!("ul,ol"));
    let cursor = style_of(element).cursor();
    let inherited = || {
        element
            .parent()
            .is_some_and(|parent| style_of(&parent).cursor() == cursor && is_own(&parent))
    };
    of_cursor(cursor)
        .filter(|_| !inherited() && is_own(element))
        .or_else(|| of_behaviour(element, &element.tag()).filter(|_| is_modest(element.rect())))
        .or_else(|| sight::is_scroller(element).then_some("scrollable"))
}

/// A handler on a large container serves the things inside it, not the container.
pub fn is_modest(rect: protocol::page::Rect) -> bool {
    rect.height < 320.0 && !rect.is_empty()
}

pub fn is_operable(role: &str) -> bool {
    WIDGETS.contains(&role) || matches!(role, "clickable" | "draggable")
}

pub fn is_field(role: &str) -> bool {
    matches!(role, "textbox" | "searchbox" | "combobox" | "listbox" | "spinbutton" | "slider")
}

pub fn is_toggle(role: &str) -> bool {
    matches!(role, "checkbox" | "radio" | "switch" | "menuitemcheckbox" | "menuitemradio")
}

/// The control that input on `element` operates: itself, one around it, or its label's field.
pub fn operated_by(element: &Node) -> Option<Node> {
    let mut improvised_control = None;
    for node in element.lineage() {
        let tag = node.tag();
        if of(&node, &tag).is_some_and(|role| {
            is_operable(role) && (role != "listbox" || improvised_control.is_none())
        }) {
            return Some(node);
        }
        if let Some(field) = (tag == "label").then(|| node.node("control")).flatten() {
            return Some(field);
        }
        if improvised_control.is_none() && improvised(&node).is_some_and(is_operable) {
            improvised_control = Some(node);
        }
    }
    improvised_control
}

pub fn entry(element: &Node) -> Entry {
    match &*element.tag() {
        "textarea" => Entry::Area,
        "select" => Entry::Select,
        "input" => match element.string("type").as_str() {
            "text" | "search" | "email" | "tel" | "url" | "password" | "number" => Entry::Line,
            "date" | "time" | "month" | "week" | "datetime-local" | "color" | "range" => {
                Entry::Picker
            }
            "file" => Entry::File,
            _ => Entry::None,
        },
        _ if element.flag("isContentEditable") || element.node("editContext").is_some() => {
            Entry::Rich
        }
        _ => Entry::None,
    }
}
