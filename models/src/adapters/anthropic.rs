//! Anthropic's Messages API.

use std::collections::BTreeMap;

use protocol::{
    file::Image,
    model::{CallResult, Message, ToolSpec, Turn},
};
use serde_json::{Value, json};

use super::{Adapter, Post, Request, alternate, parts};
use crate::{
    draft::{Draft, Ending},
    failure::Failure,
    history,
    json::Lenient,
    schema,
    settings::Setting,
};

#[derive(Default)]
pub(super) struct Anthropic {
    blocks: BTreeMap<u64, Value>,
    usage: BTreeMap<String, u64>,
    stop_reason: String,
}

impl Adapter for Anthropic {
    fn post(&self, request: &Request) -> Post {
        let mut body = json!({
            "model": request.model.id,
            "max_tokens": request.max_output_tokens(),
            "stream": true,
            "messages": alternate(request.prompt.messages.iter().map(message), "content"),
        });
        if let Some(system) = request.system() {
            body["system"] = json!([text_block(system)]);
        }
        if let Some(tools) = request.tools(tool) {
            body["tools"] = tools;
        }
        if request.wants_low_effort() {
            body["output_config"]["effort"] = "low".into();
        }
        if let Some(reply) = request.reply_schema() {
            body["output_config"]["format"] =
                json!({ "type": "json_schema", "schema": schema::closed(reply) });
        }
        if request.send(Setting::Caching) {
            mark_for_caching(&mut body);
        }
        let mut header = None;
        if request.send(Setting::Thinking) {
            body["thinking"] = json!({ "type": "adaptive", "display": "summarized" });
            if request.send(Setting::Binding) {
                body["thinking"]["block_binding"]["prefix_mismatch_behavior"] = "drop_block".into();
                header = Some(("anthropic-beta", "thinking-binding-controls-2026-08-01"));
            }
        }
        Post { path: "v1/messages".into(), body, header }
    }

    fn read(&mut self, event: &Value, draft: &mut Draft) -> Result<(), Failure> {
        let (index, delta) = (event["index"].count(), &event["delta"]);
        match event["type"].text() {
            "message_start" => self.count(&event["message"]["usage"]),
            "content_block_start" => {
                draft.text(event["content_block"]["text"].text());
                self.blocks.insert(index, event["content_block"].clone());
            }
            "content_block_delta" => {
                let block = self.blocks.get_mut(&index).ok_or(Failure::Broken)?;
                for field in ["text", "thinking", "signature", "partial_json"] {
                    if let Some(more) = delta[field].as_str() {
                        block.append(field, more);
                    }
                }
                draft.text(delta["text"].text());
                draft.reasoning(delta["thinking"].text());
            }
            "message_delta" => {
                self.count(&event["usage"]);
                self.stop_reason = delta["stop_reason"].text().into();
            }
            "message_stop" => {
                draft.closed = true;
                draft.ending = Some(match self.stop_reason.as_str() {
                    "end_turn" | "tool_use" | "stop_sequence" => Ending::Finished,
                    "max_tokens" | "model_context_window_exceeded" => Ending::OutOfTokens,
                    other => Ending::Withheld(other.into()),
                });
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, draft: &mut Draft) -> Value {
        let tokens = |name: &str| self.usage.get(name).copied().unwrap_or_default();
        draft.usage.cached = tokens("cache_read_input_tokens");
        draft.usage.input =
            tokens("input_tokens") + tokens("cache_creation_input_tokens") + draft.usage.cached;
        draft.usage.output = tokens("output_tokens");
        for block in self.blocks.values_mut().filter(|block| block["type"] == "tool_use") {
            let streamed = block.as_object_mut().and_then(|b| b.shift_remove("partial_json"));
            let input = streamed.as_ref().unwrap_or(&block["input"]);
            let call = draft.call(block["id"].text(), block["name"].text(), input);
            block["id"] = call.id.as_str().into();
            block["input"] = call.arguments.as_object().cloned().unwrap_or_default().into();
        }
        // The API sends blank text blocks, but refuses them.
        let blank = |block: &Value| block["type"] == "text" && block["text"].text().trim() == "";
        self.blocks.into_values().filter(|block| !blank(block)).collect()
    }
}

impl Anthropic {
    /// Later counts replace earlier ones, unless they are null.
    fn count(&mut self, usage: &Value) {
        let counts = usage.as_object().into_iter().flatten();
        self.usage.extend(counts.filter_map(|(name, n)| Some((name.clone(), n.as_u64()?))));
    }
}

/// Marks the system prompt, which other chats share, and the last two user messages. The
/// earlier of those is where the previous request wrote to the cache.
fn mark_for_caching(body: &mut Value) {
    let mark = |blocks: &mut Value| {
        if let Some(last) = blocks.as_array_mut().and_then(|blocks| blocks.last_mut()) {
            last["cache_control"] = json!({ "type": "ephemeral" });
        }
    };
    body.get_mut("system").into_iter().for_each(mark);
    let messages = body["messages"].as_array_mut().into_iter().flatten();
    messages.rev().step_by(2).take(2).for_each(|message| mark(&mut message["content"]));
}

fn tool(tool: &ToolSpec) -> Value {
    let input = schema::for_tool(&tool.schema);
    json!({ "name": tool.name, "description": tool.description, "input_schema": input })
}

fn message(message: &Message) -> (&'static str, Vec<Value>) {
    match message {
        Message::User { text, images } => ("user", content(text, images)),
        Message::Assistant(turn) => ("assistant", assistant(turn)),
        Message::Results { results } => ("user", results.iter().map(result).collect()),
    }
}

fn assistant(turn: &Turn) -> Vec<Value> {
    if let Some(blocks) = history::echo(turn) {
        return blocks.items().to_vec();
    }
    let calls = turn.calls.iter().map(|call| {
        json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments })
    });
    parts(&turn.text, text_block, calls)
}

fn result(result: &CallResult) -> Value {
    json!({
        "type": "tool_result",
        "tool_use_id": result.call_id,
        "content": content(&result.text, &result.images),
        // The API takes only text in a result that is flagged as an error.
        "is_error": result.is_error && result.images.is_empty(),
    })
}

fn content(text: &str, images: &[Image]) -> Vec<Value> {
    let images = images.iter().map(|image| {
        let source = json!({ "type": "base64", "media_type": image.mime, "data": image.base64 });
        json!({ "type": "image", "source": source })
    });
    parts(text, text_block, images)
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}
