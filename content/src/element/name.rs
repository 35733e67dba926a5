//! Accessible names, and guesses for controls that have none.

use std::{cell::RefCell, collections::BTreeMap};

use protocol::text::clip;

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
        for child in element.children(tag) {
            match child.node_type() {
                _ if self.text.len() > CONTENT_LIMIT || depth > MAX_DEPTH => return,
                TEXT => self.push(&child.data()),
                ELEMENT if child != *self.subject => self.element(&child, depth + 1),
                _ => {}
            }
        }
        // Generated content is slow to ask for, and beside real text it is decoration.
        if self.text[start..].trim().is_empty() {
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
        if matches!(tag.as_str(), "script" | "style" | "noscript" | "desc" | "defs")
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
        let flows =
            tag != "br" && matches!(style_of(element).display().as_str(), "inline" | "contents");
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

/// A label for a control without a name, from the text beside it, its icon or its markup.
pub fn guess(element: &Node, role: &str) -> String {
    let attribute = |name| element.attr(name).filter(|value| is_wordy(value));
    let own_text =
        || Some(text_of(element, 80)).filter(|text| text.chars().any(char::is_alphanumeric));
    let guess = if role::is_toggle(role) {
        beside(element, Node::next_sibling).or_else(|| beside(element, Node::previous_sibling))
    } else if role::is_field(role) {
        element.attr(js!("data-placeholder")).or_else(|| beside(element, Node::previous_sibling))
    } else {
        own_text()
            .or_else(|| element.attr(js!("title")))
            .or_else(|| element.attr(js!("data-tooltip")))
            .or_else(|| icon(element))
    };
    let guess = guess
        .or_else(|| attribute(js!("name")))
        .or_else(|| attribute(js!("data-testid")))
        .or_else(|| attribute(js!("id")))
        .or_else(|| element.attr(js!("href")).and_then(|href| file_stem(&href)))
        .or_else(|| attribute(js!("class")))
        .or_else(|| element.attr(js!("fill")));
    clip(&collapsed(&guess.unwrap_or_default()), 40)
}

/// Generated ids and class names tell a reader nothing.
fn is_wordy(text: &str) -> bool {
    text.len() <= 40
        && text.chars().filter(char::is_ascii_digit).count() <= 2
        && !text.contains(':')
}

/// The nearest text on one side, unless another control comes first.
fn beside(element: &Node, step: fn(&Node) -> Option<Node>) -> Option<String> {
    for holder in element.lineage().take(4).take_while(|node| !node.matches(js!("tr,li,form,body")))
    {
        for sibling in std::iter::successors(step(&holder), step).take(4) {
            let text = match sibling.node_type() {
                TEXT => collapsed(&sibling.data()),
                ELEMENT
                    if sibling.matches(js!("input,select,textarea"))
                        || sibling.first(js!("input,select,textarea")).is_some() =>
                {
                    if is_unseen(&sibling) { continue } else { return None }
                }
                ELEMENT if sibling.matches(js!("[role=toolbar],[class*=toolbar]")) => continue,
                ELEMENT => text_of(&sibling, 100),
                _ => continue,
            };
            if text.chars().any(char::is_alphanumeric) {
                return (text.len() <= 80).then_some(text);
            }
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
        "only",
    ];
    let from_class = |class: &str| {
        let name = PREFIXES.iter().find_map(|prefix| class.strip_prefix(prefix));
        let name = name
            .or_else(|| class.split_once("-icon-").map(|(_, name)| name))
            .or_else(|| class.strip_suffix("-icon"))?;
        (!STYLES.contains(&name)).then(|| name.to_owned())
    };
    std::iter::once(element.clone()).chain(element.all(js!("*")).take(6)).find_map(|node| {
        let classes = node.attribute(js!("class")).unwrap_or_default();
        let source = || match node.tag().as_str() {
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
