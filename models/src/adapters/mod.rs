//! One adapter for each wire format.

mod anthropic;
mod chat;
mod chat_calls;
mod gemini;
mod ollama;
mod responses;

use protocol::{
    file::Image,
    model::{CallResult, Message, Prompt, ToolSpec},
    provider::{ModelName, Provider},
};
use serde_json::{Value, json};

use crate::{
    draft::Draft,
    endpoint::is_in_the_cloud,
    failure::Failure,
    schema,
    settings::{Setting, Settings},
};

/// Cloud models reason whether asked to or not, and it counts against the limit on output.
const ROOM_TO_REASON: u32 = 3072;

pub(crate) struct Request<'a> {
    pub model: &'a ModelName,
    /// Its messages are well formed.
    pub prompt: Prompt<'a>,
    pub settings: &'a Settings,
}

impl Request<'_> {
    fn send(&self, setting: Setting) -> bool {
        self.settings.send(setting)
    }

    /// The limit of a constrained reply is sized for the JSON alone.
    fn max_output_tokens(&self) -> u32 {
        let in_the_cloud = is_in_the_cloud(self.model.provider);
        let room =
            if in_the_cloud && self.prompt.reply_schema.is_some() { ROOM_TO_REASON } else { 0 };
        self.prompt.max_output_tokens.saturating_add(room)
    }

    /// A constrained reply is a short judgement that someone is waiting for.
    fn wants_low_effort(&self) -> bool {
        self.prompt.reply_schema.is_some() && self.send(Setting::Effort)
    }

    fn system(&self) -> Option<&str> {
        Some(self.prompt.system).filter(|system| !system.trim().is_empty())
    }

    /// The conversation after a system message, as Chat Completions and Ollama take it.
    fn messages(&self, write: fn(&Message) -> Vec<Value>) -> Value {
        let system = self.system().map(|text| json!({ "role": "system", "content": text }));
        system.into_iter().chain(self.prompt.messages.iter().flat_map(write)).collect()
    }

    fn reply_schema(&self) -> Option<&Value> {
        self.prompt.reply_schema.filter(|_| self.send(Setting::ReplySchema))
    }

    /// The tools in the adapter's own form, or `None` if there are none: some refuse an empty list.
    fn tools(&self, declare: fn(&ToolSpec) -> Value) -> Option<Value> {
        (!self.prompt.tools.is_empty()).then(|| self.prompt.tools.iter().map(declare).collect())
    }
}

pub(crate) struct Post {
    pub path: String,
    pub body: Value,
    pub header: Option<(&'static str, &'static str)>,
}

impl Post {
    fn new(path: impl Into<String>, body: Value) -> Post {
        Post { path: path.into(), body, header: None }
    }
}

/// Writes one request and reads its stream.
pub(crate) trait Adapter {
    fn post(&self, request: &Request) -> Post;
    fn read(&mut self, event: &Value, draft: &mut Draft) -> Result<(), Failure>;
    /// Hands over any calls still held, and returns what must be echoed in later requests.
    fn finish(self: Box<Self>, draft: &mut Draft) -> Value;
}

pub(crate) fn of(provider: Provider) -> Box<dyn Adapter> {
    match provider {
        Provider::Anthropic => Box::<anthropic::Anthropic>::default(),
        Provider::OpenAi => Box::<responses::Responses>::default(),
        Provider::Gemini => Box::<gemini::Gemini>::default(),
        Provider::Ollama | Provider::Transformers | Provider::WebLlm | Provider::Chrome => {
            Box::<ollama::Ollama>::default()
        }
        Provider::OpenRouter
        | Provider::Azure
        | Provider::LmStudio
        | Provider::LlamaCpp
        | Provider::Compatible => Box::<chat::Chat>::default(),
    }
}

fn data_url(image: &Image) -> String {
    format!("data:{};base64,{}", image.mime, image.base64)
}

/// A tool as Chat Completions and Ollama declare it.
fn nested_function(tool: &ToolSpec) -> Value {
    let parameters = schema::for_tool(&tool.schema);
    let function =
        json!({ "name": tool.name, "description": tool.description, "parameters": parameters });
    json!({ "type": "function", "function": function })
}

/// A result's text, for formats with no flag for an error.
fn flagged_text(result: &CallResult) -> String {
    let flag = if result.is_error && !result.text.starts_with("Error") { "Error: " } else { "" };
    format!("{flag}{}", result.text)
}

/// The results' images and a caption, for formats in which only the user can show one.
fn shown_images(results: &[CallResult]) -> Option<(&'static str, Vec<Image>)> {
    let images: Vec<Image> = results.iter().flat_map(|result| result.images.clone()).collect();
    (!images.is_empty()).then_some(("These images are part of the tool results above.", images))
}

/// Joins neighbouring messages of one role, for formats that require roles to alternate.
fn alternate(messages: impl Iterator<Item = (&'static str, Vec<Value>)>, key: &str) -> Vec<Value> {
    let mut joined: Vec<(&str, Vec<Value>)> = Vec::new();
    for (role, parts) in messages {
        match joined.last_mut() {
            Some((last, earlier)) if *last == role => earlier.extend(parts),
            _ => joined.push((role, parts)),
        }
    }
    joined.into_iter().map(|(role, parts)| json!({ "role": role, key: parts })).collect()
}

/// The parts of a message: its text unless that is blank, then the rest.
fn parts(text: &str, part: fn(&str) -> Value, rest: impl Iterator<Item = Value>) -> Vec<Value> {
    (!text.trim().is_empty()).then(|| part(text)).into_iter().chain(rest).collect()
}
