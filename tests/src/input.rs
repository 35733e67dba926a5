//! Trusted mouse and keyboard input to a page.

use std::{path::Path, pin::pin};

use futures::{FutureExt, future};
use serde_json::{Value, json};

use crate::{
    eventually,
    page::{Page, locate},
};

const END_WATCH: &str = "window.outriggerClick?.end()";

/// Modifiers in the order of their bits in CDP.
const MODIFIERS: [&str; 4] = ["Alt", "Control", "Meta", "Shift"];

const NAMED_KEYS: [(&str, u32); 13] = [
    ("Backspace", 8),
    ("Tab", 9),
    ("Enter", 13),
    ("Escape", 27),
    ("PageUp", 33),
    ("PageDown", 34),
    ("End", 35),
    ("Home", 36),
    ("ArrowLeft", 37),
    ("ArrowUp", 38),
    ("ArrowRight", 39),
    ("ArrowDown", 40),
    ("Delete", 46),
];

impl Page {
    pub async fn hover(&self, target: &str) {
        self.mouse("mouseMoved", &self.aim(target).await).await;
        self.run(END_WATCH).await;
    }

    /// Clicks a target, once it is enabled and nothing covers it. If it moves away from under the
    /// pointer, the page sees no click, and it is aimed at again.
    pub async fn click(&self, target: &str) {
        let what = format!("a click to land on {target}");
        eventually(&what, async || self.try_click(target).await.then_some(())).await;
    }

    async fn try_click(&self, target: &str) -> bool {
        let point = self.aim(target).await;
        // It is asked before the click, after which the page may be gone or busy loading another.
        let landed = self.session().evaluate("outriggerClick.landed");
        let landed = landed.map(|landed| !matches!(landed, Ok(Value::Bool(false)))).shared();
        let click = async {
            for kind in ["mouseMoved", "mousePressed", "mouseReleased"] {
                self.mouse(kind, &point).await;
            }
            future::select(landed.clone(), pin!(self.session().evaluate(END_WATCH))).await;
        };
        future::join(landed.clone(), click).await.0
    }

    /// Clicks a field and replaces its text.
    pub async fn fill(&self, target: &str, text: &str) {
        self.click(target).await;
        self.run("document.execCommand('selectAll')").await;
        match text {
            "" => self.press("Delete").await,
            _ => drop(self.call("Input.insertText", json!({"text": text})).await),
        }
    }

    /// Types key by key into whatever has the focus.
    pub async fn type_text(&self, text: &str) {
        for character in text.chars() {
            match character {
                '\n' => self.key("Enter", 0).await,
                _ => self.key(&character.to_string(), 0).await,
            }
        }
    }

    /// Presses a key such as `Enter`, `a` or `Shift+Tab`.
    pub async fn press(&self, chord: &str) {
        let (mut key, mut modifiers) = (chord, 0);
        while let Some((name, rest)) = key.split_once('+').filter(|(name, _)| !name.is_empty()) {
            let bit = MODIFIERS.iter().position(|modifier| *modifier == name);
            modifiers |= 1 << bit.unwrap_or_else(|| panic!("{name} is not one of {MODIFIERS:?}"));
            key = rest;
        }
        self.key(if key == "Space" { " " } else { key }, modifiers).await;
    }

    /// Picks an option of a native `select` by its label or value. The list is drawn outside the
    /// page, so this is the one input whose events are not trusted.
    pub async fn select(&self, target: &str, option: &str) {
        let choose = "(select, wanted) => {
            const option = [...select.options].find(o => o.label == wanted || o.value == wanted);
            if (!option) return null;
            option.selected = true;
            for (const type of ['input', 'change'])
                select.dispatchEvent(new Event(type, {bubbles: true}));
            return true;
        }";
        let script = format!("({choose})({}, {})", locate(target), json!(option));
        self.poll(&format!("{option} in {target}"), &script).await;
    }

    /// Gives a file to the page's file input, which may be hidden.
    pub async fn choose_file(&self, file: &Path) {
        let find = "document.querySelector('[type=file]')";
        self.wait_for(find).await;
        let input = self.call("Runtime.evaluate", json!({"expression": find})).await;
        let choice = json!({"objectId": input["result"]["objectId"], "files": [file]});
        self.call("DOM.setFileInputFiles", choice).await;
    }

    async fn aim(&self, target: &str) -> Value {
        self.poll(target, &format!("({})({})", include_str!("aim.js"), locate(target))).await
    }

    async fn mouse(&self, kind: &str, point: &Value) {
        let mut event = json!({"type": kind, "x": point["x"], "y": point["y"]});
        if kind != "mouseMoved" {
            event["button"] = "left".into();
            event["clickCount"] = 1.into();
        }
        self.call("Input.dispatchMouseEvent", event).await;
    }

    async fn key(&self, key: &str, modifiers: u8) {
        let (code, text) = match NAMED_KEYS.iter().find(|(name, _)| *name == key) {
            Some((_, code)) => (*code, if key == "Enter" { "\r" } else { "" }),
            None => {
                let character: char = key.parse().unwrap_or_else(|_| panic!("no key is {key}"));
                let has_code = character.is_ascii_alphanumeric() || character == ' ';
                (if has_code { character.to_ascii_uppercase().into() } else { 0 }, key)
            }
        };
        // With any modifier but Shift, a key is a shortcut and types nothing.
        let text = if modifiers & 0b111 == 0 { text } else { "" };
        for (kind, text) in [("keyDown", text), ("keyUp", "")] {
            let event = json!({
                "type": kind,
                "key": key,
                "text": text,
                "windowsVirtualKeyCode": code,
                "modifiers": modifiers,
            });
            self.call("Input.dispatchKeyEvent", event).await;
        }
    }
}
