//! Works out what a key would do, from the chord and the control that has the focus.

use protocol::intent::{Control, ControlKind};

use super::classify::{Class, DESTROYS, SENDS, enter, is_search, is_text, press, submit};

const CLIPBOARD: Class = Class::Irreversible("This hands your clipboard to the page.");
const SHORTCUT: Class =
    Class::Irreversible("The site decides what this shortcut does. It may send or delete.");

const COMMAND: [&str; 7] = ["control", "ctrl", "meta", "cmd", "command", "controlormeta", "mod"];
const ALT: [&str; 2] = ["alt", "option"];
const SHIFT: [&str; 1] = ["shift"];

/// Whether `key`, in lower case, is one of `names`, on either side of the keyboard.
fn is_among(key: &str, names: &[&str]) -> bool {
    names.contains(&key.trim().trim_end_matches("left").trim_end_matches("right"))
}

pub(super) fn is_modifier(key: &str) -> bool {
    [&COMMAND[..], &ALT, &SHIFT].into_iter().any(|names| is_among(key, names))
}

/// The modifiers and the key of a chord.
fn parts(chord: &str) -> (&str, &str) {
    chord.rsplit_once('+').filter(|(_, key)| !key.is_empty()).unwrap_or(("", chord))
}

pub(super) fn is_enter(chord: &str) -> bool {
    let key = parts(chord).1.trim_matches(' ').to_lowercase();
    matches!(key.as_str(), "enter" | "return" | "numpadenter" | "\n" | "\r")
}

/// Whether the chord's key stands for a character.
pub(super) fn is_character(chord: &str) -> bool {
    let key = parts(chord).1.to_lowercase();
    key.chars().count() <= 1
        || ["key", "digit", "numpad"].iter().any(|code| key.starts_with(code)) && !is_enter(chord)
}

pub(super) fn key(chord: &str, control: &Control) -> Class {
    let chord = chord.to_lowercase();
    let (modifiers, key) = parts(&chord);
    let held = |names: &[&str]| modifiers.split('+').any(|modifier| is_among(modifier, names));
    let (shift, alt, command) = (held(&SHIFT), held(&ALT), held(&COMMAND));
    match key.trim_matches(' ').trim_start_matches("key") {
        _ if is_enter(&chord) => match control.kind {
            ControlKind::Link => press(control),
            // The shortcut that sends in most mail and chat programs.
            _ if command || alt => enter(control).max(submit(control)).max(SENDS),
            ControlKind::Editor if shift => Class::Change,
            _ => enter(control),
        },
        "s" if alt => SENDS,
        "s" if command => Class::Submit,
        "v" if command => CLIPBOARD,
        "insert" if shift => CLIPBOARD,
        "a" | "c" | "f" if command && !alt && !shift => Class::Browse,
        "b" | "i" | "u" | "k" | "x" | "y" | "z" if command && !alt => Class::Change,
        _ if (command || alt) && is_character(&chord) => SHORTCUT,
        "tab" | "escape" | "esc" | "pageup" | "pagedown" => Class::Browse,
        key if is_modifier(key) => Class::Browse,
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
