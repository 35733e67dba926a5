//! A target that finds an element again on a later visit, whatever has moved.

use js_sys::JsString;
use protocol::target::{Named, Target, quote};
use wasm_bindgen::JsCast;

use super::{Identity, role, row};
use crate::dom::{sight::*, *};

/// How many elements of one tag are compared in the search for namesakes.
const MOST_COMPARED: usize = 400;

pub fn durable(element: &Node) -> String {
    let identity = Identity::of(element);
    let name = identity.label();
    let legend = || Some(text_of(&element.closest(js!("fieldset"))?.first(js!("legend"))?, 80));
    let within = in_row(element)
        .filter(|words| words != name)
        .or_else(legend)
        .or_else(|| in_section(element, name))
        .filter(|words| !words.is_empty());
    Target::Named(Named { role: Some(identity.role.into()), name: name.into(), within }).to_string()
}

/// Words of the element's row that no other row has. Words that another row shares would lead
/// there once this one is gone.
pub fn in_row(element: &Node) -> Option<String> {
    let row = row::of(element).filter(|row| row != element)?;
    let list = row
        .nearest(js!("table,ul,ol,[role=grid],[role=table],[role=list]"))
        .or_else(|| row.parent())?;
    let mut pieces = row::lead(&row, Some(element)).into_iter();
    let own = pieces.find(|piece| {
        piece.chars().count() >= 4 && mentions(&list, piece) == mentions(&row, piece)
    });
    own.or_else(|| row::context(element))
}

/// The title of the widest part of the page that holds the element and none of its namesakes.
fn in_section(element: &Node, name: &str) -> Option<String> {
    let twins = namesakes(element, name);
    let apart = |part: &Node| !twins.is_empty() && !twins.iter().any(|twin| twin.is_within(part));
    let parts: Vec<Node> = element.lineage().skip(1).take_while(apart).collect();
    let title = |part: &Node| {
        part.all(js!("h1,h2,h3,h4,h5,h6,[role=heading],legend,caption")).find(is_rendered)
    };
    let titled = parts.iter().find_map(title).map(|title| text_of(&title, 80));
    titled
        .or_else(|| row::lead(parts.last()?, Some(element)).into_iter().find(|piece| piece != name))
}

/// Most names occur once in the page's text and attributes, which spares comparing any element.
fn namesakes(element: &Node, name: &str) -> Vec<Node> {
    let attribute = quote(name);
    let selector = ["aria-label", "placeholder", "title", "value"]
        .map(|key| format!("[{key}={attribute}]"))
        .join(",");
    let is_control = role::of(element, &element.tag()).is_some_and(role::is_operable);
    if name.is_empty()
        || !is_control
        || mentions(&body(), name) + document().all(&selector.into()).take(2).count() < 2
    {
        return Vec::new();
    }
    let is_field = role::entry(element) != protocol::page::Entry::None;
    let text = element.text_content().map(|text| collapsed(&text));
    let same = |other: &Node| {
        other != element
            && (is_field || other.text_content().map(|text| collapsed(&text)) == text)
            && Identity::of(other).label() == name
            && is_rendered(other)
    };
    document().all(&element.tag().as_ref().into()).take(MOST_COMPARED).filter(same).collect()
}

/// How often `words` stand in an element's text other than as the start of a longer word or
/// number. The text stays on the JavaScript side, since it may be that of a whole page.
fn mentions(holder: &Node, words: &str) -> usize {
    let Ok(text) = holder.prop("textContent").dyn_into::<JsString>() else { return 0 };
    let (length, last) =
        (words.encode_utf16().count() as i32, words.chars().last().unwrap_or_default());
    let goes_on = |at: &i32| {
        let next =
            char::from_u32(text.char_code_at((at + length) as u32) as u32).unwrap_or_default();
        if last.is_ascii_digit() { next.is_ascii_digit() } else { next.is_lowercase() }
    };
    let find = |from: i32| Some(text.index_of(words, from)).filter(|at| *at >= 0);
    std::iter::successors(find(0), |at| find(at + length.max(1)))
        .take(50)
        .filter(|at| !goes_on(at))
        .count()
}
