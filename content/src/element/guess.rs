//! Labels for controls that have no accessible name.

use protocol::text::clip;

use super::role;
use crate::dom::{sight::*, *};

/// A label for a control without a name, from the text beside it, its icon or its markup.
pub fn label(element: &Node, role: &str) -> String {
    let attribute = |name| element.attr(name).filter(|value| is_wordy(value));
    let own_text =
        || Some(text_of(element, 80)).filter(|text| text.chars().any(char::is_alphanumeric));
    let guess = if role::is_toggle(role) {
        beside(element, true)
    } else if role::is_field(role) {
        element.attr(js!("data-placeholder")).or_else(|| beside(element, false))
    } else {
        own_text()
            .or_else(|| element.attr(js!("title")))
            .or_else(|| element.attr(js!("data-tooltip")))
            .or_else(|| icon(element))
    };
    let guess = guess
        .or_else(|| swatch(element, role))
        .or_else(|| attribute(js!("name")))
        .or_else(|| attribute(js!("data-testid")))
        .or_else(|| attribute(js!("id")))
        .or_else(|| element.attr(js!("href")).and_then(|href| file_stem(&href)))
        .or_else(|| {
            Some(crate::element::row::first_class(element))
                .filter(|class| !class.is_empty() && is_wordy(class))
        })
        .or_else(|| element.attr(js!("fill")));
    clip(&collapsed(&guess.unwrap_or_default()), 40)
}

/// An empty box that is given a colour of its own stands for that colour.
fn swatch(element: &Node, role: &str) -> Option<String> {
    let colour = element.prop("style").string("backgroundColor");
    (!colour.is_empty() && !role::is_field(role)).then_some(colour)
}

/// Generated ids and class names tell a reader nothing.
fn is_wordy(text: &str) -> bool {
    text.len() <= 40
        && text.chars().filter(char::is_ascii_digit).count() <= 2
        && !text.contains(':')
}

/// The nearest short text in the smallest box that holds no other field. A field's label
/// usually comes before it, and a checkbox's after.
fn beside(element: &Node, after_first: bool) -> Option<String> {
    let mut sides = [Node::previous_sibling, Node::next_sibling];
    if after_first {
        sides.reverse();
    }
    for holder in element.lineage().take(4).take_while(|node| !node.matches(js!("tr,li,form,body")))
    {
        let fields =
            holder.parent()?.all(js!("input:not([type=hidden]),select,textarea")).take(2).count();
        // Among several fields, text on the other side is a neighbour's label.
        let found = sides[..if fields > 1 { 1 } else { 2 }]
            .iter()
            .find_map(|step| nearest_text(&holder, *step));
        if found.is_some() || fields > 1 {
            return found;
        }
    }
    None
}

fn nearest_text(from: &Node, step: fn(&Node) -> Option<Node>) -> Option<String> {
    let controls = js!("input,select,textarea,button");
    for sibling in std::iter::successors(step(from), step).take(4) {
        let text = match sibling.node_type() {
            TEXT => collapsed(&sibling.data()),
            ELEMENT
                if is_unseen(&sibling)
                    || sibling.matches(js!("[role=toolbar],[class*=toolbar]")) =>
            {
                continue;
            }
            ELEMENT if sibling.matches(controls) || sibling.first(controls).is_some() => {
                return None;
            }
            ELEMENT => text_of(&sibling, 100),
            _ => continue,
        };
        if text.chars().any(char::is_alphanumeric) {
            // A sentence is an instruction, not a label.
            return (text.chars().count() <= 60 && !text.ends_with('.')).then_some(text);
        }
    }
    None
}

/// What the classes, sprite or file of an element's icon call it.
pub fn icon(element: &Node) -> Option<String> {
    const PREFIXES: &[&str] = &[
        "fa-",
        "bi-",
        "icon-",
        "glyphicon-",
        "mdi-",
        "lucide-",
        "ti-",
        "ion-",
        "feather-",
        "octicon-",
        "ri-",
        "ph-",
    ];
    const STYLES: &[&str] = &[
        "solid", "regular", "light", "brands", "fw", "lg", "sm", "xs", "2x", "button", "btn",
        "only", "space",
    ];
    let from_class = |class: &str| {
        let name = PREFIXES.iter().find_map(|prefix| class.strip_prefix(prefix));
        let name =
            name.or_else(|| class.split_once("-icon-").map(|(_, name)| name)).or_else(|| {
                class.strip_suffix("-icon").filter(|name| !name.contains("button") && *name != "ui")
            })?;
        (!STYLES.contains(&name)).then(|| name.to_owned())
    };
    std::iter::once(element.clone()).chain(element.all(js!("*")).take(6)).find_map(|node| {
        let classes = node.attribute(js!("class")).unwrap_or_default();
        let source = || match node.tag().as_ref() {
            "use" => node.attr(js!("href")).or_else(|| node.attr(js!("xlink:href"))),
            "img" => node.attr(js!("src")),
            _ => None,
        };
        node.attr(js!("data-icon"))
            .or_else(|| classes.split_whitespace().find_map(from_class))
            .or_else(|| file_stem(&source()?))
    })
}

fn file_stem(address: &str) -> Option<String> {
    let path = address
        .split('?')
        .next()
        .filter(|_| !address.starts_with("data:") && !address.starts_with("javascript:"))?;
    let stem = path.rsplit(['/', '#']).find(|part| !part.is_empty())?.split('.').next()?;
    (!stem.is_empty()).then(|| stem.into())
}
