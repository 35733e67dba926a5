//! Ollama's native route, the only one on which the context window can be set.

use protocol::{
    file::Image,
    model::{Message, Turn},
};
use serde_json::{Value, json};

use super::{Adapter, Post, Request, flagged_text, nested_function, shown_images};
use crate::{
    draft::{Draft, Ending},
    failure::Failure,
    history,
    json::Lenient,
    settings::Setting,
};

#[derive(Default)]
pub(super) struct Ollama {
    thinking: String,
}

impl Adapter for Ollama {
    fn post(&self, request: &Request) -> Post {
        let prompt = request.prompt;
        let mut body = json!({
            "model": request.model.id,
            "stream": true,
            "messages": request.messages(messages),
            "options": {
                "num_ctx": prompt.context_tokens,
                "num_predict": prompt.max_output_tokens,
            },
            // Otherwise an overflow silently drops the oldest messages, and the task with them.
            "truncate": false,
            "shift": false,
        });
        if let Some(tools) = request.tools(nested_function) {
            body["tools"] = tools;
        }
        if let Some(reply) = request.reply_schema() {
            // A constrained reply is a choice among given options, so the likeliest is wanted.
            body["format"] = reply.clone();
            body["options"]["temperature"] = 0.into();
            if request.send(Setting::Thinking) {
                body["think"] = false.into();
            }
        }
        Post::new("api/chat", body)
    }

    fn read(&mut self, event: &Value, draft: &mut Draft) -> Result<(), Failure> {
        let message = &event["message"];
        self.thinking.push_str(message["thinking"].text());
        draft.reasoning(message["thinking"].text());
        draft.text(message["content"].text());
        for call in message["tool_calls"].items() {
            let function = &call["function"];
            draft.call(call["id"].text(), function["name"].text(), &function["arguments"]);
        }
        if event["done"] == true {
            draft.usage.input = event["prompt_eval_count"].count();
            draft.usage.output = event["eval_count"].count();
            draft.closed = true;
            let cut = event["done_reason"] == "length";
            draft.ending = Some(if cut { Ending::OutOfTokens } else { Ending::Finished });
        }
        Ok(())
    }

    fn finish(self: Box<Self>, _: &mut Draft) -> Value {
        self.thinking.into()
    }
}

fn messages(message: &Message) -> Vec<Value> {
    match message {
        Message::User { text, images } => vec![user(text, images)],
        Message::Assistant(turn) => vec![assistant(turn)],
        Message::Results { results } => {
            let texts = results.iter().map(|result| {
                json!({
                    "role": "tool",
                    "tool_name": result.name,
                    "tool_call_id": result.call_id,
                    "content": flagged_text(result),
                })
            });
            texts.chain(shown_images(results).map(|(text, images)| user(text, &images))).collect()
        }
    }
}

fn user(text: &str, images: &[Image]) -> Value {
    let mut message = json!({ "role": "user", "content": text });
    if !images.is_empty() {
        message["images"] = images.iter().map(|image| image.base64.as_str()).collect();
    }
    message
}

fn assistant(turn: &Turn) -> Value {
    let mut message = json!({ "role": "assistant", "content": turn.text });
    if let Some(thinking) = history::echo(turn).filter(|thinking| !thinking.text().is_empty()) {
        message["thinking"] = thinking.clone();
    }
    let calls = turn.calls.iter().map(|call| {
        json!({ "id": call.id, "function": { "name": call.name, "arguments": call.arguments } })
    });
    if !turn.calls.is_empty() {
        message["tool_calls"] = calls.collect();
    }
    message
}
