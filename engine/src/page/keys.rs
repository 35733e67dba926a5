//! Names of keys, as people write them, and the events that a US keyboard sends for them.

use protocol::page::{Input, Key, modifier};

use crate::failure::{Failure, Result};

/// Each key's name, code number and other spellings.
const NAMED: &[(&str, u8, &[&str])] = &[
    ("Enter", 13, &["return", "numpadenter", "\n", "\r"]),
    ("Tab", 9, &["\t"]),
    ("Escape", 27, &["esc"]),
    ("Backspace", 8, &[]),
    ("Delete", 46, &["del"]),
    ("Insert", 45, &[]),
    ("ArrowLeft", 37, &["left"]),
    ("ArrowUp", 38, &["up"]),
    ("ArrowRight", 39, &["right"]),
    ("ArrowDown", 40, &["down"]),
    ("Home", 36, &[]),
    ("End", 35, &[]),
    ("PageUp", 33, &["pgup"]),
    ("PageDown", 34, &["pgdn"]),
    ("ContextMenu", 93, &[]),
    ("Shift", 16, &[]),
    ("Control", 17, &["ctrl"]),
    ("Alt", 18, &["option"]),
    ("Meta", 91, &["cmd", "command", "win"]),
];

/// Each punctuation key's two characters, code and code number.
const PUNCTUATION: &[(&str, &str, u8)] = &[
    (";:", "Semicolon", 186),
    ("=+", "Equal", 187),
    (",<", "Comma", 188),
    ("-_", "Minus", 189),
    (".>", "Period", 190),
    ("/?", "Slash", 191),
    ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221),
    ("'\"", "Quote", 222),
    ("  ", "Space", 32),
];

pub fn of_character(c: char) -> Key {
    let digit =
        ")!@#$%^&*(".find(c).map(|at| at as u8 + b'0').or(c.is_ascii_digit().then_some(c as u8));
    let (code, key_code) =
        match (digit, PUNCTUATION.iter().find(|(characters, ..)| characters.contains(c))) {
            (Some(digit), _) => (format!("Digit{}", digit as char), digit),
            (_, Some((_, code, number))) => ((*code).into(), *number),
            _ if c.is_ascii_alphabetic() => {
                (format!("Key{}", c.to_ascii_uppercase()), c.to_ascii_uppercase() as u8)
            }
            _ => (String::new(), 0),
        };
    Key { key: c.into(), code, key_code, text: c.into() }
}

fn of_name(name: &str) -> Option<Key> {
    let lower = name.to_lowercase();
    if let Some((key, key_code, _)) = NAMED
        .iter()
        .find(|(key, _, others)| key.to_lowercase() == lower || others.contains(&lower.as_str()))
    {
        let key = Key {
            key: (*key).into(),
            code: (*key).into(),
            key_code: *key_code,
            text: if *key == "Enter" { "\r" } else { "" }.into(),
        };
        return Some(if bit(&key) == 0 { key } else { Key { code: key.code + "Left", ..key } });
    }
    if let Some(number @ 1..=12) =
        lower.strip_prefix('f').and_then(|number| number.parse::<u8>().ok())
    {
        return Some(Key {
            key: format!("F{number}"),
            code: format!("F{number}"),
            key_code: 111 + number,
            text: String::new(),
        });
    }
    let name = if lower == "space" { " " } else { name };
    name.parse::<char>().ok().filter(|c| !c.is_control()).map(of_character)
}

/// The key's bit among the modifiers, or zero.
pub fn bit(key: &Key) -> u8 {
    match key.key.as_str() {
        "Alt" => modifier::ALT,
        "Control" => modifier::CONTROL,
        "Meta" => modifier::META,
        "Shift" => modifier::SHIFT,
        _ => 0,
    }
}

/// Keys that are pressed together, modifiers first.
#[derive(Clone, Debug, PartialEq)]
pub struct Chord(pub Vec<Key>);

impl Chord {
    pub fn parse(text: &str) -> Result<Self> {
        let (modifiers, last) =
            match text.strip_suffix('+').filter(|rest| rest.is_empty() || rest.ends_with('+')) {
                Some(rest) => (rest, "+"),
                None => text.rsplit_once('+').unwrap_or(("", text)),
            };
        let trimmed = |name| Some(str::trim(name)).filter(|name| !name.is_empty()).unwrap_or(name);
        let leading = modifiers
            .split('+')
            .filter(|name| !name.is_empty())
            .map(|name| of_name(name.trim()).filter(|key| bit(key) != 0));
        let keys: Option<Vec<Key>> = leading.chain([of_name(trimmed(last))]).collect();
        keys.map(Chord).ok_or_else(|| {
            Failure::invalid(format!(
                "{text:?} is not a key. Give one such as Enter, ArrowDown or Control+A, \
                 or use type for text."
            ))
        })
    }

    pub fn modifiers(&self) -> u8 {
        self.0.iter().fold(0, |bits, key| bits | bit(key))
    }

    /// Its one spelling, which is what the gate judges.
    pub fn name(&self) -> String {
        self.0
            .iter()
            .map(|key| if key.key == " " { "Space" } else { &key.key })
            .collect::<Vec<_>>()
            .join("+")
    }

    pub fn down(&self) -> Vec<Input> {
        self.0.iter().map(|key| Input::Key { down: true, key: key.clone(), modifiers: 0 }).collect()
    }

    pub fn up(&self) -> Vec<Input> {
        self.0
            .iter()
            .rev()
            .map(|key| Input::Key { down: false, key: key.clone(), modifiers: 0 })
            .collect()
    }

    pub fn press(&self) -> Vec<Input> {
        [self.down(), self.up()].concat()
    }
}

/// The key as it is reported while `modifiers` are held.
pub fn modified(key: &Key, modifiers: u8) -> Key {
    let mut key = key.clone();
    let is_shortcut = modifiers & !modifier::SHIFT != 0;
    if key.code.starts_with("Key") && modifiers != 0 {
        key.key = if modifiers & modifier::SHIFT == 0 {
            key.key.to_lowercase()
        } else {
            key.key.to_uppercase()
        };
        key.text = key.key.clone();
    }
    if is_shortcut {
        key.text.clear();
    }
    key
}

/// The editing command of a shortcut. On macOS the menu runs these, so a bare key event does not.
pub fn command(key: &Key, modifiers: u8) -> Option<&'static str> {
    let primary = modifiers & (modifier::CONTROL | modifier::META) != 0;
    let shifted = modifiers & modifier::SHIFT != 0;
    Some(match key.code.as_str() {
        "KeyA" if primary && !shifted => "selectAll",
        "KeyC" if primary && !shifted => "copy",
        "KeyX" if primary && !shifted => "cut",
        "KeyV" if primary => "paste",
        "Insert" if shifted => "paste",
        "Insert" if primary => "copy",
        "Delete" if shifted && !primary => "cut",
        "KeyZ" if primary && shifted => "redo",
        "KeyZ" if primary => "undo",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_chord_has_one_name() {
        for (text, name) in [
            ("return", "Enter"),
            ("\n", "Enter"),
            (" ", "Space"),
            ("ctrl + enter", "Control+Enter"),
            ("Control++", "Control++"),
            ("+", "+"),
            ("cmd+shift+f5", "Meta+Shift+F5"),
        ] {
            assert_eq!(Chord::parse(text).unwrap().name(), name);
        }
    }

    #[test]
    fn words_and_sequences_are_not_chords() {
        for text in ["", "hello", "a+b", "Enter+Tab", "Control+"] {
            assert!(Chord::parse(text).is_err(), "{text}");
        }
    }
}
