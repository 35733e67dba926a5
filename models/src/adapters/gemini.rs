//! Gemini's `streamGenerateContent`.

use std::collections::HashSet;

use protocol::{
    file::Image,
    model::{CallResult, Message, ToolSpec, Turn},
};
use serde_json::{Value, json};

use super::{Adapter, Post, Request, alternate, parts, shown_images};
use crate::{
    draft::{Draft, Ending},
    endpoint::segment,
    failure::Failure,
    history,
    json::Lenient,
    schema,
    settings::Setting,
};

/// Stands in for the signature of a call that another model wrote.
const UNSIGNED: &str = "skip_thought_signature_validator";

#[derive(Default)]
pub(super) struct Gemini {
    parts: Vec<Value>,
}

impl Adapter for Gemini {
    fn post(&self, request: &Request) -> Post {
        let mut body = json!({ "contents": contents(request.prompt.messages) });
        if let Some(system) = request.system() {
            body["systemInstruction"]["parts"] = json!([text_part(system)]);
        }
        if let Some(tools) = request.tools(tool) {
            body["tools"] = json!([{ "functionDeclarations": tools }]);
        }
        let mut config = json!({});
        if request.send(Setting::MaxTokens) {
            config["maxOutputTokens"] = request.max_output_tokens().into();
        }
        if request.send(Setting::Thinking) {
            config["thinkingConfig"]["includeThoughts"] = true.into();
        }
        if request.wants_low_effort() {
            config["thinkingConfig"]["thinkingLevel"] = "LOW".into();
        }
        if let Some(reply) = request.reply_schema() {
            config["responseMimeType"] = "application/json".into();
            config["responseJsonSchema"] = schema::for_gemini(schema::plain(reply));
        }
        body["generationConfig"] = config;
        let model = segment(request.model.id.trim_start_matches("models/"));
        Post::new(format!("v1beta/models/{model}:streamGenerateContent?alt=sse"), body)
    }

    fn read(&mut self, event: &Value, draft: &mut Draft) -> Result<(), Failure> {
        let (candidate, usage) = (&event["candidates"][0], &event["usageMetadata"]);
        candidate["content"]["parts"].items().iter().for_each(|part| self.read_part(part, draft));
        if usage.is_object() {
            draft.usage.input = usage["promptTokenCount"].count();
            draft.usage.cached = usage["cachedContentTokenCount"].count();
            draft.usage.output =
                usage["candidatesTokenCount"].count() + usage["thoughtsTokenCount"].count();
        }
        let blocked = event["promptFeedback"]["blockReason"].as_str();
        draft.ending = Some(match blocked.unwrap_or(candidate["finishReason"].text()) {
            "" => return Ok(()),
            // Google ends calls with `STOP` too, but some stand-ins for it use a word of their own.
            "STOP" | "FUNCTION_CALL" => Ending::Finished,
            "MAX_TOKENS" | "CONTINUATION" => Ending::OutOfTokens,
            // The model slipped, and is likely to do better when asked again.
            "MALFORMED_FUNCTION_CALL" | "MALFORMED_RESPONSE" => return Err(Failure::Broken),
            other => Ending::Withheld(other.into()),
        });
        Ok(())
    }

    fn finish(self: Box<Self>, _: &mut Draft) -> Value {
        self.parts.into()
    }
}

impl Gemini {
    /// A signed part is kept exactly. Plain text is joined, and summaries of thought are let go.
    fn read_part(&mut self, part: &Value, draft: &mut Draft) {
        let (mut part, thought) = (part.clone(), part["thought"] == true);
        match thought {
            true => draft.reasoning(part["text"].text()),
            false => draft.text(part["text"].text()),
        }
        if let Some(call @ Value::Object(_)) = part.get_mut("functionCall") {
            let id = &draft.call(call["id"].text(), call["name"].text(), &call["args"]).id;
            if call["id"].is_string() {
                call["id"] = id.as_str().into();
            }
        }
        let is_plain =
            |part: &Value| part["text"].is_string() && part["thoughtSignature"].is_null();
        match self.parts.last_mut() {
            _ if is_plain(&part) && (thought || part["text"] == "") => {}
            Some(last) if is_plain(&part) && is_plain(last) => {
                last.append("text", part["text"].text());
            }
            _ => self.parts.push(part),
        }
    }
}

fn tool(tool: &ToolSpec) -> Value {
    let mut declaration = json!({ "name": tool.name, "description": tool.description });
    let parameters = schema::for_gemini(schema::for_tool(&tool.schema));
    if parameters["properties"].is_object() {
        declaration["parametersJsonSchema"] = parameters;
    }
    declaration
}

fn contents(messages: &[Message]) -> Vec<Value> {
    // A response carries an id only if its call did.
    let mut ids = HashSet::new();
    let contents = messages.iter().map(|message| match message {
        Message::User { text, images } => ("user", content(text, images)),
        Message::Assistant(turn) => {
            let parts = assistant(turn);
            ids = parts.iter().map(|part| part["functionCall"]["id"].text().to_owned()).collect();
            ("model", parts)
        }
        Message::Results { results } => {
            let responses = results.iter().map(|r| response(r, ids.contains(&r.call_id)));
            // Models before Gemini 3 refuse images inside a response, and all take them after it.
            let images = shown_images(results).map(|(text, images)| content(text, &images));
            ("user", responses.chain(images.into_iter().flatten()).collect())
        }
    });
    alternate(contents, "parts")
}

fn assistant(turn: &Turn) -> Vec<Value> {
    if let Some(parts) = history::echo(turn) {
        return parts.items().to_vec();
    }
    let calls = turn.calls.iter().map(|call| {
        let call = json!({ "name": call.name, "args": call.arguments });
        json!({ "functionCall": call, "thoughtSignature": UNSIGNED })
    });
    parts(&turn.text, text_part, calls)
}

fn response(result: &CallResult, with_id: bool) -> Value {
    let key = if result.is_error { "error" } else { "output" };
    let mut response = json!({ "name": result.name, "response": { key: result.text } });
    if with_id {
        response["id"] = result.call_id.as_str().into();
    }
    json!({ "functionResponse": response })
}

fn content(text: &str, images: &[Image]) -> Vec<Value> {
    let images = images
        .iter()
        .map(|image| json!({ "inlineData": { "mimeType": image.mime, "data": image.base64 } }));
    parts(text, text_part, images)
}

fn text_part(text: &str) -> Value {
    json!({ "text": text })
}
