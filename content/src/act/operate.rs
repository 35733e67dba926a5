//! What is done to an element from inside the page, because no input event can do it.

use js_sys::{Array, Uint8Array};
use protocol::{
    file::File,
    page::{Caret, Entry, Operation, Problem, Reading, Scroll},
    target::quote,
};
use wasm_bindgen::JsValue;

use super::{options, watch};
use crate::{
    dom::{sight::*, *},
    element::{describe, facts, role, state},
    probe,
    read::changes,
    refs,
};

pub fn perform(element: &Node, operation: Operation) -> Result<String, Problem> {
    probe::attribute_task();
    match operation {
        Operation::Focus(caret) => focus(element, caret)?,
        Operation::SetValue(value) => return set_value(element, &value),
        Operation::Choose(option) => {
            changes::note_filled(element);
            return options::choose_native(element, &option);
        }
        Operation::Paste { text, rich } => paste(element, &text, rich),
        Operation::FinishEdit(expected) => {
            let held = state::value(element);
            if expected.is_none_or(|expected| expected == held) {
                finish_edit(element);
            }
            return Ok(held);
        }
        Operation::Upload(files) => upload(element, &files)?,
        Operation::Scroll(amount) => return Ok(scroll(element, amount)),
        Operation::Submit => {
            let form = facts::real_form(element)
                .ok_or_else(|| unsuited(element, "is in no form. Click its button instead"))?;
            // A field named "requestSubmit" would hide the form's own method.
            create("form").prop("requestSubmit").try_call("call", &[&form])?;
        }
    }
    Ok(String::new())
}

fn unsuited(element: &Node, why: &str) -> Problem {
    Problem::Unsuited(format!("{} {why}.", describe(element)))
}

pub fn read_back(element: &Node) -> Reading {
    let around =
        element.lineage().skip(1).take(3).take_while(|node| node.rect().height < 200.0).last();
    Reading {
        value: state::value(element),
        around: text_of(around.as_ref().unwrap_or(element), 600),
        selected: element.matches(js!("[aria-selected=true],[class*=selected],[class*=active]")),
        checked: state::checked(element),
    }
}

fn focus(element: &Node, caret: Caret) -> Result<(), Problem> {
    let had_focus = focused().is_within(element);
    element.invoke("focus", &[&object(r#"{"preventScroll":true}"#)]);
    if !focused().is_within(element) {
        return Err(unsuited(element, "does not take the keyboard focus. Click it instead"));
    }
    let selection = window().invoke("getSelection", &[]);
    match (caret, role::entry(element)) {
        (Caret::Keep, _) => {}
        (Caret::End, _) if had_focus => {}
        (Caret::SelectAll, Entry::Line | Entry::Area) => _ = element.invoke("select", &[]),
        (Caret::End, Entry::Line | Entry::Area) => {
            element.invoke("select", &[]);
            selection.invoke("modify", &[js!("move"), js!("forward"), js!("documentboundary")]);
        }
        (_, Entry::Rich) => {
            selection.invoke("selectAllChildren", &[element]);
            if caret == Caret::End {
                selection.invoke("modify", &[js!("move"), js!("forward"), js!("documentboundary")]);
            }
        }
        _ => {}
    }
    Ok(())
}

pub fn announce_change(field: &Node) {
    fire(field, "Event", "input", &[]);
    fire(field, "Event", "change", &[]);
}

/// A time such as "8:05 PM" or "8am", which can mean only one thing, as a time field takes it.
fn from_12_hours(time: &str) -> Option<String> {
    let time = time.trim().to_ascii_lowercase().replace(".m.", "m");
    let (clock, offset) =
        time.strip_suffix("am").map(|it| (it, 0)).or(time.strip_suffix("pm").map(|it| (it, 12)))?;
    let (hour, minutes) = clock.trim().split_once(':').unwrap_or((clock.trim(), "00"));
    let hour = hour.parse::<u8>().ok().filter(|hour| (1..=12).contains(hour))?;
    Some(format!("{:02}:{minutes}", hour % 12 + offset))
}

fn set_value(field: &Node, value: &str) -> Result<String, Problem> {
    let kind = field.string("type");
    // The browser empties a value that it does not accept, so try it on a spare field first.
    let spare = create("input");
    for name in ["type", "min", "max", "step"] {
        spare.put(name, field.string(name));
    }
    let on_24_hours = (kind == "time").then(|| from_12_hours(value)).flatten();
    spare.put("value", on_24_hours.as_deref().unwrap_or(value.trim()));
    let accepted = spare.string("value");

    let faithful = match kind.as_str() {
        "range" => number(&accepted) == number(value),
        "color" => accepted.eq_ignore_ascii_case(value.trim()),
        _ => accepted.is_empty() == value.trim().is_empty(),
    };
    if !faithful {
        let form = match kind.as_str() {
            "date" => "a real date as 2027-01-31",
            "time" => "a time as 14:30",
            "month" => "a month as 2027-01",
            "week" => "a week as 2027-W05",
            "color" => "a colour as #ff8800",
            "range" => "a number within its range and on one of its steps",
            _ => "a real date and time as 2027-01-31T14:30",
        };
        return Err(unsuited(field, &format!("does not accept {}. Give {form}", quote(value))));
    }
    field.invoke("focus", &[&object(r#"{"preventScroll":true}"#)]);
    field.put("value", &accepted);
    announce_change(field);
    changes::note_filled(field);
    Ok(accepted)
}

/// Pasting is the one way to put line breaks in an editor that it cannot mistake for Enter.
fn paste(element: &Node, text: &str, rich: bool) {
    let plain = if rich { plain_text(text) } else { text.into() };
    let data = construct("DataTransfer", &[]);
    data.invoke("setData", &[js!("text/plain"), &plain.as_str().into()]);
    if rich {
        data.invoke("setData", &[js!("text/html"), &text.into()]);
    }
    if !fire(&focused(), "ClipboardEvent", "paste", &[("clipboardData", data)]) {
        return;
    }
    if rich && role::entry(element) == Entry::Rich {
        exec("insertHTML", &inert_body(text).string("innerHTML"));
    } else {
        exec("insertText", &plain);
    }
}

pub fn exec(command: &str, argument: &str) {
    document().invoke("execCommand", &[&command.into(), &false.into(), &argument.into()]);
}

/// Parses HTML where nothing loads or runs, and keeps only formatting, as a real paste would.
fn inert_body(html: &str) -> Node {
    let parsed =
        construct("DOMParser", &[]).invoke("parseFromString", &[&html.into(), js!("text/html")]);
    let body = parsed.node("body").unwrap_or_else(|| create("body"));
    let formatting = js!(
        "a,b,blockquote,br,code,del,div,em,h1,h2,h3,h4,h5,h6,hr,i,li,ol,p,pre,s,span,strong,sub,sup,\
         table,tbody,td,th,thead,tr,u,ul"
    );
    for element in body.all(js!("*")) {
        if !element.matches(formatting) {
            let content: Array = if element.matches(js!("script,style")) {
                Array::new()
            } else {
                element.nodes("childNodes").iter().collect()
            };
            element.prop("replaceWith").invoke("apply", &[&element, &content]);
        }
        let is_link = |attribute: &Node| {
            attribute.string("name") == "href"
                && ["http", "mailto:", "/", "#"]
                    .iter()
                    .any(|start| attribute.string("value").starts_with(start))
        };
        for attribute in element.nodes("attributes").iter().filter(|attribute| !is_link(attribute))
        {
            element.invoke("removeAttributeNode", &[attribute]);
        }
    }
    body
}

fn plain_text(html: &str) -> String {
    let body = inert_body(html);
    for block in body.all(js!("p,div,li,br,tr,h1,h2,h3,h4,h5,h6")) {
        block.invoke("after", &[js!("\n")]);
    }
    body.text_content().unwrap_or_default().trim().into()
}

/// Many pages filter on `keyup` and recalculate on `change`. Leaving the field would send the
/// latter, but would also close its suggestions.
fn finish_edit(field: &Node) {
    changes::note_filled(field);
    fire(field, "KeyboardEvent", "keyup", &[("key", "Unidentified".into())]);
    if matches!(role::entry(field), Entry::Line | Entry::Area) {
        fire(field, "Event", "change", &[]);
        watch::swallow_repeated_change(field);
    }
}

fn upload(element: &Node, files: &[File]) -> Result<(), Problem> {
    let data = construct("DataTransfer", &[]);
    for file in files {
        let bytes: Uint8Array = window()
            .prop("Uint8Array")
            .try_call("fromBase64", &[&file.base64.as_str().into()])?
            .into();
        let options = object("{}");
        options.put("type", &file.mime);
        data.prop("items").invoke(
            "add",
            &[&construct("File", &[&Array::of1(&bytes), &file.name.as_str().into(), &options])],
        );
    }
    let dropped = |kind| !fire(element, "DragEvent", kind, &[("dataTransfer", data.clone())]);
    let own_input = watch::take_chooser().or_else(|| file_input(element, 1));
    // A zone that takes drops says so by cancelling `dragover`.
    if own_input.is_none() && (dropped("dragenter") | dropped("dragover")) && dropped("drop") {
        return Ok(());
    }
    let input = own_input.or_else(|| file_input(element, 4)).ok_or_else(|| {
        unsuited(
            element,
            "takes no files. Target the file input, even if hidden, as css:input[type=file]",
        )
    })?;
    if files.len() > 1 && !input.flag("multiple") {
        return Err(unsuited(&input, "takes only one file"));
    }
    input.put("files", data.prop("files"));
    announce_change(&input);
    Ok(())
}

/// The only file input in the element, or within `levels` around it.
fn file_input(element: &Node, levels: usize) -> Option<Node> {
    if role::entry(element) == Entry::File {
        return Some(element.clone());
    }
    let inputs = element
        .lineage()
        .take(levels)
        .map(|node| node.deep_all(js!("input[type=file]")))
        .find(|inputs| !inputs.is_empty())?;
    inputs.first().filter(|_| inputs.len() == 1).cloned()
}

pub fn scroll_to(scroller: &Node, left: Option<f64>, top: Option<f64>) {
    let options = object(r#"{"behavior":"instant"}"#);
    options.put("left", left.map_or(JsValue::UNDEFINED, Into::into));
    options.put("top", top.map_or(JsValue::UNDEFINED, Into::into));
    scroller.invoke("scrollTo", &[&options]);
}

/// Apps often fix the page itself, and scroll one large pane.
fn main_scroller() -> Node {
    let (page, slack) = (page_scroller(), Slack::of(&page_scroller()));
    let screen = viewport();
    let pane_at = |across| element_at(screen.at(across, 0.5))?.lineage().find(is_scroller);
    let in_dialog = pane_at(0.5).filter(|pane| pane.nearest(role::dialog_selector()).is_some());
    let any_pane = || {
        [0.5, 0.75, 0.25]
            .into_iter()
            .find_map(pane_at)
            .or_else(|| document().all(js!("body *")).take(3000).find(is_scroller))
    };
    in_dialog.or_else(|| (slack.up + slack.down < 8.0).then(any_pane)?).unwrap_or(page)
}

/// Returns the ref of the pane that moved, `page`, or nothing if it could go no further.
fn scroll(element: &Node, amount: Scroll) -> String {
    let scroller =
        if element.matches(js!("html,body")) { None } else { element.lineage().find(is_scroller) }
            .unwrap_or_else(main_scroller);
    let (left, top) = (scroller.scroll_left(), scroller.scroll_top());
    let (width, height) = (
        scroller.client_width().min(viewport().width),
        scroller.client_height().min(viewport().height),
    );
    let (across, down) = match amount {
        Scroll::Top => (0.0, -scroller.scroll_height()),
        Scroll::Bottom => (0.0, scroller.scroll_height()),
        Scroll::Screens { down, right } => (right * width * 0.85, down * height * 0.85),
        Scroll::Pixels(pixels) => (0.0, pixels),
    };
    scroll_to(&scroller, Some(left + across), Some(top + down));
    match refs::of(&scroller) {
        _ if (scroller.scroll_left(), scroller.scroll_top()) == (left, top) => String::new(),
        Some(pane) if scroller != page_scroller() => pane.to_string(),
        _ => "page".into(),
    }
}
