//! Sends mouse and keyboard input: trusted through the debugger, or else by script.

use futures::future::join_all;
use protocol::page::{Button, Input, Key, Phase, Point, Request};
use serde_json::{Value, json};

use super::{keys, locate::Located};
use crate::{
    browser::{
        debugger::was_not_delivered,
        ignore,
        tab::{Debugger, State, Tab},
    },
    call::Call,
    failure::{Failure, Result},
};

/// The browser acknowledges input when the page has handled it.
const HANDLING_MS: u32 = 10_000;

/// What is pressed and not yet released.
#[derive(Clone, Default)]
pub struct Held {
    keys: Vec<Key>,
    pub button: Option<Button>,
    /// Where the pointer is, in the tab.
    pub pointer: Point,
}

impl Held {
    pub fn modifiers(&self) -> u8 {
        self.keys.iter().fold(0, |bits, key| bits | keys::bit(key))
    }

    /// Takes note of an input, and returns it as the keys and button now held make it.
    fn apply(&mut self, input: Input, offset: Point) -> Input {
        match input {
            Input::Mouse { phase, at, button, count, modifiers } => {
                self.pointer = Point { x: at.x + offset.x, y: at.y + offset.y };
                let button = match phase {
                    Phase::Move => self.button.unwrap_or(Button::None),
                    Phase::Down => *self.button.insert(button),
                    Phase::Up => self.button.take().map_or(button, |_| button),
                };
                Input::Mouse { phase, at, button, count, modifiers: modifiers | self.modifiers() }
            }
            Input::Key { down, key, .. } => {
                self.keys.retain(|held| held.key != key.key);
                self.keys.extend(down.then(|| key.clone()));
                Input::Key {
                    down,
                    key: keys::modified(&key, self.modifiers()),
                    modifiers: self.modifiers(),
                }
            }
            text @ Input::Text(_) => text,
        }
    }
}

pub fn mouse(phase: Phase, at: Point, button: Button, count: u8, modifiers: u8) -> Input {
    Input::Mouse { phase, at, button, count, modifiers }
}

pub fn move_to(at: Point) -> Input {
    mouse(Phase::Move, at, Button::None, 0, 0)
}

pub fn clicks(at: Point, button: Button, times: u8, modifiers: u8) -> Vec<Input> {
    let presses = (1..=times).flat_map(|count| {
        [Phase::Down, Phase::Up].map(|phase| mouse(phase, at, button, count, modifiers))
    });
    [move_to(at)].into_iter().chain(presses).collect()
}

fn command(input: &Input, offset: Point) -> (&'static str, Value) {
    match input {
        Input::Text(text) => ("Input.insertText", json!({ "text": text })),
        Input::Mouse { phase, at, button, count, modifiers } => {
            let (kind, buttons) = match phase {
                Phase::Move => ("mouseMoved", button.bit()),
                Phase::Down => ("mousePressed", button.bit()),
                Phase::Up => ("mouseReleased", 0),
            };
            let (x, y) = (at.x + offset.x, at.y + offset.y);
            let event = json!({
                "type": kind, "x": x, "y": y, "button": button, "buttons": buttons,
                "clickCount": count, "modifiers": modifiers,
            });
            ("Input.dispatchMouseEvent", event)
        }
        Input::Key { down, key, modifiers } => {
            let text = if *down { key.text.as_str() } else { "" };
            let kind = match (down, text) {
                (false, _) => "keyUp",
                (true, "") => "rawKeyDown",
                (true, _) => "keyDown",
            };
            let commands = Vec::from_iter(keys::command(key, *modifiers).filter(|_| *down));
            let event = json!({
                "type": kind, "key": key.key, "code": key.code,
                "windowsVirtualKeyCode": key.key_code, "text": text, "modifiers": modifiers,
                "commands": commands,
            });
            ("Input.dispatchKeyEvent", event)
        }
    }
}

impl Tab {
    /// Lets go of whatever is pressed, without completing a click or a drop.
    pub fn release_held(&self) {
        let held = self.update(|state| std::mem::take(&mut state.held));
        if !self.is_attached() {
            return;
        }
        let outside = Point { x: -1.0, y: -1.0 };
        if held.button.is_some() {
            ignore(self.send("Input.cancelDragging", json!({})));
            ignore(self.send("Input.setInterceptDrags", json!({ "enabled": false })));
        }
        let keys =
            held.keys.into_iter().rev().map(|key| Input::Key { down: false, key, modifiers: 0 });
        for input in held
            .button
            .map(|button| mouse(Phase::Up, outside, button, 0, 0))
            .into_iter()
            .chain(keys)
        {
            let (method, params) = command(&input, Point::default());
            ignore(self.send(method, params));
        }
    }
}

impl Call<'_> {
    /// Attaches the debugger if it can be, and otherwise says in the result why input is by script.
    pub async fn prefer_debugger(&self, tab: &std::rc::Rc<Tab>) -> Result<bool> {
        match tab.attach().await {
            Err(Failure::NoDebugger(why)) => {
                self.note(format!(
                    "Input was sent by script, which some pages ignore. \
                     The debugger cannot attach because {why}."
                ));
                Ok(false)
            }
            attached => attached.map(|()| true),
        }
    }

    /// Sends inputs, whose points are in the target's frame, all at once: that is ten times as
    /// fast as one by one, and a cancelled call cannot stop between a press and its release.
    pub async fn send(&self, target: &Located, inputs: Vec<Input>) -> Result<()> {
        let tab = &target.frame.tab;
        let inputs: Vec<Input> = tab.update(|state| {
            inputs.into_iter().map(|input| state.held.apply(input, target.offset)).collect()
        });
        for _ in 0..2 {
            if !self.prefer_debugger(tab).await? {
                break;
            }
            let sent = join_all(
                inputs
                    .iter()
                    .map(|input| command(input, target.offset))
                    .map(|(method, params)| tab.send(method, params)),
            );
            let generation = tab.state().generation(0);
            let answered = |state: &State| state.is_halted() || state.generation(0) != generation;
            match tab.unless(HANDLING_MS, answered, sent).await.as_deref() {
                Some([Err(error), ..]) if was_not_delivered(error) => {
                    tab.on_detached(Debugger::Detached)
                }
                None if !answered(&tab.state()) => {
                    return Err(Failure::Unknown(
                        "the page stopped responding after the input.".into(),
                    ));
                }
                // Other errors mean that the input closed or replaced the page. Settling sees that.
                _ => return Ok(()),
            }
        }
        match self.ask(&target.frame, Request::Simulate(inputs)).await {
            Err(Failure::Navigated | Failure::Closed) => Ok(()),
            Err(Failure::Unresponsive) => Err(Failure::Unknown(
                "the page stopped responding after the input. It may be showing a dialog, \
                 which only the user can answer here."
                    .into(),
            )),
            other => other,
        }
    }
}
