//! The page as it is drawn: one tree through shadow roots and slots.

mod bindings;
mod dynamic;
mod keywords;
pub mod sight;

use std::{borrow::Cow, iter::successors};

pub use bindings::*;
pub use dynamic::*;
pub use keywords::*;
use protocol::page::{Point, Rect};
use wasm_bindgen::{JsCast, JsValue};

pub const ELEMENT: u8 = 1;
pub const TEXT: u8 = 3;
const FRAGMENT: u8 = 11;

/// Deeper nesting than this is not read. The HTML parser itself stops at 512.
pub const MAX_DEPTH: usize = 400;

pub fn document() -> Node {
    DOCUMENT.with(Node::clone)
}

pub fn window() -> Node {
    WINDOW.with(Node::clone)
}

pub fn page_root() -> Node {
    document().node("documentElement").unwrap_or_else(|| create("html"))
}

pub fn body() -> Node {
    document().node("body").unwrap_or_else(page_root)
}

/// The document's elements with this tag. Unlike a selector's, the browser keeps this list
/// between calls, so it costs nothing on a page that has not changed.
pub fn tagged(tag: &JsValue) -> impl Iterator<Item = Node> + use<> {
    let list: NodeList = document().invoke("getElementsByTagName", &[tag]).unchecked_into();
    (0..list.length()).map(move |at| list.item(at))
}

pub fn create(tag: &str) -> Node {
    document().invoke("createElement", &[&tag.into()]).unchecked_into()
}

pub fn viewport() -> Rect {
    let window = window();
    Rect { x: 0.0, y: 0.0, width: window.float("innerWidth"), height: window.float("innerHeight") }
}

impl From<DomRect> for Rect {
    fn from(rect: DomRect) -> Rect {
        Rect { x: rect.x(), y: rect.y(), width: rect.width(), height: rect.height() }
    }
}

impl Node {
    pub fn tag(&self) -> Cow<'static, str> {
        self.common_tag()
            .name()
            .map_or_else(|| self.local_name().unwrap_or_default().into(), Cow::from)
    }

    /// An attribute that is present and not blank.
    pub fn attr(&self, name: &JsValue) -> Option<String> {
        self.attribute(name).filter(|value| !value.trim().is_empty())
    }

    pub fn attr_is(&self, name: &JsValue, value: &str) -> bool {
        self.attribute(name).is_some_and(|found| found.eq_ignore_ascii_case(value))
    }

    pub fn all(&self, selector: &JsValue) -> impl Iterator<Item = Node> + use<> {
        let list = self.try_all(selector).ok();
        (0..list.as_ref().map_or(0, NodeList::length))
            .filter_map(move |at| Some(list.as_ref()?.item(at)))
    }

    pub fn rect(&self) -> Rect {
        if self.node_type() == ELEMENT {
            return self.bounding_rect().into();
        }
        // Each live range slows every change to the DOM, so there is only one.
        thread_local!(static RANGE: Range = Range::new());
        RANGE.with(|range| {
            range.select_contents(self);
            range.bounding_rect().into()
        })
    }

    /// The shadow root of an element with this `tag`, open or closed.
    pub fn shadow(&self, tag: &str) -> Option<Node> {
        let may_host = tag.contains('-')
            || matches!(
                tag,
                "div" | "span" | "p" | "section" | "article" | "aside" | "main" | "nav"
            )
            || matches!(tag, "header" | "footer" | "body" | "blockquote")
            || heading_level(tag).is_some();
        may_host.then(|| any_shadow_root(self).ok()?)?
    }

    /// The children that are drawn in place of this element's own.
    pub fn children(&self, tag: &str) -> Children {
        if tag == "slot" && self.prop("assignedNodes").is_function() {
            let assigned = self.assigned_nodes();
            if assigned.length() > 0 {
                return Children::Slotted(assigned.into_iter());
            }
        }
        Children::From(self.shadow(tag).as_ref().unwrap_or(self).first_child())
    }

    pub fn elements(&self) -> impl Iterator<Item = Node> + use<> {
        successors(self.first_element(), Node::next_element)
    }

    /// The element in which this node is drawn.
    pub fn parent(&self) -> Option<Node> {
        let parent = self.assigned_slot().or_else(|| self.parent_node())?;
        match parent.node_type() {
            ELEMENT => Some(parent),
            FRAGMENT => parent.node("host"),
            _ => None,
        }
    }

    /// This element, or the one that holds this text, and then each ancestor.
    pub fn lineage(&self) -> impl Iterator<Item = Node> + use<> {
        let first = if self.node_type() == ELEMENT { Some(self.clone()) } else { self.parent() };
        // A form's field named "parentNode" hides the real one, and would make this endless.
        successors(first, Node::parent).take(MAX_DEPTH * 2)
    }

    pub fn is_within(&self, ancestor: &Node) -> bool {
        self.lineage().any(|node| node == *ancestor)
    }

    /// Like `closest`, through shadow roots.
    pub fn nearest(&self, selector: &JsValue) -> Option<Node> {
        let mut from = self.lineage().next()?;
        loop {
            if let Some(found) = from.closest(selector) {
                return Some(found);
            }
            let root = from.root();
            from = (root.node_type() == FRAGMENT).then(|| root.node("host"))??;
        }
    }

    /// Like `querySelectorAll`, through shadow roots. It visits every element.
    pub fn deep_all(&self, selector: &JsValue) -> Vec<Node> {
        let mut found = Vec::new();
        let mut roots: Vec<Node> = self.shadow(&self.tag()).into_iter().collect();
        roots.push(self.clone());
        while let Some(root) = roots.pop() {
            found.extend(root.all(selector));
            let hosts = root.all(js!(":not(a,td,tr,li,option,svg *)"));
            roots.extend(hosts.filter_map(|host| host.shadow(&host.tag())));
        }
        found
    }

    pub fn precedes(&self, other: &Node) -> bool {
        const FOLLOWING: u32 = 4;
        let position = self.invoke("compareDocumentPosition", &[other]).as_f64();
        position.is_some_and(|bits| bits as u32 & FOLLOWING != 0)
    }
}

pub enum Children {
    From(Option<Node>),
    Slotted(js_sys::ArrayIntoIter),
}

impl Iterator for Children {
    type Item = Node;

    fn next(&mut self) -> Option<Node> {
        match self {
            Children::Slotted(nodes) => nodes.next().map(JsCast::unchecked_into),
            Children::From(next) => {
                let node = next.take()?;
                *next = node.next_sibling();
                Some(node)
            }
        }
    }
}

pub fn heading_level(tag: &str) -> Option<usize> {
    match tag.as_bytes() {
        [b'h', level @ b'1'..=b'6'] => Some(usize::from(level - b'0')),
        _ => None,
    }
}

/// Follows `step` from the document down through shadow roots.
fn innermost(step: impl Fn(&Node) -> Option<Node>) -> Option<Node> {
    let mut found = step(&document())?;
    while let Some(inner) =
        found.shadow(&found.tag()).and_then(|root| step(&root).filter(|inner| inner.root() == root))
    {
        found = inner;
    }
    Some(found)
}

pub fn element_at(point: Point) -> Option<Node> {
    innermost(|root| root.element_from_point(point.x, point.y))
}

pub fn focused() -> Node {
    innermost(|root| root.node("activeElement")).unwrap_or_else(body)
}

/// Appends `text` with each run of white space as one space, and without icon fonts' glyphs.
pub fn push_collapsed(into: &mut String, mut text: &str) {
    loop {
        let (plain, rest) = text.split_at(plain_length(text.as_bytes()));
        into.push_str(plain);
        let Some(c) = rest.chars().next() else { return };
        text = &rest[c.len_utf8()..];
        if c.is_whitespace() || c.is_control() {
            text = text.trim_ascii_start();
            if !matches!(into.as_bytes().last(), None | Some(b' ' | b'\n')) {
                into.push(' ');
            }
        } else if !matches!(
            c,
            '\u{ad}'
                | '\u{200b}'
                | '\u{feff}'
                | '\u{e000}'..='\u{f8ff}'
                | '\u{e0000}'..='\u{e007f}'
        ) {
            into.push(c);
        }
    }
}

/// How much of the start is ASCII words with single spaces after them, and can be copied whole.
fn plain_length(text: &[u8]) -> usize {
    let mut last = b' ';
    let ends = |&byte: &u8| {
        let doubled = std::mem::replace(&mut last, byte) == b' ' && byte == b' ';
        doubled || !(b' '..=b'~').contains(&byte)
    };
    text.iter().position(ends).unwrap_or(text.len())
}

pub fn collapsed(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    push_collapsed(&mut result, text);
    result.truncate(result.trim_end().len());
    result
}
