//! Accessible names.

use std::{cell::RefCell, collections::BTreeMap};

use super::role;
use crate::dom::{sight::*, *};

/// A name is not followed further than this many bytes into the content.
const CONTENT_LIMIT: usize = 1200;

thread_local! {
    /// The document's labels by their `for`. Asking each field for its own scans the whole
    /// document every time.
    static LABELS: RefCell<Option<BTreeMap<String, Vec<Node>>>> = const { RefCell::new(None) };
}

pub fn forget_labels() {
    LABELS.take();
}

pub fn labels(field: &Node) -> Vec<Node> {
    if field.root() != document() {
        return field.nodes("labels");
    }
    let mut found = field.attr(js!("id")).map_or_else(Vec::new, |id| {
        LABELS.with_borrow_mut(|labels| {
            labels.get_or_insert_with(index_labels).get(&id).cloned().unwrap_or_default()
        })
    });
    found.extend(field.closest(js!("label:not([for])")));
    found.retain(|label| label.node("control").as_ref() == Some(field));
    found
}

fn index_labels() -> BTreeMap<String, Vec<Node>> {
    let mut index = BTreeMap::<_, Vec<_>>::new();
    for label in document().all(js!("label[for]")) {
        index.entry(label.attribute(js!("for")).unwrap_or_default()).or_default().push(label);
    }
    index
}

/// The elements that an attribute such as `aria-labelledby` lists.
pub fn referenced(element: &Node, attribute: &wasm_bindgen::JsValue) -> Vec<Node> {
    let Some(ids) = element.attribute(attribute).filter(|_| element.is_connected()) else {
        return Vec::new();
    };
    let root = element.root();
    ids.split_whitespace().filter_map(|id| root.by_id(id)).collect()
}

pub fn accessible(element: &Node, tag: &str, role: &str) -> String {
    let filled = |text: String| Some(collapsed(&text)).filter(|text| !text.is_empty());
    let attribute = |name| element.attribute(name).and_then(filled);
    let from_content = role::is_operable(role) && !role::is_field(role);
    filled(joined(&referenced(element, js!("aria-labelledby")), element))
        .or_else(|| attribute(js!("aria-label")))
        .or_else(|| {
            matches!(tag, "input" | "select" | "textarea" | "button")
                .then(|| filled(joined(&labels(element), element)))?
        })
        .or_else(|| native(element, tag).and_then(filled))
        .or_else(|| from_content.then(|| filled(content(element, tag, role)))?)
        .or_else(|| attribute(js!("title")))
        .or_else(|| attribute(js!("placeholder")))
        .or_else(|| attribute(js!("aria-placeholder")))
        .unwrap_or_default()
}

fn native(element: &Node, tag: &str) -> Option<String> {
    match tag {
        "img" | "area" => element.attribute(js!("alt")),
        "input" => {
            let value = element.attribute(js!("value"));
            match element.string("type").as_str() {
                "button" => value,
                "submit" => value.or(Some("Submit".into())),
                "reset" => value.or(Some("Reset".into())),
                "image" => element
                    .attr(js!("alt"))
                    .or(value)
                    .or(element.attr(js!("title")))
                    .or(Some("Submit".into())),
                "file" => Some("Choose File".into()),
                _ => None,
            }
        }
        _ => None,
    }
}

fn joined(sources: &[Node], subject: &Node) -> String {
    let mut reader = Reader { text: String::new(), subject, with_hidden: false };
    for source in sources {
        reader.with_hidden = !is_rendered(source) || source.attr_is(js!("aria-hidden"), "true");
        match source.attr(js!("aria-label")) {
            Some(label) => reader.push(&label),
            None if source.tag() == "img" => reader.element(source, 0),
            None => reader.children(source, &source.tag(), 0),
        }
        reader.push(" ");
    }
    reader.text
}

fn content(element: &Node, tag: &str, role: &str) -> String {
    if matches!(role, "clickable" | "draggable") {
        let text = text_of(element, CONTENT_LIMIT);
        if !text.is_empty() {
            return text;
        }
    }
    let mut reader = Reader { text: String::new(), subject: element, with_hidden: false };
    reader.children(element, tag, 0);
    reader.text
}

/// Reads a name from content.
struct Reader<'a> {
    text: String,
    /// The element being named, which adds nothing to its own label.
    subject: &'a Node,
    with_hidden: bool,
}

impl Reader<'_> {
    fn push(&mut self, text: &str) {
        push_collapsed(&mut self.text, text);
    }

    fn children(&mut self, element: &Node, tag: &str, depth: usize) {
        let start = self.text.len();
        // Generated content is slow to ask for, and on links and inner parts it only decorates.
        let is_thorough = tag == "label" || depth == 0 && tag != "a";
        if is_thorough {
            self.generated(element, js!("::before"));
        }
        for child in element.children(tag) {
            match child.node_type() {
                _ if self.text.len() > CONTENT_LIMIT || depth > MAX_DEPTH => return,
                TEXT => self.push(&child.data()),
                ELEMENT if child != *self.subject => self.element(&child, depth + 1),
                _ => {}
            }
        }
        if is_thorough {
            self.push(" ");
            self.generated(element, js!("::after"));
        } else if self.text[start..].trim().is_empty() {
            self.generated(element, js!("::before"));
            self.generated(element, js!("::after"));
        }
    }

    fn generated(&mut self, element: &Node, pseudo: &wasm_bindgen::JsValue) {
        let content = pseudo_style(element, pseudo).value(js!("content"));
        // Alternative text follows a slash.
        let spoken = content.rsplit(" / ").next().unwrap_or_default();
        if let Some(text) = spoken.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
            self.push(text);
        }
    }

    fn element(&mut self, element: &Node, depth: usize) {
        let tag = element.tag();
        let hidden = || element.attr_is(js!("aria-hidden"), "true") || !is_rendered(element);
        if matches!(&*tag, "script" | "style" | "noscript" | "desc" | "defs")
            || !self.with_hidden && hidden()
        {
            return;
        }
        let declared = role::declared(element);
        // The items under a menu item or tree item are not part of its name.
        if matches!(declared.as_deref(), Some("menu" | "group" | "tree" | "listbox" | "dialog")) {
            return;
        }
        if let Some(text) = self.replacement(element, &tag, depth) {
            return self.push(&[" ", &text, " "].concat());
        }
        let flows = tag != "br"
            && matches!(style_of(element).display(), Display::Inline | Display::Contents);
        let gap = if flows { "" } else { " " };
        self.push(gap);
        let start = self.text.len();
        self.children(element, &tag, depth);
        if self.text.len() == start {
            self.push(&element.attribute(js!("title")).unwrap_or_default());
        }
        self.push(gap);
    }

    /// What stands for an element in place of its content.
    fn replacement(&self, element: &Node, tag: &str, depth: usize) -> Option<String> {
        if matches!(tag, "input" | "select" | "textarea") {
            return Some(
                native(element, tag).unwrap_or_else(|| super::state::shown_value(element)),
            );
        }
        let sources =
            if depth < 4 { referenced(element, js!("aria-labelledby")) } else { Vec::new() };
        if !sources.is_empty() {
            return Some(
                sources.iter().filter_map(Node::text_content).collect::<Vec<_>>().join(" "),
            );
        }
        element.attr(js!("aria-label")).or_else(|| match tag {
            "img" => element.attribute(js!("alt")).or_else(|| element.attr(js!("title"))),
            "svg" => element.first(js!(":scope>title"))?.text_content(),
            _ => None,
        })
    }
}
