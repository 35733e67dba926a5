//! Pages, steps and options that several topics use.

use std::sync::LazyLock;

use outrigger_tests::{Site, paths};
use serde_json::{Value, json};

pub const PNG: &[u8] = b"\x89PNG";

/// The options that describe a private browser fit for a test.
pub fn private() -> [&'static str; 5] {
    static EXTENSION: LazyLock<String> = LazyLock::new(|| paths::extension().display().to_string());
    ["--headless", "--loopback-only", "--browser-arg=--disable-gpu", "--extension", &EXTENSION]
}

/// `command` with a private browser of its own.
pub fn launching<'a>(command: &[&'a str]) -> Vec<&'a str> {
    [command, &["--launch"], &private()].concat()
}

/// Posts `name` to `/save`.
pub fn form(site: &Site) -> String {
    site.page(
        "/form",
        "<title>Contact</title><form method=post action=/save>
         <label>Name <input name=name></label><button>Save</button></form>",
    )
}

/// Posts to `/send`, which cannot be undone and so needs an approval.
pub fn message(site: &Site) -> String {
    site.page(
        "/message",
        "<title>Message</title><form method=post action=/send>
         <label>Text <input name=text value=Hello></label><button>Send</button></form>",
    )
}

pub fn click(target: &str) -> Value {
    json!({"steps": [{"action": "click", "target": target}]})
}

pub fn save(name: &str) -> Value {
    let fill = json!({"action": "fill", "target": "Name", "value": name});
    json!({"steps": [fill, {"action": "click", "target": "Save"}]})
}

/// Saves the form, then waits for longer than any test does.
pub fn save_and_hang() -> Value {
    let wait = json!({"action": "wait", "target": "Never shown", "timeout": "60s"});
    json!({"steps": [{"action": "click", "target": "Save"}, wait]})
}

/// The first ref on the line of a snapshot that has `name` in quotes.
pub fn reference(snapshot: &str, name: &str) -> String {
    let line = snapshot.lines().find(|line| line.contains(name) && line.contains("@e"));
    let (_, rest) =
        line.unwrap_or_else(|| panic!("no {name} in {snapshot}")).split_once("@e").unwrap();
    format!("@e{}", rest.chars().take_while(char::is_ascii_digit).collect::<String>())
}
