//! OpenAI's Responses API, with nothing stored on the server.

use protocol::{
    file::Image,
    model::{CallResult, Message, ToolSpec, Turn},
};
use serde_json::{Value, json};

use super::{Adapter, Post, Request, data_url, flagged_text, parts};
use crate::{
    draft::{Draft, Ending},
    failure::Failure,
    history,
    json::Lenient,
    schema,
    settings::Setting,
};

/// The API refuses a lower limit on output.
const FEWEST_OUTPUT_TOKENS: u32 = 16;

#[derive(Default)]
pub(super) struct Responses {
    items: Vec<Value>,
}

impl Adapter for Responses {
    fn post(&self, request: &Request) -> Post {
        let input: Value = request.prompt.messages.iter().flat_map(items).collect();
        let mut body =
            json!({ "model": request.model.id, "stream": true, "store": false, "input": input });
        if let Some(system) = request.system() {
            body["instructions"] = system.into();
        }
        if let Some(tools) = request.tools(tool) {
            body["tools"] = tools;
        }
        if request.send(Setting::MaxTokens) {
            let limit = request.max_output_tokens().max(FEWEST_OUTPUT_TOKENS);
            body["max_output_tokens"] = limit.into();
        }
        if request.send(Setting::Thinking) {
            body["reasoning"]["summary"] = "auto".into();
        }
        if request.wants_low_effort() {
            body["reasoning"]["effort"] = "low".into();
        }
        if let Some(reply) = request.reply_schema() {
            body["text"]["format"] = schema::openai_format(reply);
            body["text"]["format"]["type"] = "json_schema".into();
        }
        Post::new("responses", body)
    }

    fn read(&mut self, event: &Value, draft: &mut Draft) -> Result<(), Failure> {
        let (delta, response) = (event["delta"].text(), &event["response"]);
        match event["type"].text().trim_start_matches("response.") {
            "output_text.delta" | "refusal.delta" => draft.text(delta),
            "reasoning_summary_text.delta" | "reasoning_text.delta" => draft.reasoning(delta),
            "reasoning_summary_part.added" if event["summary_index"].count() > 0 => {
                draft.reasoning("\n\n");
            }
            "output_item.done" => self.items.push(event["item"].clone()),
            "failed" => return Err(Failure::of_event(&response["error"])),
            "completed" => close(draft, response, Ending::Finished),
            "incomplete" => match response["incomplete_details"]["reason"].text() {
                "max_output_tokens" => close(draft, response, Ending::OutOfTokens),
                other => close(draft, response, Ending::Withheld(other.into())),
            },
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, draft: &mut Draft) -> Value {
        for item in self.items.iter_mut().filter(|item| item["type"] == "function_call") {
            let call = draft.call(item["call_id"].text(), item["name"].text(), &item["arguments"]);
            item["call_id"] = call.id.as_str().into();
        }
        // Reasoning that did not come with its content refers to nothing, as nothing is stored.
        let hollow =
            |item: &Value| item["type"] == "reasoning" && item["encrypted_content"].is_null();
        if self.items.iter().any(hollow) { Value::Null } else { self.items.into() }
    }
}

fn close(draft: &mut Draft, response: &Value, ending: Ending) {
    let usage = &response["usage"];
    draft.usage.input = usage["input_tokens"].count();
    draft.usage.cached = usage["input_tokens_details"]["cached_tokens"].count();
    draft.usage.output = usage["output_tokens"].count();
    draft.ending = Some(ending);
    draft.closed = true;
}

fn tool(tool: &ToolSpec) -> Value {
    json!({
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": schema::for_tool(&tool.schema),
        // Strict mode would make the model fill in every optional argument.
        "strict": false,
    })
}

fn items(message: &Message) -> Vec<Value> {
    match message {
        Message::User { text, images } => {
            vec![json!({ "role": "user", "content": content(text, images) })]
        }
        Message::Assistant(turn) => assistant(turn),
        Message::Results { results } => results.iter().map(result).collect(),
    }
}

fn assistant(turn: &Turn) -> Vec<Value> {
    if let Some(Value::Array(items)) = history::echo(turn) {
        return items.clone();
    }
    let calls = turn.calls.iter().map(|call| {
        json!({
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments.to_string(),
        })
    });
    parts(&turn.text, |text| json!({ "role": "assistant", "content": text }), calls)
}

fn result(result: &CallResult) -> Value {
    let text = flagged_text(result);
    let output: Value =
        if result.images.is_empty() { text.into() } else { content(&text, &result.images).into() };
    json!({ "type": "function_call_output", "call_id": result.call_id, "output": output })
}

fn content(text: &str, images: &[Image]) -> Vec<Value> {
    let images = images.iter().map(
        |image| json!({ "type": "input_image", "image_url": data_url(image), "detail": "auto" }),
    );
    parts(text, |text| json!({ "type": "input_text", "text": text }), images)
}
