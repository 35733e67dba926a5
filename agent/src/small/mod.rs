//! The small tier. Its model gets a short prompt with worked examples, and can reply only with
//! one step on the page's real controls.

mod asked;
mod board;
mod evidence;
mod position;
mod prompt;
mod purpose;
mod request;
mod schema;
mod shortlist;
#[cfg(test)]
mod tests;
mod values;

use std::collections::BTreeSet;

use protocol::{
    chat::{Body, Entry, Outcome},
    intent::Candidate,
    mode::Mode,
    model::{Call, Message, Turn},
    output::Output,
    text::{clip, estimate_tokens},
};
use serde_json::{Value, json};

use self::{board::Board, request::Request};
use crate::{Browser, prompt::as_data, toolset::SINGLE_STEPS};

/// When the run's own messages grow past this, they start afresh from the current page.
const MAX_RUN_TOKENS: usize = 2500;

pub(crate) fn words(text: &str) -> BTreeSet<String> {
    request::words(text).into_iter().map(|word| word.text).collect()
}

pub(crate) struct Question {
    pub system: &'static str,
    pub messages: Vec<Message>,
    pub schema: Value,
}

/// The run so far. Its messages only grow, so a local server reads each of them once.
pub(crate) struct Script {
    request: Request,
    board: Board,
    mode: Mode,
    /// Text read from the page that the model has not been shown, marked as data.
    page: String,
    /// Memory of the site, and failures, that the model has not been told of.
    news: String,
    /// The user's and the model's messages in turn.
    messages: Vec<String>,
    /// The refs of the controls that the messages list.
    listed: BTreeSet<String>,
    /// The tool of the latest step.
    latest: String,
    /// It has read more of this page than it was first shown.
    has_looked: bool,
    /// How many steps in a row have failed.
    failures: usize,
    /// What was done to the page, in words.
    deeds: Vec<String>,
}

impl Script {
    pub fn new(entries: &[Entry]) -> Self {
        // An answer or a correction means nothing without the unfinished request before it.
        let unfinished = entries.iter().rev().take_while(|entry| {
            !matches!(entry.body, Body::Ending { outcome: Outcome::Done | Outcome::Failed, .. })
                || entry.index as usize + 1 == entries.len()
        });
        let mut said: Vec<&str> = unfinished
            .filter_map(|entry| match &entry.body {
                Body::User { text, .. } => Some(text.as_str()),
                _ => None,
            })
            .take(3)
            .collect();
        said.reverse();
        Self::of(said.join("\n"))
    }

    fn of(request: String) -> Self {
        Self {
            request: Request::new(request),
            board: Board::default(),
            mode: Mode::Plan,
            page: String::new(),
            news: String::new(),
            messages: Vec::new(),
            listed: BTreeSet::new(),
            latest: String::new(),
            has_looked: false,
            failures: 0,
            deeds: Vec::new(),
        }
    }

    pub fn request(&self) -> &str {
        &self.request.text
    }

    pub fn first_mode(&self, blank: bool) -> Mode {
        match blank || purpose::names_address(&self.request) {
            true => Mode::Navigate,
            false => purpose::mode(&self.request),
        }
    }

    pub fn show(&mut self, page: &str) {
        self.page = format!("{page}\n");
    }

    pub fn remind(&mut self, memory: &str) {
        self.news += &format!("{memory}\n");
    }

    pub async fn question(
        &mut self,
        mode: Mode,
        tools: &[&str],
        browser: &dyn Browser,
    ) -> Question {
        let page = if mode == Mode::Interact { browser.candidates().await } else { Vec::new() };
        self.ask(mode, tools, page)
    }

    fn ask(&mut self, mode: Mode, tools: &[&str], page: Vec<Candidate>) -> Question {
        self.mode = mode;
        // A turn that is tried again gets the same message.
        if self.messages.len().is_multiple_of(2) {
            if self.messages.iter().map(|text| estimate_tokens(text)).sum::<usize>()
                > MAX_RUN_TOKENS
            {
                self.messages.clear();
                self.listed.clear();
            }
            let message = self.next_message(page);
            self.messages.push(message);
        }
        let texts =
            prompt::EXAMPLES.iter().copied().chain(self.messages.iter().map(String::as_str));
        let messages = texts.enumerate().map(|(n, text)| match n % 2 {
            0 => Message::User { text: text.into(), images: Vec::new() },
            _ => Message::Assistant(Turn { text: text.into(), ..Turn::default() }),
        });
        Question {
            system: prompt::SYSTEM,
            messages: messages.collect(),
            schema: schema::reply(self, mode, tools),
        }
    }

    fn next_message(&mut self, page: Vec<Candidate>) -> String {
        let mut message = std::mem::take(&mut self.news);
        let request = format!("Request: {}", self.request.text);
        if self.mode != Mode::Interact {
            let page = std::mem::take(&mut self.page);
            return message + if self.mode == Mode::Navigate { "" } else { &page } + &request;
        }
        self.board.update(&self.request, page);
        let is_first = self.listed.is_empty();
        let new =
            self.board.controls.iter().filter(|it| self.listed.insert(it.facts.target.clone()));
        let lines: Vec<String> =
            new.map(|control| prompt::describe(control, &self.request)).collect();
        if !lines.is_empty() {
            message += &(as_data(&lines.join("\n")) + "\n");
        }
        if is_first {
            message += &(request + "\n");
        }
        // A request that names no control is still all to do.
        if !self.board.left.is_empty() || !self.deeds.is_empty() {
            message += &format!("Left: {}", prompt::left(&self.board));
        }
        message.trim_end().into()
    }

    fn has_just(&self, tool: &str) -> bool {
        self.latest == tool
    }

    /// Notes a step and its result. Returns the mode to go on in, if that changes.
    pub fn record(&mut self, call: &Call, output: &Output, result: &str) -> Option<Mode> {
        let tool = call.name.as_str();
        if !self.messages.len().is_multiple_of(2) {
            self.messages.push(as_reply(call));
        }
        self.latest = tool.into();
        self.failures = if output.is_error() { self.failures + 1 } else { 0 };
        if output.is_error() {
            self.news += &format!("That failed:\n{}\n", as_data(&clip(&output.text, 200)));
            return None;
        }
        let is_step = SINGLE_STEPS.contains(&tool);
        let arrived = matches!(tool, "navigate" | "open_tab" | "switch_tab");
        self.has_looked = self.mode == Mode::Inspect && tool != "request_mode";
        if !is_step && tool != "request_mode" {
            self.show(result);
        }
        if arrived && purpose::names_address(&self.request) {
            self.board.note_arrival(&self.request);
        }
        if is_step || arrived {
            let [target, value] = ["target", "value"].map(|key| call.arguments[key].as_str());
            self.board.note(&self.request, target, value.filter(|_| tool == "fill"));
            self.deeds.push(deed(tool, target.unwrap_or_default(), value.unwrap_or_default()));
        }
        let asks = purpose::ends_in_question(&self.request) && self.request.clauses.len() <= 2;
        arrived.then(|| if asks { Mode::Inspect } else { purpose::mode(&self.request) })
    }

    /// Why a claim of success cannot be believed.
    pub fn doubt(&self) -> Option<String> {
        if purpose::mode(&self.request) != Mode::Interact {
            None
        } else if self.deeds.is_empty() {
            Some("nothing was done on the page".into())
        } else if self.mode == Mode::Interact && !self.board.left.is_empty() {
            Some(format!("this was not done: {}", prompt::left(&self.board)))
        } else {
            self.board.doubt(&self.request)
        }
    }

    /// What was done, from our own record, since a small model's account may be invented.
    fn account(&self) -> String {
        match self.deeds.is_empty() {
            true => "I did nothing on this page.".into(),
            false => crate::run::literal(&format!("I {}.", self.deeds.join(", then "))),
        }
    }
}

/// Typed text is left out, since it may be a password and the account may be remembered.
fn deed(tool: &str, target: &str, value: &str) -> String {
    match tool {
        "click" => format!("clicked “{target}”"),
        "fill" => format!("filled in “{target}”"),
        "select" => format!("chose “{value}” in “{target}”"),
        "press" => format!("pressed {value}"),
        "scroll" => format!("scrolled {value}"),
        _ => "opened the page".into(),
    }
}

/// The tool and arguments that a call stands for: a single-step tool is an `act` of one step.
/// It refuses a value that the user did not write, since not every server enforces the schema.
pub(crate) fn expand<'a>(
    call: &'a Call,
    script: Option<&Script>,
) -> Result<(&'a str, Value), String> {
    let tool = call.name.as_str();
    if let Some(script) = script.filter(|it| tool == "done" && it.mode == Mode::Interact) {
        if purpose::ends_in_question(&script.request) {
            return Ok(("read_page", json!({ "query": script.request(), "max_tokens": 700 })));
        }
        if call.arguments.get("summary").is_none() {
            return Ok((tool, json!({ "summary": script.account() })));
        }
    }
    let (true, Value::Object(arguments)) = (SINGLE_STEPS.contains(&tool), &call.arguments) else {
        return Ok((tool, call.arguments.clone()));
    };
    let mut step = arguments.clone();
    step.insert("action".into(), tool.into());
    if let Some(script) = script {
        let [target, value] =
            ["target", "value"].map(|key| call.arguments[key].as_str().unwrap_or_default());
        if tool == "fill" && !script.request().contains(value) {
            return Err("That value is not in the request. Copy it exactly.".into());
        }
        if let Some(control) = script.board.control(target) {
            step.insert("target".into(), control.facts.target.as_str().into());
        }
    }
    Ok(("act", json!({ "steps": [step] })))
}

fn as_reply(call: &Call) -> String {
    let arguments = call.arguments.as_object().into_iter().flatten();
    let arguments = arguments.map(|(key, value)| (key.as_str(), value.clone()));
    let tool = ("tool", Value::from(call.name.as_str()));
    std::iter::once(tool).chain(arguments).collect::<Value>().to_string()
}
