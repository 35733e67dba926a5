//! A conversation with a model, in terms that no one provider owns.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{file::Image, provider::ModelName};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    User {
        text: String,
        images: Vec<Image>,
    },
    Assistant(Turn),
    /// The results of every call of the turn before, in its order.
    Results {
        results: Vec<CallResult>,
    },
}

/// One reply of a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub text: String,
    pub calls: Vec<Call>,
    /// The reply as it was received, to be echoed to the model that wrote it.
    pub original: Option<Original>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Original {
    pub model: ModelName,
    pub content: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// Never empty, and unique in the conversation.
    pub id: String,
    pub name: String,
    /// An object, or the raw text as a string if the model's JSON did not parse.
    pub arguments: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallResult {
    pub call_id: String,
    pub name: String,
    pub text: String,
    pub images: Vec<Image>,
    pub is_error: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

#[derive(Clone, Copy, Debug)]
pub struct Prompt<'a> {
    pub system: &'a str,
    pub messages: &'a [Message],
    pub tools: &'a [ToolSpec],
    /// Constrains the reply's text to JSON of this schema, where the provider can.
    pub reply_schema: Option<&'a Value>,
    /// The window that the prompt was fitted to. Ollama is told to allocate it.
    pub context_tokens: u32,
    pub max_output_tokens: u32,
}

/// A piece of a reply, as it streams in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delta<'a> {
    Text(&'a str),
    Reasoning(&'a str),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub turn: Turn,
    pub usage: Usage,
    /// The reply was cut off or withheld. Its calls have been dropped.
    pub cut_short: bool,
    /// Something that the user should know, such as a prompt that the server truncated.
    pub warning: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// All input tokens, cached ones included.
    pub input: u64,
    pub cached: u64,
    pub output: u64,
    /// US dollars, where the provider reports a cost.
    pub cost: f64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input += more.input;
        self.cached += more.cached;
        self.output += more.output;
        self.cost += more.cost;
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    pub kind: ModelErrorKind,
    /// What went wrong and what to do next, worded for the user.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModelErrorKind {
    ServerDown,
    OriginRefused,
    BadKey,
    MissingModel,
    OutOfCredit,
    /// A rate limit, an overload or a broken stream: worth trying again.
    Temporary {
        retry_after_ms: Option<u64>,
    },
    ContextOverflow,
    ImageRefused,
    Other,
}
