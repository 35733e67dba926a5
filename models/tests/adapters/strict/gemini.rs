use serde_json::{Value, json};

use super::*;
use crate::support::server_sent;

pub fn check(request: &Seen) -> Verdict {
    let (body, contents) = (&request.body, items(&request.body["contents"]));
    for tool in items(&body["tools"][0]["functionDeclarations"]) {
        require(throughout(&tool["parametersJsonSchema"], is_supported), "Unsupported tool.")?;
    }
    let reply = &body["generationConfig"]["responseJsonSchema"];
    require(throughout(reply, is_supported), "Invalid schema.")?;
    require(contents.len() % 2 == 1, "The conversation must end with the user.")?;
    let mut unanswered = Vec::new();
    for (at, content) in contents.iter().enumerate() {
        let parts = items(&content["parts"]);
        require(content["role"] == ["user", "model"][at % 2], "Roles must alternate.")?;
        require(!parts.is_empty() && parts.iter().all(|p| p["text"] != ""), "Empty content.")?;
        let named = |kind| {
            let found = parts.iter().filter_map(|part| part.get(kind));
            found.map(|found| (&found["name"], &found["id"])).collect::<Vec<_>>()
        };
        require(named("functionResponse") == unanswered, "Responses must match the calls.")?;
        unanswered = named("functionCall");
        if let Some(first) = parts.iter().find(|part| part["functionCall"].is_object()) {
            let signature = first["thoughtSignature"].as_str().unwrap_or_default();
            let known = ["signed-gemini", "skip_thought_signature_validator"];
            require(known.contains(&signature), "A call is missing a thought_signature.")?;
            require(first["functionCall"]["args"].is_object(), "args must be an object.")?;
        }
    }
    Ok(())
}

fn is_supported(node: &Value) -> bool {
    let has_properties = node["properties"].as_object().is_some_and(|named| !named.is_empty());
    lacks(node, &["$ref", "$schema", "const", "additionalProperties"])
        && !node["type"].is_array()
        && (node["type"] != "object" || has_properties)
}

pub fn reply() -> String {
    let chunk =
        |parts| json!({ "candidates": [{ "content": { "role": "model", "parts": parts } }] });
    let find = json!({ "name": "find", "args": arguments() });
    let mut events = [
        json!([{ "text": REASONING, "thought": true }]),
        json!([{ "text": TEXT }]),
        json!([
            { "functionCall": find, "thoughtSignature": "signed-gemini" },
            { "functionCall": { "id": "g1", "name": "look", "args": {} } },
        ]),
        json!([{ "text": "" }]),
    ]
    .map(chunk);
    events[3]["candidates"][0]["finishReason"] = "STOP".into();
    events[3]["usageMetadata"] = json!({
        "promptTokenCount": 100, "cachedContentTokenCount": 60,
        "candidatesTokenCount": 4, "thoughtsTokenCount": 3,
    });
    server_sent(&events)
}
