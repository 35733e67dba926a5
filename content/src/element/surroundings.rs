//! What the page says near a control: whom a message is for, what a payment comes to, and how
//! far a form of several pages has got. The text is matched on the JavaScript side, since this
//! runs before every press.

use protocol::{intent::Surroundings, text::clip};
use wasm_bindgen::JsValue;

use crate::dom::{sight::*, *};

/// "Near" is the largest box around the control that has no more elements than this.
const NEAR_ELEMENTS: u32 = 800;
const MOST_SHOWN: usize = 4;

const ADDRESS: &str = r"[\p{L}\d._%+\-]{1,64}@[\p{L}\d\-]{1,63}(?:\.[\p{L}\d\-]{1,63})+";
/// A line that names a total, and then an amount with a currency or decimals.
const TOTAL: &str = concat!(
    r"^[ \t]*(?:\p{L}{1,12} )?",
    r"(?:totale?|totaal|amount due|to pay|gesamt\p{L}{0,8}|summe|итого|合計|合计|总计|합계)(?!\p{L})",
    r"[^\d\p{Sc}]{0,40}",
    r"(?:\p{Sc}\s?\d[\d.,'\u00a0\u202f]{0,15}",
    r"|\d[\d.,' \u00a0\u202f]{0,15}(?:[.,]\d\d(?!\d)(?:\s?\p{Sc})?|\p{Sc}|円|元|원))"
);
const STEP: &str = concat!(
    r"(?<!\p{L})(?:step|schritt|étape|paso|passo|etapa|stap|krok|шаг)\s{0,3}(\d\d?)",
    r"\s{0,3}(?:of|von|sur|de|di|van|z|из|/)\s{0,3}(\d\d?)(?!\d)"
);

fn pattern(source: &str) -> JsValue {
    construct("RegExp", &[&source.into(), js!("gimu")])
}

fn visible_text(element: &Node) -> JsValue {
    construct("String", &[&element.prop("innerText")])
}

/// Each match of `pattern`, with its groups.
fn matches(text: &JsValue, pattern: &JsValue) -> impl Iterator<Item = JsValue> + use<> {
    items(&text.invoke("matchAll", &[pattern]))
}

fn distinct(matches: impl Iterator<Item = JsValue>) -> Vec<String> {
    let mut texts = Vec::new();
    for text in matches.take(50).map(|found| collapsed(&found.string("0"))) {
        if !texts.contains(&text) {
            texts.push(text);
        }
    }
    texts
}

/// `holder` is the control's form, or the group of fields around it.
pub fn of(element: &Node, holder: Option<&Node>) -> Surroundings {
    let is_small =
        |node: &Node| node.try_all(js!("*")).is_ok_and(|all| all.length() <= NEAR_ELEMENTS);
    let boxes = element.lineage().take_while(|node| node.tag() != "html" && is_small(node));
    let Some(near) = boxes.last() else { return Surroundings::default() };
    let composer =
        holder.filter(|holder| holder.first(js!("textarea,[contenteditable]")).is_some());
    let text = visible_text(&near);
    let mut totals = distinct(matches(&text, constant!(pattern(TOTAL))));
    // The sum that is charged comes after those that lead up to it.
    totals.drain(..totals.len().saturating_sub(MOST_SHOWN));
    Surroundings {
        heading: composer.and_then(|composer| heading(composer, &near)),
        addresses: composer.map(addresses).unwrap_or_default(),
        totals,
        pages_left: pages_left(&near, &text),
    }
}

fn heading(composer: &Node, near: &Node) -> Option<String> {
    let headings = near.all(js!(":is(h1,h2,h3,[role=heading]):not([contenteditable] *)"));
    let above = headings.filter(|heading| heading.precedes(composer) && is_rendered(heading));
    Some(clip(&text_of(&above.last()?, 400), 120))
}

/// An address in the message itself says nothing about where it goes.
fn addresses(composer: &Node) -> Vec<String> {
    let all = |node: &Node| {
        matches(&visible_text(node), constant!(pattern(ADDRESS))).map(|found| found.string("0"))
    };
    let mut shown: Vec<String> = all(composer).take(200).collect();
    for written in composer.all(js!("[contenteditable]")).flat_map(|editor| all(&editor)).take(200)
    {
        if let Some(at) = shown.iter().rposition(|address| *address == written) {
            shown.remove(at);
        }
    }
    shown.dedup();
    shown
}

/// By "Step 2 of 4", or by a list of steps that marks the current one.
fn pages_left(near: &Node, text: &JsValue) -> u32 {
    let counted = matches(text, constant!(pattern(STEP))).filter_map(|found| {
        let [at, count] = ["1", "2"].map(|group| found.string(group).parse::<u32>().ok());
        count?.checked_sub(at?)
    });
    let listed = near.first(js!("[aria-current=step]")).and_then(|step| step.closest(js!("li")));
    let later = listed.map(|step| {
        let later = std::iter::successors(step.next_element(), Node::next_element);
        later.filter(|step| !text_of(step, 20).is_empty()).count() as u32
    });
    counted.chain(later).min().unwrap_or(0)
}
