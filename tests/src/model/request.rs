//! A Chat Completions request, as the scripted model sees it.

use std::collections::HashSet;

use serde_json::Value;

/// How the system prompt of the gate's side call begins.
const SCOPE_PROMPT: &str = "You decide what a user has asked";

#[derive(Clone, Debug)]
pub struct ModelRequest {
    pub body: Value,
}

impl ModelRequest {
    pub fn messages(&self) -> &[Value] {
        list(&self.body["messages"])
    }

    pub fn system(&self) -> String {
        self.texts(&["system", "developer"]).join("\n")
    }

    /// Everything that the model was told, which leaves out what it said itself.
    pub fn text(&self) -> String {
        self.texts(&["system", "developer", "user", "tool"]).join("\n")
    }

    /// The text of the newest message.
    pub fn last(&self) -> String {
        self.messages().last().map(content).unwrap_or_default()
    }

    /// The results of tool calls, oldest first.
    pub fn tool_results(&self) -> Vec<String> {
        self.texts(&["tool"])
    }

    /// The names of the tools on offer.
    pub fn tools(&self) -> Vec<&str> {
        list(&self.body["tools"]).iter().filter_map(|t| t["function"]["name"].as_str()).collect()
    }

    /// The ref of a control, such as `@e12`, from the newest line that shows it.
    #[track_caller]
    pub fn reference(&self, role: &str, name: &str) -> String {
        let (text, control) = (self.text(), format!("{role} {}", Value::from(name)));
        let found = text.lines().rev().find_map(|line| {
            let start = line.find(&control)?;
            let end = start + control.len();
            let distance = |at: usize, len: usize| at.abs_diff(end).min((at + len).abs_diff(start));
            references(line).min_by_key(|(at, found)| distance(*at, found.len()))
        });
        match found {
            Some((_, reference)) => reference.to_owned(),
            None => panic!("the model was shown no {control} with a ref, only:\n{text}"),
        }
    }

    fn texts(&self, roles: &[&str]) -> Vec<String> {
        let wanted = |message: &&Value| roles.iter().any(|role| message["role"] == *role);
        self.messages().iter().filter(wanted).map(content).collect()
    }

    pub(super) fn is_scope_call(&self) -> bool {
        self.system().starts_with(SCOPE_PROMPT)
    }

    /// Refuses what a real server would.
    pub(super) fn check(&self) -> Result<(), String> {
        if !self.body["model"].is_string() || self.messages().is_empty() {
            return Err("a request needs a model and messages".into());
        }
        let mut unanswered = HashSet::new();
        for message in self.messages() {
            match message["role"].as_str().unwrap_or_default() {
                "tool" if unanswered.remove(&message["tool_call_id"]) => {}
                "tool" => return Err(format!("this result answers no open call: {message}")),
                _ if !unanswered.is_empty() => break,
                "system" | "developer" | "user" | "assistant" => {
                    unanswered.extend(list(&message["tool_calls"]).iter().map(|call| &call["id"]));
                }
                role => return Err(format!("`{role}` is not a role")),
            }
        }
        match unanswered.iter().next() {
            Some(id) => Err(format!("the tool call {id} is not followed by its result")),
            None => Ok(()),
        }
    }

    /// Refuses a reply with a ref that a real model could not have known.
    pub(super) fn check_references(&self, reply: &str) -> Result<(), String> {
        let text = self.text();
        let shown: HashSet<_> = references(&text).map(|(_, reference)| reference).collect();
        match references(reply).find(|(_, reference)| !shown.contains(reference)) {
            Some((_, absent)) => Err(format!("the reply uses {absent}, which it was not shown")),
            None => Ok(()),
        }
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn content(message: &Value) -> String {
    match &message["content"] {
        Value::String(text) => text.clone(),
        parts => {
            list(parts).iter().filter_map(|p| p["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
    }
}

/// Each ref in a text, with its offset.
fn references(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices("@e").filter_map(|(at, mark)| {
        let digits = text[at + mark.len()..].bytes().take_while(u8::is_ascii_digit).count();
        (digits > 0).then(|| (at, &text[at..at + mark.len() + digits]))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn request(messages: Value) -> ModelRequest {
        ModelRequest { body: json!({"model": "scripted", "messages": messages}) }
    }

    #[test]
    fn a_call_needs_its_result_before_the_next_message() {
        let call = json!({"role": "assistant", "tool_calls": [{"id": "a"}]});
        let result = json!({"role": "tool", "tool_call_id": "a", "content": "ok"});
        let user = json!({"role": "user", "content": "Go on"});
        assert_eq!(request(json!([user, call, result, user])).check(), Ok(()));
        assert!(request(json!([user, call])).check().is_err());
        assert!(request(json!([user, call, user, result])).check().is_err());
        assert!(request(json!([user, result])).check().is_err());
    }

    #[test]
    fn only_refs_that_were_shown_can_be_used() {
        let page = "textbox \"Name\" @e1\ntextbox \"Name\" @e12\nbutton \"Save\" @e30";
        let request = request(json!([{"role": "user", "content": page}]));
        assert_eq!(request.reference("textbox", "Name"), "@e12");
        assert_eq!(request.check_references("@e30, ada@example.com"), Ok(()));
        assert!(request.check_references("@e3").is_err());
    }
}
