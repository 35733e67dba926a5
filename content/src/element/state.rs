//! A control's value and state.

use protocol::{
    page::{Entry, MASK},
    target::quote,
    text::clip,
};

use super::{role, secret};
use crate::dom::{sight::*, *};

const VALUE_LIMIT: usize = 300;
const OPTIONS_SHOWN: usize = 8;

pub fn is_disabled(element: &Node) -> bool {
    element.matches(js!(":disabled,[aria-disabled=true],[aria-disabled=true] *"))
}

pub fn is_read_only(element: &Node) -> bool {
    element.matches(js!("input[readonly],textarea[readonly],[aria-readonly=true]"))
}

pub fn checked(element: &Node) -> Option<bool> {
    if element.matches(js!("input[type=checkbox],input[type=radio]")) {
        return Some(element.flag("checked"));
    }
    let state = element.attr(js!("aria-checked")).or_else(|| element.attr(js!("aria-pressed")));
    let toggles = || role::declared(element).is_some_and(|role| role::is_toggle(&role));
    state.map(|state| state == "true").or_else(|| toggles().then_some(false))
}

pub fn option_name(option: &Node) -> String {
    collapsed(&option.string("label"))
}

pub fn option_names(select: &Node) -> Vec<String> {
    let usable = select
        .nodes("options")
        .into_iter()
        .filter(|option| !option.matches(js!(":disabled,[hidden]")));
    usable.map(|option| option_name(&option)).filter(|name| !name.is_empty()).collect()
}

/// The value, secret or not.
pub fn value(element: &Node) -> String {
    match role::entry(element) {
        Entry::Line | Entry::Area | Entry::Picker => element.string("value"),
        Entry::Select => {
            element.nodes("selectedOptions").iter().map(option_name).collect::<Vec<_>>().join(", ")
        }
        Entry::File => element
            .nodes("files")
            .iter()
            .map(|file| file.string("name"))
            .collect::<Vec<_>>()
            .join(", "),
        Entry::Rich => element.string("innerText").trim().replace("\n\n", "\n"),
        Entry::None => element
            .attr(js!("aria-valuetext"))
            .or_else(|| element.attr(js!("aria-valuenow")))
            .or_else(|| {
                element
                    .matches(js!("[role=combobox],[role=textbox]"))
                    .then(|| text_of(element, VALUE_LIMIT))
            })
            .unwrap_or_default(),
    }
}

/// The value, or a mask if it is a secret.
pub fn shown_value(element: &Node) -> String {
    let value = value(element);
    if !value.is_empty() && secret::of(element).is_some() { MASK.into() } else { value }
}

/// What follows the ref on a control's line, such as ` = "Ada" required`.
pub fn tail(element: &Node, role: &str) -> String {
    let mut tail = String::new();
    match role {
        "scrollable" => return slack(Slack::of(element)),
        "canvas" => {
            return " (drawn content: read it with screenshot, act with xy: and keys)".into();
        }
        "dialog" | "iframe" => return tail,
        _ if role::is_field(role) || role == "button" && role::entry(element) == Entry::File => {
            field(element, &mut tail)
        }
        _ if role::is_toggle(role)
            && element.matches(js!(":indeterminate[type=checkbox],[aria-checked=mixed]")) =>
        {
            tail.push_str(" mixed")
        }
        _ if role::is_toggle(role) && checked(element) == Some(true) => tail.push_str(" checked"),
        _ => {}
    }
    // Most controls have no state at all, and one test says so.
    let stateful =
        js!(":disabled,[aria-disabled=true],[aria-disabled=true] *,[aria-expanded],summary,\
        [aria-selected=true],option:checked,[aria-pressed=true],[aria-current],[required],\
        [aria-required=true],[readonly],[aria-readonly=true],[aria-invalid=true],:user-invalid");
    if !element.matches(stateful) {
        return tail;
    }
    for (selector, word) in [
        (js!("[aria-expanded=true],details[open]>summary"), " expanded"),
        (
            js!("[aria-expanded=false]:not([role=combobox]),details:not([open])>summary"),
            " collapsed",
        ),
        (js!("[aria-selected=true],option:checked"), " selected"),
        (js!("[aria-pressed=true]"), " pressed"),
        (js!("[aria-current]:not([aria-current=false])"), " current"),
        (js!("[required],[aria-required=true]"), " required"),
        (js!("[aria-invalid=true],:user-invalid"), " invalid"),
    ] {
        if element.matches(selector) {
            tail.push_str(word);
        }
    }
    if is_disabled(element) {
        tail.push_str(" disabled");
    } else if is_read_only(element) {
        tail.push_str(" readonly");
    }
    tail
}

fn field(element: &Node, tail: &mut String) {
    let value = shown_value(element);
    if !value.is_empty() {
        tail.extend([" = ", &quote(&clip(&value, VALUE_LIMIT))]);
    }
    match role::entry(element) {
        Entry::File => tail.push_str(" file"),
        Entry::Picker if element.string("type") == "range" => {
            let bound = |name, default: &str| element.attr(name).unwrap_or(default.into());
            tail.extend([" ", &bound(js!("min"), "0"), "..", &bound(js!("max"), "100")]);
        }
        Entry::Picker => tail.extend([" ", &element.string("type")]),
        Entry::Select if !element.flag("multiple") && element.float("size") <= 1.0 => {
            let names = option_names(element);
            let shown: Vec<String> =
                names.iter().take(OPTIONS_SHOWN).map(|name| clip(name, 40)).collect();
            tail.extend([" [", &shown.join("|")]);
            if names.len() > shown.len() {
                tail.push_str(&format!("|+{} more", names.len() - shown.len()));
            }
            tail.push(']');
        }
        _ => {}
    }
}

fn slack(slack: Slack) -> String {
    let ways = [(slack.up, "above"), (slack.down, "below"), (slack.sideways, "sideways")];
    let ways: Vec<&str> =
        ways.iter().filter(|(room, _)| *room > 2.0).map(|(_, way)| *way).collect();
    format!(" more {}", ways.join(", "))
}
