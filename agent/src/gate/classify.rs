//! Works out what a piece of input would do, from the control and what surrounds it.

use protocol::{
    intent::{Control, ControlKind, Form, Secret},
    step::Action,
};
use url::Url;

use super::{
    keys::key,
    vocabulary::{Sense, Words},
};

/// From least to most consequential.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// Looks around: scrolls, searches, opens a menu or follows a link.
    Browse,
    Change,
    Submit,
    /// With the reason to give the user.
    Irreversible(&'static str),
}

pub(super) const PAYS: Class = Class::Irreversible("This looks like a payment or a booking.");
pub(super) const DESTROYS: Class =
    Class::Irreversible("This looks like it deletes or cancels something.");
pub(super) const SENDS: Class =
    Class::Irreversible("This looks like it sends or publishes something.");
const UNNAMED: Class = Class::Irreversible("This control has no name, so what it does is unknown.");
const FINAL: Class = Class::Irreversible("The page says that this cannot be undone.");
const LOSES_WORK: Class =
    Class::Irreversible("The page says that leaving would lose unsaved work.");

/// A longer label is a sentence or a whole row, in which a verb is no command.
const COMMAND_WORDS: usize = 8;

/// Symbols that close, count or open a menu.
const PLAIN_SYMBOLS: [char; 12] = ['×', '✕', '✖', '+', '-', '−', '‹', '›', '…', '⋮', '☰', '▾'];

pub fn input(action: Action, value: &str, control: &Control) -> Class {
    use Action::*;
    match action {
        Hover | Focus | Scroll | Wait | RightClick | Navigate | Back | Forward | Reload | Stop => {
            Class::Browse
        }
        Click | DoubleClick | MouseDown | MouseUp => press(control),
        Submit => submit(control),
        Press | KeyDown | KeyUp => key(value, control),
        Type if !is_text(control) => {
            value.chars().map(|c| key(&c.to_string(), control)).max().unwrap_or(Class::Browse)
        }
        Type if control.kind == ControlKind::Line && value.contains(['\n', '\r']) => enter(control),
        Fill | Type | Paste if is_search(control) => Class::Browse,
        // A menu of bulk actions may run the one chosen at once.
        Select if Words::of(value).opens_with(Sense::Destroy) => DESTROYS,
        Drag if Words::of(value).has(Sense::Destroy) => DESTROYS,
        // A drag that ends inside the button on which it began is a click.
        Drag if matches!(control.kind, ControlKind::Button | ControlKind::Submit) => {
            named(&Words::of(&control.name), None)
                .filter(|_| control.role == "button")
                .unwrap_or(Class::Change)
        }
        Check | Uncheck if control.kind != ControlKind::Choice => press(control).max(Class::Change),
        Fill | Type | Paste | Select | Check | Uncheck | Drag | Upload | Login | Dialog => {
            Class::Change
        }
    }
}

/// Accepting a native dialog of the given kind.
pub fn dialog(kind: &str, message: &str) -> Class {
    match kind {
        "alert" => Class::Browse,
        "beforeunload" => LOSES_WORK,
        _ => warning(message).unwrap_or(Class::Submit),
    }
}

/// Opening an address that is a command, such as `/mail/7/delete` or `?action=send`.
pub fn address(address: &str) -> Class {
    let Ok(url) = Url::parse(address) else { return Class::Browse };
    let segments = url.path().rsplit('/').filter(|part| part.contains(char::is_alphabetic));
    let is_manual =
        segments.clone().any(|part| matches!(part, "docs" | "doc" | "wiki" | "help" | "reference"));
    // The verb is the last part of the path, or stands before the id of what it acts on.
    let in_path = segments.take(2).enumerate().filter(|_| !is_manual).find_map(|(back, part)| {
        let verb = Words::of(part.split('.').next().unwrap_or_default());
        let leads = back == 0 && verb.count() <= 2 && verb.opens_with(Sense::Destroy);
        // Without a query, `/send` and `/pay` are the pages on which one does so.
        let has_object =
            back == 0 && url.query().is_some() && (verb.is(Sense::Send) || verb.is(Sense::Pay));
        let commands = leads || has_object || verb.is(Sense::Destroy);
        commitment(&verb).filter(|_| commands && !verb.is(Sense::Place))
    });
    let in_query = url.query_pairs().find_map(|(name, value)| {
        if matches!(
            name.to_lowercase().as_str(),
            "action" | "act" | "do" | "op" | "cmd" | "_method"
        ) {
            commitment(&Words::of(&value))
        } else {
            Words::of(&name).is(Sense::Destroy).then_some(DESTROYS)
        }
    });
    in_path.or(in_query).unwrap_or(Class::Browse)
}

pub(super) fn commitment(words: &Words) -> Option<Class> {
    words.commitment().map(|sense| match sense {
        Sense::Pay => PAYS,
        Sense::Destroy => DESTROYS,
        _ => SENDS,
    })
}

/// What agreeing to a dialog with this text would do.
fn warning(text: &str) -> Option<Class> {
    let words = Words::of(text);
    commitment(&words).or(words.has(Sense::Final).then_some(FINAL))
}

pub(super) fn is_text(control: &Control) -> bool {
    matches!(control.kind, ControlKind::Line | ControlKind::Editor)
}

pub(super) fn is_search(control: &Control) -> bool {
    control.role == "searchbox" || control.form.as_ref().is_some_and(|form| form.search)
}

pub(super) fn takes_payment(form: &Form) -> bool {
    let embeds_payment = |frame: &String| {
        ["stripe", "braintree", "adyen", "paypal", "checkout", "payment", "klarna"]
            .iter()
            .any(|name| frame.contains(name))
    };
    form.frames.iter().any(embeds_payment)
        || form.fields.iter().any(|field| {
            field.secret == Some(Secret::Card) || Words::of(&field.label).has(Sense::PaymentField)
        })
}

fn is_symbol(name: &str) -> bool {
    !name.contains(char::is_alphanumeric)
}

fn has_text(form: &Form) -> bool {
    form.fields.iter().any(|field| !field.value.is_empty())
}

/// What a button of this name does beside `form`, judged by the name alone.
fn named(name: &Words, form: Option<&Form>) -> Option<Class> {
    let answers = name.opens_with(Sense::Answer) && form.is_some_and(has_text);
    let is_command = name.count() <= COMMAND_WORDS
        || [Sense::Destroy, Sense::Pay, Sense::Send]
            .into_iter()
            .any(|sense| name.opens_with(sense));
    commitment(name).filter(|_| is_command).or(answers.then_some(SENDS))
}

/// A click, or a key that activates the control.
pub(super) fn press(control: &Control) -> Class {
    let name = Words::of(&control.name);
    match control.kind {
        ControlKind::Line | ControlKind::Editor => Class::Browse,
        ControlKind::Choice if control.role == "option" && name.opens_with(Sense::Destroy) => {
            DESTROYS
        }
        ControlKind::Choice => Class::Change,
        ControlKind::Link if leads_away(control) => link(control, &name),
        ControlKind::Disclosure if control.role == "tab" => Class::Browse,
        ControlKind::Disclosure => named(&name, None).unwrap_or(Class::Browse),
        _ => button(control, &name),
    }
}

/// A link to `#` or to a script is a button in all but name.
fn leads_away(control: &Control) -> bool {
    control.href.as_ref().is_some_and(|href| href.starts_with("http") && !href.ends_with('#'))
}

fn link(control: &Control, name: &Words) -> Class {
    // Links that say Buy, Book or Send lead to a form; those that say Delete often just do it.
    let destroys =
        |words: &Words| words.commitment() == Some(Sense::Destroy) && !words.is(Sense::Place);
    let says_so = match name.count() {
        0 => control.hints.iter().any(|hint| Words::of(hint).has(Sense::Destroy)),
        1..=4 => destroys(name),
        _ => false,
    };
    let bare_command = name.is(Sense::Send) || name.is(Sense::Pay);
    // Frameworks turn a link with `data-method` into a request of that method.
    let has_method =
        |method: &str| control.hints.iter().any(|hint| hint.eq_ignore_ascii_case(method));
    let writes = ["post", "put", "patch"].into_iter().any(has_method);
    match named(name, None) {
        _ if says_so || has_method("delete") => DESTROYS,
        Some(class) if writes || (bare_command && !name.is(Sense::Place)) => class,
        _ if writes => Class::Submit,
        _ => Class::Browse,
    }
}

fn button(control: &Control, name: &Words) -> Class {
    let form = control.form.as_ref();
    let hints: Vec<Words> = control.hints.iter().map(|hint| Words::of(hint)).collect();
    let nameless = is_symbol(&control.name);
    // Class names such as `post-header` are weak evidence, so beside a name only destroying counts.
    let hinted = hints
        .iter()
        .filter(|hint| {
            nameless || hint.is(Sense::Send) || hint.is(Sense::Pay) || hint.has(Sense::Destroy)
        })
        .find_map(commitment);
    let declines = name.opens_with(Sense::Edit) || name.opens_with(Sense::Browse);
    let submits = commitment(name).filter(|_| control.kind == ControlKind::Submit);
    if let Some(class) = named(name, form).or(submits).or(hinted.filter(|_| !declines)) {
        return class;
    }
    if answers_consent_banner(control) {
        return Class::Browse;
    }
    let goes_ahead =
        control.kind == ControlKind::Submit || name.has(Sense::Agree) || name.has(Sense::Submit);
    if let Some(class) = control.dialog.as_deref().filter(|_| goes_ahead).and_then(warning) {
        return class;
    }
    if form.is_some_and(takes_payment) && (goes_ahead || !declines) {
        return PAYS;
    }
    if is_search(control) {
        return Class::Browse;
    }
    if control.kind == ControlKind::Submit {
        return if nameless { UNNAMED } else { handing_in(form) };
    }
    // An arrow or a tick beside written text usually sends it.
    let is_arrow = nameless
        && control.kind == ControlKind::Button
        && form.is_some_and(has_text)
        && !control.name.contains(PLAIN_SYMBOLS);
    if is_arrow || (control.name.is_empty() && control.kind != ControlKind::Other) {
        let plain = hints.iter().any(|hint| hint.has(Sense::Browse) || hint.has(Sense::Edit));
        return if plain { Class::Change } else { UNNAMED };
    }
    match form.filter(|form| !form.fields.is_empty()) {
        Some(form) if goes_ahead || (!declines && ends_form(control, form)) => {
            handing_in(Some(form))
        }
        None if name.count() <= 3 && name.has(Sense::Submit) => Class::Submit,
        None if name.count() <= 4 && name.opens_with(Sense::Browse) && !name.has(Sense::Record) => {
            Class::Browse
        }
        None if control.name.chars().all(|c| c.is_ascii_digit()) && !control.name.is_empty() => {
            Class::Browse
        }
        _ => Class::Change,
    }
}

/// Answering a consent banner is part of reading the page behind it.
fn answers_consent_banner(control: &Control) -> bool {
    let text = control.dialog.as_deref().unwrap_or_default();
    Words::of(text).has(Sense::Consent)
        && warning(text).is_none()
        && !control.form.as_ref().is_some_and(|form| has_text(form) || takes_payment(form))
}

/// A scripted form's main button is its first or last, whatever it is called.
fn ends_form(control: &Control, form: &Form) -> bool {
    control.name.contains(char::is_alphabetic)
        && [form.buttons.first(), form.buttons.last()].contains(&Some(&control.name))
}

/// Submitting `form`, apart from what its button is called.
fn handing_in(form: Option<&Form>) -> Class {
    let Some(form) = form else { return Class::Submit };
    if takes_payment(form) {
        return PAYS;
    }
    let endpoint = form.action.as_deref().and_then(|action| Url::parse(action).ok());
    let verb = endpoint.as_ref().and_then(|url| url.path().rsplit('/').next()).map(Words::of);
    let by_verb = verb.filter(|verb| verb.count() <= 2).as_ref().and_then(commitment);
    let by_query = form.action.as_deref().map(address);
    by_verb.max(by_query).unwrap_or(Class::Submit).max(Class::Submit)
}

/// Submitting the form that holds `control`, as its default button would.
pub(super) fn submit(control: &Control) -> Class {
    if control.kind == ControlKind::Submit {
        return press(control);
    }
    let form = control.form.as_ref();
    let default_button = form.and_then(|form| form.buttons.first()).map(|name| Words::of(name));
    if let Some(class) = default_button.as_ref().and_then(|name| named(name, form)) {
        return class;
    }
    if let Some(class) = control.dialog.as_deref().and_then(warning) {
        return class;
    }
    match default_button {
        _ if is_search(control) && !form.is_some_and(takes_payment) => Class::Browse,
        Some(name) if name.count() == 0 => UNNAMED,
        _ => handing_in(form),
    }
}

/// Whether a script may well send this field's text on Enter.
fn sends_on_enter(control: &Control) -> bool {
    let form = control.form.as_ref();
    let buttons = form.iter().flat_map(|form| &form.buttons).map(|name| Words::of(name));
    let mut classes = buttons.filter_map(|name| named(&name, form));
    !is_search(control)
        && (Words::of(&control.name).has(Sense::Message) || classes.any(|class| class == SENDS))
}

pub(super) fn enter(control: &Control) -> Class {
    match control.kind {
        _ if is_text(control) && sends_on_enter(control) => SENDS,
        ControlKind::Line | ControlKind::Choice => submit(control),
        ControlKind::Editor if is_search(control) => Class::Browse,
        ControlKind::Editor => match &control.form {
            Some(form) if form.action.is_some() => Class::Change,
            // Outside a real form a script decides what Enter does, and in a composer it sends.
            Some(form) if form.buttons.iter().any(|name| is_symbol(name)) => SENDS,
            _ => Class::Submit,
        },
        // With nothing focused, Enter takes an open dialog's default answer.
        ControlKind::Other => {
            control.dialog.as_deref().and_then(warning).unwrap_or_else(|| press(control))
        }
        _ => press(control),
    }
}
