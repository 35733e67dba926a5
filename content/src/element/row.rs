//! The row or card that gives a repeated control its meaning.

use std::cell::Cell;

use protocol::text::clip;

use crate::dom::{sight::is_rendered, *};

pub fn first_class(element: &Node) -> String {
    element
        .attribute(js!("class"))
        .and_then(|classes| Some(classes.split_whitespace().next()?.into()))
        .unwrap_or_default()
}

/// What the items of one list have in common. Stripes alternate, so they do not count.
pub fn shape(element: &Node) -> String {
    let class = first_class(element);
    let striped = class.ends_with("odd") || class.ends_with("even");
    element.tag().into_owned() + "." + if striped { "" } else { &class }
}

pub fn alike(one: &Node, other: &Node) -> bool {
    shape(one) == shape(other)
}

thread_local! {
    /// The last element asked about, and its row. One request asks for the same row many times.
    static LAST: Cell<Option<(Node, Option<Node>)>> = const { Cell::new(None) };
}

/// Must be called whenever the page may have run since a row was last asked for.
pub fn forget() {
    LAST.take();
}

pub fn of(element: &Node) -> Option<Node> {
    let known = LAST.take().filter(|(last, _)| last == element);
    let (element, row) = known.unwrap_or_else(|| (element.clone(), find(element)));
    LAST.set(Some((element, row.clone())));
    row
}

fn find(element: &Node) -> Option<Node> {
    if let Some(row) = element.nearest(js!("tr,[role=row]")) {
        return Some(row);
    }
    let tag = element.tag();
    element.lineage().take(8).take_while(|node| !node.matches(js!("body,main"))).find(|node| {
        let is_item = node.matches(js!(
            "li,article,[role=listitem],[role=option],[role=treeitem],[role=article]"
        ));
        if node == element {
            return is_item
                || !element.matches(super::role::controls_selector())
                    && neighbours(node).any(|other| alike(node, &other));
        }
        (is_item
            || neighbours(node).any(|other| alike(node, &other) && repeats(&other, element, &tag)))
            && !lead(node, Some(element)).is_empty()
    })
}

fn neighbours(element: &Node) -> impl Iterator<Item = Node> {
    let side = |step: fn(&Node) -> Option<Node>| std::iter::successors(step(element), step).take(3);
    side(Node::previous_element).chain(side(Node::next_element))
}

/// Whether `card` holds a control just like `element`.
fn repeats(card: &Node, element: &Node, tag: &str) -> bool {
    // Labelled fields in a column of form groups are not one control repeated.
    if element
        .matches(js!("input:not([type=checkbox],[type=button],[type=submit]),select,textarea"))
        && element.has(js!("id"))
    {
        return false;
    }
    // A button made from an input has its words in its value.
    let words = |node: &Node| {
        if node.matches(js!("input[type=submit],input[type=button]")) {
            node.attribute(js!("value"))
        } else {
            node.text_content()
        }
    };
    let text = words(element);
    card.all(&tag.into()).take(20).any(|twin| words(&twin) == text)
}

/// The first few pieces of text in a row, which tell it from the others.
pub fn lead(row: &Node, except: Option<&Node>) -> Vec<String> {
    let mut pieces = Vec::new();
    collect(row, except, &mut pieces, &mut 200);
    pieces
}

fn collect(element: &Node, except: Option<&Node>, pieces: &mut Vec<String>, steps: &mut usize) {
    for child in element.children(&element.tag()) {
        if pieces.len() >= 3 || *steps == 0 {
            return;
        }
        *steps -= 1;
        match child.node_type() {
            TEXT => {
                let text = collapsed(&child.data());
                if text.chars().any(char::is_alphanumeric) {
                    pieces.push(clip(&text, 60));
                }
            }
            ELEMENT if Some(&child) == except => {}
            ELEMENT
                if child.matches(js!(
                    "button,[role=button],select,textarea,time,[contenteditable],[role=alert]"
                )) => {}
            ELEMENT if is_rendered(&child) => collect(&child, except, pieces, steps),
            _ => {}
        }
    }
}

/// Words that name the element's row in `in "…"`.
pub fn context(element: &Node) -> Option<String> {
    let row = of(element).filter(|row| row != element)?;
    let pieces = lead(&row, Some(element));
    let first = pieces.first()?;
    // A bare number or initial says too little alone.
    let words = if first.chars().count() < 4 {
        pieces[..pieces.len().min(2)].join(" ")
    } else {
        first.clone()
    };
    Some(words)
}
