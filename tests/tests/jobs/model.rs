//! A scripted model that is written as a program: it calls tools, and reads what they return.

use std::{
    sync::mpsc::{Receiver, Sender, channel},
    thread,
};

use outrigger_tests::{ModelRequest, Reply, ScriptedModel};
use protocol::text::clip;
use serde_json::{Value, json};

pub struct Model {
    replies: Sender<Reply>,
    requests: Receiver<ModelRequest>,
    /// The latest request.
    pub request: ModelRequest,
}

/// Runs `work` from the first request on. What it returns is the model's last reply.
pub fn scripted(work: impl FnOnce(&mut Model) -> Reply + Send + 'static) -> ScriptedModel {
    let ((ask, requests), (replies, answer)) = (channel(), channel());
    thread::spawn(move || {
        let Ok(request) = requests.recv() else { return };
        let mut model = Model { replies, requests, request };
        let last = work(&mut model);
        model.replies.send(last).ok();
    });
    ScriptedModel::start(move |request| {
        ask.send(request.clone()).expect("the script has a turn left");
        answer.recv().expect("the script replies")
    })
}

impl Model {
    /// The newest message: a tool's result, or the user's words with the page.
    pub fn seen(&self) -> String {
        self.request.last()
    }

    pub fn reply(&mut self, reply: Reply) -> String {
        self.replies.send(reply).unwrap();
        self.request = self.requests.recv().expect("the run goes on");
        // The harness shows this only if the test fails.
        println!("{}\n", clip(&self.seen(), 400));
        self.seen()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        self.reply(Reply::call(tool, arguments))
    }

    /// Makes several calls in one turn, and returns the result of each.
    pub fn call_each(&mut self, tool: &str, all: impl IntoIterator<Item = Value>) -> Vec<String> {
        let before = self.request.tool_results().len();
        let add = |reply: Reply, arguments| reply.and_call(tool, arguments);
        self.reply(all.into_iter().fold(Reply::default(), add));
        self.request.tool_results().split_off(before)
    }

    /// Runs steps that must all succeed.
    #[track_caller]
    pub fn act(&mut self, steps: impl IntoIterator<Item = Value>) -> String {
        let result = self.reply(act(steps));
        assert!(!result.starts_with("Error"), "{result}");
        result
    }
}

pub fn act(steps: impl IntoIterator<Item = Value>) -> Reply {
    Reply::call("act", json!({ "steps": Vec::from_iter(steps) }))
}

pub fn done(summary: &str) -> Reply {
    Reply::call("done", json!({ "summary": summary }))
}

pub fn step(action: &str, target: &str, value: &str) -> Value {
    json!({ "action": action, "target": target, "value": value })
}

pub fn click(target: &str) -> Value {
    json!({ "action": "click", "target": target })
}

pub fn check(target: &str) -> Value {
    json!({ "action": "check", "target": target })
}

/// What stands between two marks in a result.
#[track_caller]
pub fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let found = text.split_once(start).and_then(|(_, rest)| rest.split_once(end));
    found.unwrap_or_else(|| panic!("nothing is between {start:?} and {end:?} in:\n{text}")).0
}

/// The ref on the first line that has all of `words`.
#[track_caller]
pub fn reference(text: &str, words: &[&str]) -> String {
    let fits = |line: &&str| line.contains(" @e") && words.iter().all(|word| line.contains(word));
    let line = text.lines().find(fits).unwrap_or_else(|| panic!("no {words:?} in:\n{text}"));
    format!("@e{}", between(&format!("{line} "), " @e", " "))
}

/// The cells of the rows that `extract` showed, without its header.
pub fn rows(result: &str) -> Vec<Vec<String>> {
    let lines = result.lines().filter(|line| line.contains(" | ")).skip(1);
    lines.map(|line| line.split(" | ").map(String::from).collect()).collect()
}
