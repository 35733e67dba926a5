//! A reply while it streams in.

use std::collections::HashSet;

use protocol::{
    model::{Call, Delta, Message, Prompt, Reply, Turn, Usage},
    provider::ModelName,
};
use serde_json::{Value, json};

use crate::{endpoint::is_in_the_cloud, failure::Failure, history, think::ThinkFilter};

/// No tokenizer packs this many characters of real text into a token, on average.
const MOST_CHARACTERS_PER_TOKEN: usize = 8;

/// Why the model stopped.
pub(crate) enum Ending {
    Finished,
    OutOfTokens,
    /// The provider's own word for any other reason.
    Withheld(String),
}

pub(crate) struct Draft<'a> {
    pub usage: Usage,
    /// Until the provider has said why the model stopped, the reply is incomplete.
    pub ending: Option<Ending>,
    /// The stream has nothing more to say.
    pub closed: bool,
    model: &'a ModelName,
    prompt: Prompt<'a>,
    on_delta: &'a mut dyn FnMut(Delta<'_>),
    text: ThinkFilter,
    calls: Vec<Call>,
    ids: HashSet<String>,
}

impl<'a> Draft<'a> {
    pub fn new(
        model: &'a ModelName,
        prompt: Prompt<'a>,
        on_delta: &'a mut dyn FnMut(Delta<'_>),
    ) -> Self {
        let mut ids = HashSet::new();
        for message in prompt.messages {
            if let Message::Assistant(turn) = message {
                ids.extend(turn.calls.iter().map(|call| call.id.clone()));
            }
        }
        Draft {
            usage: Usage::default(),
            ending: None,
            closed: false,
            model,
            prompt,
            on_delta,
            text: ThinkFilter::default(),
            calls: Vec::new(),
            ids,
        }
    }

    pub fn text(&mut self, text: &str) {
        self.text.push(text, self.on_delta);
    }

    pub fn reasoning(&mut self, text: &str) {
        if !text.is_empty() {
            (self.on_delta)(Delta::Reasoning(text));
        }
    }

    /// Adds a call whose arguments are JSON or JSON text. It may be given another id.
    pub fn call(&mut self, id: &str, name: &str, arguments: &Value) -> &Call {
        let arguments = match arguments {
            Value::Null => json!({}),
            Value::Object(_) => arguments.clone(),
            Value::String(text) if matches!(text.trim(), "" | "null") => json!({}),
            Value::String(text) => {
                text.parse().ok().filter(Value::is_object).unwrap_or_else(|| arguments.clone())
            }
            other => other.to_string().into(),
        };
        let id = history::unique_id(id, "call", &mut self.ids);
        self.calls.push(Call { id, name: name.into(), arguments });
        &self.calls[self.calls.len() - 1]
    }

    pub fn into_reply(self, original: Value) -> Result<Reply, Failure> {
        let mut warning = self.truncation_warning();
        let ending = self.ending.ok_or(Failure::Broken)?;
        let still_reasoning = self.text.is_reasoning();
        let mut turn = Turn { text: self.text.finish(self.on_delta), ..Turn::default() };
        match &ending {
            // The server lifted any calls out of reasoning that never closed.
            Ending::Finished if still_reasoning => {}
            Ending::Finished => {
                turn.original = Some(history::seal(self.model, &self.calls, original));
                turn.calls = self.calls;
            }
            Ending::OutOfTokens => {}
            Ending::Withheld(reason) => {
                warning = Some(format!("The provider stopped this reply ({reason})."));
            }
        }
        let cut_short = !matches!(ending, Ending::Finished);
        Ok(Reply { turn, usage: self.usage, cut_short, warning })
    }

    /// Self-hosted servers may drop the start of a long prompt and still answer with success.
    fn truncation_warning(&self) -> Option<String> {
        let self_hosted = !is_in_the_cloud(self.model.provider);
        let fewest = (characters(self.prompt) / MOST_CHARACTERS_PER_TOKEN) as u64;
        let read = self.usage.input;
        (self_hosted && fewest >= 256 && (1..fewest).contains(&read)).then(|| {
            format!(
                "The server read only {read} tokens of a prompt of about {}, so the model may have \
                 missed part of the task. Raise the server's context length.",
                fewest * 2
            )
        })
    }
}

/// Leaves out white space, since a long run of it may be a single token.
fn characters(prompt: Prompt) -> usize {
    let size = |text: &str| text.chars().filter(|c| !c.is_whitespace()).count();
    let messages = prompt.messages.iter().map(|message| match message {
        Message::User { text, .. } | Message::Assistant(Turn { text, .. }) => size(text),
        Message::Results { results } => results.iter().map(|result| size(&result.text)).sum(),
    });
    let tools = prompt.tools.iter().map(|tool| size(&tool.description));
    size(prompt.system) + messages.chain(tools).sum::<usize>()
}
