//! Input made by script, for tabs to which the debugger cannot attach. Such events have no
//! default actions beyond a click's, so the common ones are carried out here.

use protocol::page::{Button, Entry, Input, Key, Phase, Point, modifier};
use wasm_bindgen::JsValue;

use super::operate::exec;
use crate::{
    dom::{sight::is_rendered, *},
    element::{facts, role},
    probe,
};

pub fn send(inputs: Vec<Input>) {
    probe::attribute_task();
    for input in inputs {
        match input {
            Input::Mouse { phase, at, button, count, modifiers } => {
                mouse(phase, at, button, count, modifiers)
            }
            Input::Key { down, key, modifiers } => keyboard(down, &key, modifiers),
            Input::Text(text) => exec("insertText", &text),
        }
    }
}

fn modifier_fields(modifiers: u8) -> Vec<(&'static str, JsValue)> {
    let keys = [
        ("altKey", modifier::ALT),
        ("ctrlKey", modifier::CONTROL),
        ("metaKey", modifier::META),
        ("shiftKey", modifier::SHIFT),
    ];
    keys.map(|(name, bit)| (name, (modifiers & bit != 0).into())).into()
}

fn mouse(phase: Phase, at: Point, button: Button, count: u8, modifiers: u8) {
    let Some(target) = element_at(at) else { return };
    let number = match button {
        Button::None | Button::Left => 0,
        Button::Middle => 1,
        Button::Right => 2,
    };
    let held = if phase == Phase::Up { 0 } else { button.bit() };
    let mut fields = modifier_fields(modifiers);
    fields.extend([
        ("clientX", at.x.into()),
        ("clientY", at.y.into()),
        ("button", number.into()),
        ("buttons", held.into()),
    ]);
    fields.extend([
        ("detail", count.into()),
        ("view", window().into()),
        ("pointerType", "mouse".into()),
        ("isPrimary", true.into()),
    ]);
    let both = |kind: &str| {
        fire(&target, "PointerEvent", &format!("pointer{kind}"), &fields);
        fire(&target, "MouseEvent", &format!("mouse{kind}"), &fields)
    };
    match phase {
        Phase::Move => ["over", "enter", "move"].into_iter().for_each(|kind| _ = both(kind)),
        Phase::Down if both("down") => {
            _ = target.nearest(focusable()).map(|control| control.invoke("focus", &[]))
        }
        Phase::Down => {}
        Phase::Up => {
            both("up");
            fire(
                &target,
                "PointerEvent",
                if button == Button::Right { "contextmenu" } else { "click" },
                &fields,
            );
            if count == 2 {
                fire(&target, "MouseEvent", "dblclick", &fields);
            }
        }
    }
}

fn focusable() -> &'static JsValue {
    js!(":is(a[href],button,input,select,textarea,summary,[contenteditable],[tabindex])\
        :not(:disabled)")
}

fn keyboard(down: bool, key: &Key, modifiers: u8) {
    let target = focused();
    let mut fields = modifier_fields(modifiers);
    fields.extend([
        ("key", key.key.as_str().into()),
        ("code", key.code.as_str().into()),
        ("keyCode", key.key_code.into()),
    ]);
    let send = |kind| fire(&target, "KeyboardEvent", kind, &fields);
    if !down {
        send("keyup");
    } else if send("keydown") && (key.text.is_empty() || send("keypress")) {
        default_action(&target, key, modifiers);
    }
}

fn default_action(target: &Node, key: &Key, modifiers: u8) {
    let entry = role::entry(target);
    match (key.key.as_str(), entry) {
        ("a" | "A", _) if modifiers & (modifier::CONTROL | modifier::META) != 0 => {
            exec("selectAll", "")
        }
        ("Enter", Entry::Line) => {
            if let Some(form) = facts::real_form(target) {
                match facts::default_button(&form) {
                    Some(button) => button.invoke("click", &[]),
                    None => form.invoke("requestSubmit", &[]),
                };
            }
        }
        ("Enter", Entry::Area | Entry::Rich) => exec("insertText", "\n"),
        ("Enter" | " ", Entry::None) if target.matches(js!("a[href],button,input,summary")) => {
            _ = target.invoke("click", &[])
        }
        ("Backspace", _) => exec("delete", ""),
        ("Delete", _) => exec("forwardDelete", ""),
        ("Tab", _) => {
            let mut order: Vec<Node> = document()
                .all(focusable())
                .filter(|node| is_rendered(node) && node.float("tabIndex") >= 0.0)
                .collect();
            if modifiers & modifier::SHIFT != 0 {
                order.reverse();
            }
            let next = order.iter().position(|node| node == target).map_or(0, |at| at + 1);
            order.get(next).map(|node| node.invoke("focus", &[]));
        }
        _ if !key.text.is_empty() => exec("insertText", &key.text),
        _ => {}
    }
}
