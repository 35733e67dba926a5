//! What the gate is told about a control.

use std::cell::Cell;

use protocol::{
    intent::{Control, ControlKind, Field, Form},
    page::Entry,
    text::clip,
};

use super::{Identity, guess, name, role, row, secret, state, surroundings};
use crate::dom::{sight::*, *};

const FIELD_LIMIT: usize = 60;

/// A form's element, and where it says that it sends.
type FormKey = (Node, Option<String>);

thread_local! {
    /// What `edit_page` changed, with the controls and forms around it.
    static ALTERED: NodeSet = NodeSet::new();
    /// The form last described without its values, which holds until the page changes it.
    static BLANK_FORM: Cell<Option<(FormKey, Form)>> = const { Cell::new(None) };
}

pub fn mark_altered(element: &Node) {
    let around = [Some(element.clone()), role::operated_by(element), real_form(element)];
    ALTERED.with(|altered| around.iter().flatten().for_each(|node| altered.add(node)));
}

fn is_altered(element: &Node) -> bool {
    let mut sources = element
        .lineage()
        .chain(real_form(element))
        .chain(name::referenced(element, js!("aria-labelledby")));
    ALTERED.with(|altered| sources.any(|node| altered.holds(&node)))
}

pub fn kind(element: &Node, role: &str) -> ControlKind {
    let submits = element.matches(js!("button,input"))
        && matches!(element.string("type").as_str(), "submit" | "image");
    match role::entry(element) {
        Entry::Line => ControlKind::Line,
        Entry::Picker if role != "slider" => ControlKind::Line,
        Entry::Area | Entry::Rich => ControlKind::Editor,
        Entry::Picker | Entry::Select | Entry::File => ControlKind::Choice,
        Entry::None if submits && element.node("form").is_some() => ControlKind::Submit,
        Entry::None if role::is_toggle(role) || role::is_field(role) || role == "option" => {
            ControlKind::Choice
        }
        Entry::None if role == "tab" || element.matches(js!("summary,[aria-expanded]")) => {
            ControlKind::Disclosure
        }
        Entry::None if destination(element).is_some() => ControlKind::Link,
        Entry::None if role::is_operable(role) => ControlKind::Button,
        Entry::None => ControlKind::Other,
    }
}

/// Where a link leads, unless it is a button in disguise.
pub fn destination(element: &Node) -> Option<String> {
    let written = element.attr(js!("href")).filter(|href| !matches!(href.trim(), "#" | "#!"))?;
    let href = element.prop("href").as_string().unwrap_or(written);
    (!href.starts_with("javascript:")).then_some(href)
}

pub fn of(element: &Node, identity: &Identity, without_values: bool) -> Control {
    let start = |holder: Node| clip(&text_of(&holder, 900), 300);
    let is_page = element.matches(js!("html,body"));
    let kind = kind(element, identity.role);
    let holder = holder(element).filter(|_| kind != ControlKind::Link);
    Control {
        role: identity.role.into(),
        name: if is_page { String::new() } else { clip(&identity.name, 200) },
        hints: if is_page { Vec::new() } else { hints(element, identity) },
        kind,
        href: destination(element),
        secret: secret::of(element),
        form: holder.clone().map(|holder| {
            if without_values { blank_form(holder, element) } else { form(&holder, element) }
        }),
        dialog: element.nearest(role::dialog_selector()).map(start),
        row: row::of(element).map(start),
        altered: is_altered(element),
        surroundings: match kind {
            ControlKind::Link | ControlKind::Choice | ControlKind::Disclosure => Default::default(),
            _ if without_values => Default::default(),
            _ => surroundings::of(element, holder.as_ref()),
        },
    }
}

fn hints(element: &Node, identity: &Identity) -> Vec<String> {
    let text = (role::entry(element) == Entry::None).then(|| text_of(element, 200));
    let attributes = [
        js!("title"),
        js!("id"),
        js!("name"),
        js!("data-method"),
        js!("data-turbo-method"),
        js!("data-confirm"),
    ];
    // A style sheet can hide the very word that says what a button does.
    let written = matches!(identity.role, "button" | "link")
        .then(|| element.text_content())
        .flatten()
        .filter(|text| text.len() < 200 && element.first(js!("style,script")).is_none());
    let mut hints: Vec<String> = [
        Some(identity.hint.clone()),
        text,
        written.map(|text| collapsed(&text)),
        guess::icon(element),
    ]
    .into_iter()
    .chain(attributes.map(|name| element.attr(name)))
    .flatten()
    .filter(|hint| !hint.is_empty() && *hint != identity.name)
    .map(|hint| clip(&hint, 80))
    .collect();
    hints.dedup();
    hints
}

pub fn real_form(element: &Node) -> Option<Node> {
    element
        .matches(js!("input,button,select,textarea"))
        .then(|| element.node("form"))
        .flatten()
        .or_else(|| element.nearest(js!("form")))
}

fn fields_selector() -> &'static wasm_bindgen::JsValue {
    js!("input:not([type=hidden],[type=submit],[type=button],[type=reset],[type=image]),select,\
        textarea,[contenteditable=true],[contenteditable='']")
}

fn buttons_selector() -> &'static wasm_bindgen::JsValue {
    js!("button,input[type=submit],input[type=button],input[type=image],[role=button]")
}

/// The element's form or, without one, the smallest box around it with a field and a button.
pub fn holder(element: &Node) -> Option<Node> {
    real_form(element).or_else(|| {
        for node in element.lineage().skip(1).take(7).take_while(|node| node.tag() != "html") {
            let has_field =
                node.first(fields_selector()).or_else(|| node.first(js!("iframe"))).is_some();
            if has_field
                && (role::entry(element) == Entry::None || node.first(buttons_selector()).is_some())
            {
                return Some(node);
            }
            if node.matches(js!("tr,li,article,dialog,[role=dialog],[role=row],nav,main")) {
                break;
            }
        }
        None
    })
}

/// The button that Enter in one of the form's fields presses.
pub fn default_button(form: &Node) -> Option<Node> {
    let is_default = |button: &Node| button.node("form").as_ref() == Some(form);
    form.root()
        .all(js!("button:default,input[type=submit]:default,input[type=image]:default"))
        .find(is_default)
}

pub fn fields(holder: &Node) -> impl Iterator<Item = Node> + use<> {
    let in_use = |field: &Node| is_rendered(field) || name::labels(field).iter().any(is_rendered);
    // Looking into shadow roots visits every element, which only a small form can afford.
    let small = holder.try_all(js!("*")).is_ok_and(|all| all.length() < 600);
    let fields = if small {
        holder.deep_all(fields_selector())
    } else {
        holder.all(fields_selector()).collect()
    };
    fields.into_iter().filter(in_use)
}

/// A field's value for a person to check: its text, its choice, or `checked`.
pub fn summary(field: &Node) -> String {
    match state::checked(field) {
        Some(checked) => if checked { "checked" } else { "" }.into(),
        None => clip(&state::shown_value(field), 2000),
    }
}

pub fn forget_form() {
    BLANK_FORM.take();
}

/// Describing a form anew for each of its fields would cost the square of its size.
fn blank_form(holder: Node, element: &Node) -> Form {
    let key = (holder.clone(), holder.attribute(js!("action")));
    let known = BLANK_FORM.take().filter(|(last, _)| *last == key).map(|(_, form)| form);
    let mut form = known.unwrap_or_else(|| form(&holder, element));
    form.fields.iter_mut().for_each(|field| field.value.clear());
    // Changes to the page are noticed only during an action.
    BLANK_FORM.set(crate::act::watch::is_acting().then(|| (key, form.clone())));
    form
}

fn form(holder: &Node, element: &Node) -> Form {
    let real = holder.tag() == "form";
    let inputs: Vec<Node> = fields(holder)
        .filter(|field| !field.matches(js!("[type=radio]:not(:checked)")))
        .take(FIELD_LIMIT)
        .collect();
    let default = real.then(|| default_button(holder)).flatten();
    let others = holder
        .all(buttons_selector())
        .filter(|button| Some(button) != default.as_ref() && is_rendered(button));
    let buttons = default.clone().into_iter().chain(others).take(8);
    let method = element.attr(js!("formmethod")).or_else(|| holder.attr(js!("method")));
    let action = element.attr(js!("formaction")).or_else(|| holder.attr(js!("action")));
    let field = |field: &Node| Field {
        label: clip(Identity::of(field).label(), 80),
        value: summary(field),
        secret: secret::of(field),
    };
    Form {
        action: real.then(|| absolute(&action.unwrap_or_default())),
        posts: real && method.is_some_and(|method| method.eq_ignore_ascii_case("post")),
        search: is_search(holder, &inputs),
        buttons: buttons.map(|button| clip(Identity::of(&button).label(), 80)).collect(),
        fields: inputs.iter().map(field).collect(),
        frames: holder.all(js!("iframe")).take(8).map(|frame| frame.string("src")).collect(),
    }
}

fn absolute(address: &str) -> String {
    construct("URL", &[&address.into(), &document().prop("baseURI")]).string("href")
}

fn is_search(holder: &Node, inputs: &[Node]) -> bool {
    let typed: Vec<&Node> = inputs
        .iter()
        .filter(|field| matches!(role::entry(field), Entry::Line | Entry::Area | Entry::Rich))
        .collect();
    let search_box = js!("[type=search],[role=searchbox],[name=q],[name=query],[name*=search i],\
        [id*=search i],[placeholder*=search i],[aria-label*=search i],[enterkeyhint=search]");
    let searches = |field: &Node| {
        field.matches(search_box)
            || Identity::of(field).label().to_lowercase().starts_with("search")
    };
    holder.closest(js!("search,[role=search]")).is_some()
        || matches!(typed[..], [only] if searches(only))
}
