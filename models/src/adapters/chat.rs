//! Chat Completions, as OpenAI defined it and as other servers bend it.

use protocol::{
    file::Image,
    model::{Message, Turn, Usage},
    provider::Provider,
};
use serde_json::{Value, json};

use super::{
    Adapter, Post, Request, chat_calls::Calls, data_url, flagged_text, nested_function, parts,
    shown_images,
};
use crate::{
    draft::{Draft, Ending},
    events::DONE,
    failure::Failure,
    history,
    json::Lenient,
    schema,
    settings::Setting,
};

pub(super) struct Chat {
    calls: Calls,
    /// The fields of the message that hold its reasoning, under the names they came with.
    reasoning: Value,
    details: Vec<Value>,
}

impl Default for Chat {
    fn default() -> Self {
        Chat { calls: Calls::default(), reasoning: json!({}), details: Vec::new() }
    }
}

impl Adapter for Chat {
    fn post(&self, request: &Request) -> Post {
        let provider = request.model.provider;
        let messages = request.messages(messages);
        let mut body = json!({ "model": request.model.id, "stream": true, "messages": messages });
        if let Some(tools) = request.tools(nested_function) {
            body["tools"] = tools;
        }
        if request.send(Setting::StreamUsage) {
            body["stream_options"]["include_usage"] = true.into();
        }
        if provider != Provider::Azure && request.send(Setting::MaxTokens) {
            body["max_tokens"] = request.max_output_tokens().into();
        } else if request.send(Setting::MaxCompletionTokens) {
            body["max_completion_tokens"] = request.max_output_tokens().into();
        }
        let caches_on_request =
            provider == Provider::OpenRouter && request.model.id.contains("anthropic/");
        if caches_on_request && request.send(Setting::Caching) {
            body["cache_control"]["type"] = "ephemeral".into();
        }
        if let Some(reply) = request.reply_schema() {
            constrain(&mut body, reply, request);
        }
        Post::new("chat/completions", body)
    }

    fn read(&mut self, event: &Value, draft: &mut Draft) -> Result<(), Failure> {
        if event["type"] == DONE {
            // Some servers give no reason for stopping, but a proxy also says this after a break.
            if self.calls.are_whole() {
                draft.ending.get_or_insert(Ending::Finished);
            }
            draft.closed = true;
        }
        if let usage @ Value::Object(_) = &event["usage"] {
            draft.usage = Usage {
                input: usage["prompt_tokens"].count(),
                cached: usage["prompt_tokens_details"]["cached_tokens"].count(),
                output: usage["completion_tokens"].count(),
                cost: usage["cost"].as_f64().unwrap_or_default(),
            };
        }
        let choice = &event["choices"][0];
        self.read_delta(choice.get("delta").unwrap_or(&choice["message"]), draft);
        draft.ending = Some(match choice["finish_reason"].text() {
            "" => return Ok(()),
            "error" | "abort" | "insufficient_system_resource" => return Err(Failure::Broken),
            "length" | "model_length" => Ending::OutOfTokens,
            reason @ "content_filter" => Ending::Withheld(reason.into()),
            _ => Ending::Finished,
        });
        Ok(())
    }

    fn finish(mut self: Box<Self>, draft: &mut Draft) -> Value {
        if !self.details.is_empty() {
            self.reasoning = json!({ "reasoning_details": self.details });
        }
        json!({ "fields": self.reasoning, "extra_content": self.calls.finish(draft) })
    }
}

impl Chat {
    fn read_delta(&mut self, delta: &Value, draft: &mut Draft) {
        let names = ["reasoning_content", "reasoning"];
        if let Some(name) = names.into_iter().find(|name| delta[name].is_string()) {
            draft.reasoning(delta[name].text());
            self.reasoning.append(name, delta[name].text());
        }
        delta["reasoning_details"].items().iter().for_each(|piece| self.add_detail(piece));
        draft.text(delta["content"].text());
        delta["content"].items().iter().for_each(|part| draft.text(part["text"].text()));
        draft.text(delta["refusal"].text());
        delta["tool_calls"].items().iter().for_each(|piece| self.calls.add(piece));
    }

    /// OpenRouter streams a block of reasoning in pieces, and its signature covers the whole.
    fn add_detail(&mut self, piece: &Value) {
        let continued = self.details.last_mut().filter(|last| {
            matches!(piece["type"].text(), "reasoning.text" | "reasoning.summary")
                && (&last["type"], &last["index"]) == (&piece["type"], &piece["index"])
                && last["signature"].text().is_empty()
        });
        let Some(last) = continued else { return self.details.push(piece.clone()) };
        for field in ["text", "summary", "signature"] {
            if let Some(more) = piece[field].as_str() {
                last.append(field, more);
            }
        }
    }
}

fn constrain(body: &mut Value, reply: &Value, request: &Request) {
    let provider = request.model.provider;
    // Local servers compile any schema to a grammar, bounds included.
    let local = matches!(provider, Provider::LlamaCpp | Provider::LmStudio);
    let format = match local {
        true => json!({ "name": "reply", "strict": true, "schema": reply }),
        false => schema::openai_format(reply),
    };
    body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
    if local && request.send(Setting::Temperature) {
        body["temperature"] = 0.into();
    }
    if provider == Provider::LlamaCpp && request.send(Setting::Thinking) {
        body["chat_template_kwargs"]["enable_thinking"] = false.into();
    }
}

fn messages(message: &Message) -> Vec<Value> {
    match message {
        Message::User { text, images } => vec![user(text, images)],
        Message::Assistant(turn) => vec![assistant(turn)],
        Message::Results { results } => {
            let texts = results.iter().map(|result| {
                let content = flagged_text(result);
                json!({ "role": "tool", "tool_call_id": result.call_id, "content": content })
            });
            texts.chain(shown_images(results).map(|(text, images)| user(text, &images))).collect()
        }
    }
}

fn user(text: &str, images: &[Image]) -> Value {
    if images.is_empty() {
        return json!({ "role": "user", "content": text });
    }
    let images = images
        .iter()
        .map(|image| json!({ "type": "image_url", "image_url": { "url": data_url(image) } }));
    let content = parts(text, |text| json!({ "type": "text", "text": text }), images);
    json!({ "role": "user", "content": content })
}

fn assistant(turn: &Turn) -> Value {
    let echo = history::echo(turn).unwrap_or(&Value::Null);
    let mut message = json!({ "role": "assistant", "content": turn.text });
    for (name, value) in echo["fields"].as_object().into_iter().flatten() {
        message[name] = value.clone();
    }
    let calls = turn.calls.iter().enumerate().map(|(position, call)| {
        let function = json!({ "name": call.name, "arguments": call.arguments.to_string() });
        let mut call = json!({ "id": call.id, "type": "function", "function": function });
        if let extra @ Value::Object(_) = &echo["extra_content"][position] {
            call["extra_content"] = extra.clone();
        }
        call
    });
    if !turn.calls.is_empty() {
        message["tool_calls"] = calls.collect();
    }
    message
}
