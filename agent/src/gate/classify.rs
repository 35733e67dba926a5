//! Works out what a piece of input would do, from the control and what surrounds it.

use protocol::{
    intent::{Control, ControlKind, Form, Secret},
    step::Action,
};
use url::Url;

use super::vocabulary::{Sense, Words};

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

const PAYS: Class = Class::Irreversible("This looks like a payment or a booking.");
const DESTROYS: Class = Class::Irreversible("This looks like it deletes or cancels something.");
const SENDS: Class = Class::Irreversible("This looks like it sends or publishes something.");
const UNNAMED: Class = Class::Irreversible("This control has no name, so what it does is unknown.");
const FINAL: Class = Class::Irreversible("The page says that this cannot be undone.");
const LOSES_WORK: Class =
    Class::Irreversible("The page says that leaving would lose unsaved work.");
const CLIPBOARD: Class = Class::Irreversible("This hands your clipboard to the page.");

/// A longer label is a sentence or a whole row, in which a verb is no command.
const COMMAND_WORDS: usize = 8;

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
    let mut segments = url.path().rsplit('/').filter(|part| part.contains(char::is_alphabetic));
    let verb = segments.next().unwrap_or_default();
    let verb = Words::of(verb.split('.').next().unwrap_or_default());
    let is_manual =
        segments.any(|part| matches!(part, "docs" | "doc" | "wiki" | "help" | "reference"));
    // `/post/7` and `/book/7` name things, so only destroying is read from a path.
    let in_path = (!is_manual
        && verb.count() <= 2
        && verb.opens_with(Sense::Destroy)
        && !verb.is(Sense::Place))
    .then_some(DESTROYS);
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

fn commitment(words: &Words) -> Option<Class> {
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

fn is_text(control: &Control) -> bool {
    matches!(control.kind, ControlKind::Line | ControlKind::Editor)
}

fn is_search(control: &Control) -> bool {
    control.role == "searchbox" || control.form.as_ref().is_some_and(|form| form.search)
}

fn takes_payment(form: &Form) -> bool {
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
fn press(control: &Control) -> Class {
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
    match named(name, None) {
        _ if says_so => DESTROYS,
        Some(class) if bare_command => class,
        _ => Class::Browse,
    }
}

fn button(control: &Control, name: &Words) -> Class {
    let form = control.form.as_ref();
    let hints: Vec<Words> = control.hints.iter().map(|hint| Words::of(hint)).collect();
    let nameless = !control.name.contains(char::is_alphanumeric);
    // Class names such as `post-header` are weak evidence, so beside a name only destroying counts.
    let hinted = hints
        .iter()
        .filter(|hint| {
            nameless || hint.is(Sense::Send) || hint.is(Sense::Pay) || hint.has(Sense::Destroy)
        })
        .find_map(commitment);
    let declines = name.opens_with(Sense::Edit) || name.opens_with(Sense::Browse);
    if let Some(class) = named(name, form).or(hinted.filter(|_| !declines)) {
        return class;
    }
    let goes_ahead =
        control.kind == ControlKind::Submit || name.has(Sense::Agree) || name.has(Sense::Submit);
    if let Some(class) = control.dialog.as_deref().filter(|_| goes_ahead).and_then(warning) {
        return class;
    }
    if form.is_some_and(takes_payment) && (goes_ahead || !name.opens_with(Sense::Edit)) {
        return PAYS;
    }
    if is_search(control) {
        return Class::Browse;
    }
    if control.kind == ControlKind::Submit {
        return if nameless { UNNAMED } else { handing_in(form) };
    }
    if control.name.is_empty() && control.kind != ControlKind::Other {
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
fn submit(control: &Control) -> Class {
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

fn enter(control: &Control) -> Class {
    match control.kind {
        _ if is_text(control) && sends_on_enter(control) => SENDS,
        ControlKind::Line | ControlKind::Choice => submit(control),
        ControlKind::Editor if is_search(control) => Class::Browse,
        ControlKind::Editor => Class::Change,
        // With nothing focused, Enter takes an open dialog's default answer.
        ControlKind::Other => {
            control.dialog.as_deref().and_then(warning).unwrap_or_else(|| press(control))
        }
        _ => press(control),
    }
}

fn key(chord: &str, control: &Control) -> Class {
    let chord = chord.to_lowercase();
    let (modifiers, key) =
        chord.rsplit_once('+').filter(|(_, key)| !key.is_empty()).unwrap_or(("", &chord));
    let held =
        |names: &[&str]| modifiers.split('+').any(|modifier| names.contains(&modifier.trim()));
    let (shift, alt) = (held(&["shift"]), held(&["alt", "option"]));
    let command = held(&["control", "ctrl", "meta", "cmd", "command", "controlormeta", "mod"]);
    match key.trim_matches(' ') {
        "enter" | "return" | "numpadenter" | "\n" | "\r" => match control.kind {
            ControlKind::Link => press(control),
            // The shortcut that sends in most mail and chat programs.
            _ if command || alt => enter(control).max(submit(control)).max(SENDS),
            ControlKind::Editor if shift => Class::Change,
            _ => enter(control),
        },
        "s" | "keys" if alt => SENDS,
        "s" | "keys" if command => Class::Submit,
        "v" | "keyv" if command => CLIPBOARD,
        "insert" if shift => CLIPBOARD,
        "tab" | "escape" | "esc" | "pageup" | "pagedown" | "shift" | "control" | "alt" | "meta" => {
            Class::Browse
        }
        "home" | "end" | "arrowup" | "arrowdown" | "arrowleft" | "arrowright"
            if control.kind != ControlKind::Choice =>
        {
            Class::Browse
        }
        _ if is_text(control) && is_search(control) => Class::Browse,
        _ if is_text(control) => Class::Change,
        "" | "space" => press(control),
        "delete" | "del" | "backspace" | "#" => DESTROYS,
        "3" | "digit3" if shift => DESTROYS,
        _ => Class::Change,
    }
}
