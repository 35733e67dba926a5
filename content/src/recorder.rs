//! Turns what the user does on the page into steps, while they record a procedure.

use std::cell::{Cell, RefCell};

use protocol::{
    page::Entry,
    procedure::Gesture,
    step::{Action, Step},
};

use crate::{
    dom::*,
    element::{Identity, durable::durable, name, role, secret, state},
    overlay,
};

/// A press that moves further than this many pixels is a drag or a selection, not a click.
const SLOP: f64 = 8.0;

type Handler = fn(&Event);

/// An element as it was named when the user turned to it, before the page could react.
#[derive(Clone)]
struct Subject {
    element: Node,
    target: String,
    label: String,
    url: String,
}

#[derive(Default)]
struct Hand {
    /// The field that is being typed in, and its text. It is told once, when it is complete, so
    /// that the first digits of a card number cannot leave as ordinary text.
    typing: Option<(Subject, String)>,
    pressed: Option<(Subject, f64, f64)>,
    /// Enter is down in a one-line field, so the click on its form's button is the browser's.
    entering: bool,
    /// An editor in which Enter went down, with its text then. Enter may send it or break a line.
    composing: Option<(Subject, String)>,
}

thread_local! {
    /// `None` until the listeners are there.
    static ON: Cell<Option<bool>> = const { Cell::new(None) };
    static HAND: RefCell<Hand> = RefCell::default();
}

pub fn set(on: bool) {
    finish_typing();
    if ON.get().is_none() {
        let handlers: [(&str, Handler); 10] = [
            ("pointerdown", pointer_down),
            ("pointerup", pointer_up),
            ("click", key_click),
            ("dblclick", |_| tell_pressed(Action::DoubleClick, None)),
            ("drop", dropped),
            ("input", input),
            ("keydown", key_down),
            ("keyup", key_up),
            ("focusout", |_| finish_typing()),
            ("beforeunload", |_| finish_typing()),
        ];
        for (kind, handler) in handlers {
            listen(&window(), kind, move |event| {
                if ON.get() == Some(true) && event.is_trusted() {
                    handler(&event);
                }
            });
        }
    }
    ON.set(Some(on));
    // Only this extension sees it. It tells from outside that the frame is listening.
    window().put("outriggerRecording", on);
}

fn subject(element: Node) -> Subject {
    name::forget_labels();
    let label = Identity::of(&element).label().to_owned();
    Subject {
        target: durable(&element),
        label,
        url: window().prop("location").string("href"),
        element,
    }
}

fn tell(action: Action, subject: &Subject, value: Option<&str>) {
    let secret = secret::of(&subject.element).filter(|_| action == Action::Fill);
    let step = Step::new(action, Some(&subject.target), value.filter(|_| secret.is_none()));
    let gesture = Gesture { step, url: subject.url.clone(), label: subject.label.clone(), secret };
    window().prop("chrome").prop("runtime").invoke("sendMessage", &[&crate::json::text(&gesture)]);
}

fn finish_typing() {
    if let Some((field, text)) = HAND.with_borrow_mut(|hand| hand.typing.take()) {
        tell(Action::Fill, &field, Some(&text));
    }
}

fn point(event: &Event) -> protocol::page::Point {
    protocol::page::Point { x: event.float("clientX"), y: event.float("clientY") }
}

/// Whether a click on it is a step. What goes into a field or native toggle is told by `input`.
fn is_pressed(control: &Node) -> bool {
    let opens_a_list = control.matches(js!("input[readonly],input[role=combobox]"));
    let takes_input = role::entry(control) != Entry::None
        || control.matches(js!("option,input[type=checkbox],input[type=radio]"));
    (opens_a_list || !takes_input) && !state::is_disabled(control) && !overlay::is_ours(control)
}

fn pointer_down(event: &Event) {
    finish_typing();
    let at = point(event);
    let control = element_at(at)
        .and_then(|hit| role::operated_by(&hit).or_else(|| hit.nearest(js!("[draggable=true]"))));
    let control = control.filter(|control| event.float("button") == 0.0 && is_pressed(control));
    let pressed = control.map(|control| (subject(control), at.x, at.y));
    HAND.with_borrow_mut(|hand| hand.pressed = pressed);
}

/// Menus often vanish on the press, so no `click` follows it.
fn pointer_up(event: &Event) {
    let at = point(event);
    let stayed = |(_, x, y): &(Subject, f64, f64)| (at.x - x).abs().max((at.y - y).abs()) <= SLOP;
    if HAND.with_borrow(|hand| hand.pressed.as_ref().is_some_and(stayed)) {
        let held = modifiers(event).join("+");
        tell_pressed(Action::Click, Some(&*held).filter(|held| !held.is_empty()));
    }
}

fn tell_pressed(action: Action, value: Option<&str>) {
    if let Some((control, ..)) = HAND.with_borrow(|hand| hand.pressed.clone()) {
        tell(action, &control, value);
    }
}

fn dropped(event: &Event) {
    if let Some(place) =
        element_at(point(event)).filter(|_| event.prop("dataTransfer").nodes("files").is_empty())
    {
        tell_pressed(Action::Drag, Some(&durable(&place)));
    }
}

/// A click that came from the keyboard.
fn key_click(event: &Event) {
    if event.string("pointerType").is_empty()
        && !HAND.with_borrow(|hand| hand.entering)
        && event.float("detail") == 0.0
    {
        let control = role::operated_by(&focused()).filter(is_pressed);
        control.inspect(|control| tell(Action::Click, &subject(control.clone()), None));
    }
}

fn input(event: &Event) {
    use wasm_bindgen::JsCast;
    let origin: Node = event.path().get(0).unchecked_into();
    // An event from a closed shadow root names only its host.
    let field = if origin.matches(js!("input,select,textarea,[contenteditable]")) {
        origin
    } else {
        focused()
    };
    match (role::entry(&field), state::checked(&field)) {
        (_, Some(checked)) => {
            tell(if checked { Action::Check } else { Action::Uncheck }, &subject(field), None)
        }
        (Entry::Select, _) => {
            tell(Action::Select, &subject(field.clone()), Some(&state::value(&field)))
        }
        (Entry::File, _) => {
            let chosen = field.nodes("files").first().map(|file| file.string("name"));
            chosen.inspect(|name| tell(Action::Upload, &subject(field), Some(name)));
        }
        (Entry::None, _) => {}
        _ => {
            let text = state::value(&field);
            let same = HAND
                .with_borrow_mut(|hand| hand.typing.take_if(|(typed, _)| typed.element == field));
            finish_typing();
            let subject = same.map_or_else(|| subject(field), |(subject, _)| subject);
            HAND.with_borrow_mut(|hand| hand.typing = Some((subject, text)));
        }
    }
}

fn modifiers(event: &Event) -> Vec<&'static str> {
    let keys =
        [("ctrlKey", "Control"), ("metaKey", "Meta"), ("altKey", "Alt"), ("shiftKey", "Shift")];
    keys.into_iter().filter(|(flag, _)| event.flag(flag)).map(|(_, name)| name).collect()
}

fn key_down(event: &Event) {
    let (key, field, held) = (event.string("key"), focused(), modifiers(event));
    let entry = role::entry(&field);
    let is_shortcut = event.flag("ctrlKey") || event.flag("metaKey");
    let is_step = match key.as_str() {
        _ if event.flag("isComposing") => false,
        "Enter" if matches!(entry, Entry::Area | Entry::Rich) && !is_shortcut => {
            let composing = HAND.with_borrow(|hand| hand.typing.clone());
            return HAND.with_borrow_mut(|hand| hand.composing = composing);
        }
        "Enter" => {
            !matches!(entry, Entry::None | Entry::Select | Entry::File)
                || field.matches(js!("[role=combobox],[role=option]"))
        }
        "ArrowDown" | "ArrowUp" => field.matches(js!("[role=combobox],[aria-autocomplete]")),
        "Escape" => true,
        _ => false,
    };
    if is_step {
        finish_typing();
        HAND.with_borrow_mut(|hand| hand.entering = key == "Enter");
        let mut subject = subject(field);
        if role::operated_by(&subject.element).is_none() {
            subject.target = "css:body".into();
        }
        tell(Action::Press, &subject, Some(&[&held[..], &[&key]].concat().join("+")));
    }
}

fn key_up(_: &Event) {
    let composing = HAND.with_borrow_mut(|hand| {
        hand.entering = false;
        hand.composing.take()
    });
    if let Some((editor, text)) =
        composing.filter(|(editor, _)| state::value(&editor.element).trim().is_empty())
    {
        HAND.with_borrow_mut(|hand| hand.typing = None);
        tell(Action::Fill, &editor, Some(&text));
        tell(Action::Press, &editor, Some("Enter"));
    }
}
