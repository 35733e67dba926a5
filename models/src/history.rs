//! Reshapes any conversation into one that every provider accepts.
//!
//! The result starts and ends on the user's side and alternates. Each call has an object for
//! arguments and exactly one result, straight after it. Earlier messages never depend on later
//! turns, so a conversation that only grows keeps its prefix.

use std::{borrow::Cow, collections::HashSet};

use protocol::{
    file::Image,
    model::{Call, CallResult, Message, Original, Prompt, Turn},
    provider::ModelName,
};
use serde_json::{Value, json};

use crate::settings::{Setting, Settings};

/// OpenAI's limits, which are the tightest.
const LONGEST_ID: usize = 40;
const LONGEST_NAME: usize = 64;

/// Wraps a reply as received with the ids of its calls, so that a later change to them shows.
pub(crate) fn seal(model: &ModelName, calls: &[Call], reply: Value) -> Original {
    Original { model: model.clone(), content: json!({ "calls": ids(calls), "reply": reply }) }
}

/// What the adapter kept of a turn in a well-formed conversation, if it may be sent back.
pub(crate) fn echo(turn: &Turn) -> Option<&Value> {
    turn.original.as_ref().map(|original| &original.content["reply"])
}

pub(crate) fn has_images(messages: &[Message]) -> bool {
    messages.iter().any(|message| match message {
        Message::User { images, .. } => !images.is_empty(),
        Message::Assistant(_) => false,
        Message::Results { results } => results.iter().any(|result| !result.images.is_empty()),
    })
}

/// The conversation for a model that cannot see, with a note wherever an image was.
pub fn without_images(messages: &[Message]) -> Cow<'_, [Message]> {
    let blind = |text: &mut String, images: &mut Vec<Image>| {
        if !std::mem::take(images).is_empty() {
            text.push_str("\n[An image was left out, because you cannot see images.]");
        }
    };
    let mut messages = Cow::Borrowed(messages);
    if has_images(&messages) {
        for message in messages.to_mut() {
            match message {
                Message::User { text, images } => blind(text, images),
                Message::Results { results } => {
                    results
                        .iter_mut()
                        .for_each(|result| blind(&mut result.text, &mut result.images));
                }
                Message::Assistant(_) => {}
            }
        }
    }
    messages
}

fn ids(calls: &[Call]) -> Value {
    calls.iter().map(|call| call.id.as_str()).collect()
}

pub(crate) fn well_formed(prompt: Prompt, model: &ModelName, settings: &Settings) -> Vec<Message> {
    let mut history = History {
        model,
        settings,
        has_tools: !prompt.tools.is_empty(),
        messages: Vec::new(),
        ids: HashSet::new(),
    };
    for exchange in prompt.messages.chunk_by(|_, next| !matches!(next, Message::Assistant(_))) {
        history.add_exchange(exchange);
    }
    history.give_the_floor();
    history.messages
}

struct History<'a> {
    model: &'a ModelName,
    settings: &'a Settings,
    /// Some servers refuse calls in a request that declares no tools, and others drop them.
    has_tools: bool,
    messages: Vec<Message>,
    ids: HashSet<String>,
}

impl History<'_> {
    /// Adds a turn of the model's and all that follows until its next.
    fn add_exchange(&mut self, exchange: &[Message]) {
        let mut results = Vec::new();
        for message in exchange {
            if let Message::Results { results: more } = message {
                results.extend(more);
            }
        }
        match exchange.first() {
            Some(Message::Assistant(turn)) if !self.can_send_calls(turn) => {
                self.add_turn(&as_text(turn), &mut results);
            }
            Some(Message::Assistant(turn)) => self.add_turn(turn, &mut results),
            _ => {}
        }
        for result in results {
            self.say(&format!("Result of {}:\n{}", result.name, result.text), &result.images);
        }
        for message in exchange {
            if let Message::User { text, images } = message {
                self.say(text, images);
            }
        }
    }

    fn can_send_calls(&self, turn: &Turn) -> bool {
        let welcome = || self.own(turn).is_some() || self.settings.send(Setting::ForeignCalls);
        turn.calls.is_empty() || (self.has_tools && welcome())
    }

    fn own<'t>(&self, turn: &'t Turn) -> Option<&'t Original> {
        turn.original.as_ref().filter(|original| original.model == *self.model)
    }

    /// Takes from `results` those that answer the turn's calls.
    fn add_turn(&mut self, turn: &Turn, results: &mut Vec<&CallResult>) {
        if turn.text.trim().is_empty() && turn.calls.is_empty() {
            return;
        }
        self.give_the_floor();
        let own = self.own(turn);
        let calls: Vec<Call> = turn.calls.iter().map(|c| self.valid(c, own.is_some())).collect();
        let mut answers = Vec::new();
        for (given, sent) in turn.calls.iter().zip(&calls) {
            let found = results.iter().position(|result| result.call_id == given.id);
            answers.push(answer(sent, found.map(|at| results.remove(at))));
        }
        let original = own
            .filter(|original| original.content["calls"] == ids(&calls))
            .filter(|_| self.settings.send(Setting::Echo))
            .cloned();
        self.messages.push(Message::Assistant(Turn { text: turn.text.clone(), calls, original }));
        if !answers.is_empty() {
            self.messages.push(Message::Results { results: answers });
        }
    }

    /// A model gets its own ids back whatever their form, since some read meaning into them.
    fn valid(&mut self, call: &Call, own: bool) -> Call {
        let plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let portable = (1..=LONGEST_ID).contains(&call.id.len()) && call.id.chars().all(plain);
        let id = unique_id(if own || portable { &call.id } else { "" }, "past", &mut self.ids);
        let name: String =
            call.name.chars().map(|c| if plain(c) { c } else { '_' }).take(LONGEST_NAME).collect();
        Call {
            id,
            name: if name.is_empty() { "unnamed".into() } else { name },
            arguments: if call.arguments.is_object() { call.arguments.clone() } else { json!({}) },
        }
    }

    fn say(&mut self, more: &str, more_images: &[Image]) {
        if more.trim().is_empty() && more_images.is_empty() {
            return;
        }
        if let Some(Message::User { text, images }) = self.messages.last_mut() {
            text.push_str("\n\n");
            text.push_str(more);
            images.extend_from_slice(more_images);
        } else {
            self.messages.push(Message::User { text: more.into(), images: more_images.into() });
        }
    }

    /// Makes it the model's turn to speak.
    fn give_the_floor(&mut self) {
        if matches!(self.messages.last(), None | Some(Message::Assistant(_))) {
            self.say("Continue.", &[]);
        }
    }
}

/// Keeps `wanted` if it is new. A made-up id is nine letters and digits, as Mistral requires.
/// Its number is the highest yet, so it stays unique after old turns have been dropped.
pub(crate) fn unique_id(wanted: &str, prefix: &str, taken: &mut HashSet<String>) -> String {
    let mut id = wanted.to_owned();
    if id.is_empty() || taken.contains(&id) {
        let numbers = taken.iter().filter_map(|id| id.strip_prefix(prefix)?.parse::<u32>().ok());
        id = format!("{prefix}{:05}", u64::from(numbers.max().unwrap_or_default()) + 1);
    }
    taken.insert(id.clone());
    id
}

fn answer(call: &Call, result: Option<&CallResult>) -> CallResult {
    let text = match result {
        Some(result) if result.text.trim().is_empty() => "(no output)",
        Some(result) => &result.text,
        None => "No result was recorded for this call.",
    };
    CallResult {
        call_id: call.id.clone(),
        name: call.name.clone(),
        text: text.into(),
        images: result.map(|result| result.images.clone()).unwrap_or_default(),
        is_error: result.is_none_or(|result| result.is_error),
    }
}

fn as_text(turn: &Turn) -> Turn {
    let mut text = turn.text.clone();
    for call in &turn.calls {
        text.push_str(&format!("\nCalled {} with {}", call.name, call.arguments));
    }
    Turn { text: text.trim_start().into(), ..Turn::default() }
}
