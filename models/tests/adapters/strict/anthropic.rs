use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use serde_json::{Value, json};

use super::*;
use crate::support::server_sent;

pub fn check(request: &Seen) -> Verdict {
    let (body, messages) = (&request.body, items(&request.body["messages"]));
    require(request.headers.contains_key("anthropic-version"), "The version is required.")?;
    require(body["max_tokens"].is_u64(), "max_tokens: required")?;
    require(lacks(body, &["temperature", "top_p", "tool_choice"]), "Extra inputs.")?;
    require(body.to_string().matches("cache_control").count() <= 4, "Too many cache marks.")?;
    require(messages.len() % 2 == 1, "The conversation must end with the user.")?;
    items(&body["tools"]).iter().try_for_each(|tool| check_tool_schema(&tool["input_schema"]))?;
    require(throughout(&body["output_config"]["format"]["schema"], is_closed), "Invalid schema.")?;
    let forgiving = request.headers.contains_key("anthropic-beta")
        && body["thinking"]["block_binding"]["prefix_mismatch_behavior"] == "drop_block";
    let (mut ids, mut unanswered) = (HashSet::new(), Vec::new());
    for (at, message) in messages.iter().enumerate() {
        let blocks = items(&message["content"]);
        require(message["role"] == ["user", "assistant"][at % 2], "Roles must alternate.")?;
        require(!blocks.is_empty(), "A message is empty.")?;
        let answers = blocks.iter().map_while(|block| block.get("tool_use_id"));
        require(answers.eq(unanswered.drain(..)), "Each tool_use needs its tool_result next.")?;
        for block in blocks {
            match block["type"].as_str().unwrap() {
                "text" => require(block["text"].as_str().unwrap().trim() != "", "Blank text.")?,
                "thinking" => {
                    let signature = block["signature"].as_str().unwrap_or_default();
                    let intact = signature == sign(body, &messages[..at]);
                    let tolerated = forgiving && signature.starts_with("signed-");
                    require(intact || tolerated, "Invalid `signature` in `thinking` block.")?;
                }
                "tool_use" => {
                    require(is_identifier(&block["id"]) && ids.insert(&block["id"]), "Bad id.")?;
                    require(block["input"].is_object() && body["tools"].is_array(), "Bad call.")?;
                    require(block.as_object().unwrap().len() == 4, "Extra inputs.")?;
                    unanswered.push(&block["id"]);
                }
                kind => require(["image", "tool_result"].contains(&kind), "Unknown block.")?,
            }
        }
    }
    Ok(())
}

/// Covers everything before the reasoning, except where the cache is marked.
fn sign(body: &Value, earlier: &[Value]) -> String {
    let prefix = json!([body["system"], body["tools"], earlier]).to_string();
    let mut hasher = DefaultHasher::new();
    prefix.replace(r#","cache_control":{"type":"ephemeral"}"#, "").hash(&mut hasher);
    format!("signed-{}", hasher.finish())
}

pub fn reply(body: &Value) -> String {
    let earlier = items(&body["messages"]);
    let call = |name| {
        let id = format!("toolu_{name}{}", earlier.len());
        json!({ "type": "tool_use", "id": id, "name": name, "input": {} })
    };
    let piece = |json| json!({ "type": "input_json_delta", "partial_json": json });
    let thinking = vec![
        json!({ "type": "thinking_delta", "thinking": REASONING }),
        json!({ "type": "signature_delta", "signature": sign(body, earlier) }),
    ];
    let text = json!({ "type": "text", "text": "" });
    let blocks = [
        (json!({ "type": "thinking", "thinking": "", "signature": "" }), thinking),
        (text.clone(), vec![json!({ "type": "text_delta", "text": TEXT })]),
        (call("find"), ARGUMENTS.map(piece).into()),
        (text, vec![]),
        (call("look"), vec![piece("")]),
    ];
    let usage = json!({
        "input_tokens": 10, "cache_creation_input_tokens": 30, "cache_read_input_tokens": 60,
    });
    let message = json!({ "id": "msg", "role": "assistant", "content": [], "usage": usage });
    let mut events =
        vec![json!({ "type": "message_start", "message": message }), json!({ "type": "ping" })];
    for (index, (block, deltas)) in blocks.into_iter().enumerate() {
        let delta =
            |delta| json!({ "type": "content_block_delta", "index": index, "delta": delta });
        events
            .push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
        events.extend(deltas.into_iter().map(delta));
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    let (delta, usage) =
        (json!({ "stop_reason": "tool_use" }), json!({ "output_tokens": 7, "input_tokens": null }));
    events.push(json!({ "type": "message_delta", "delta": delta, "usage": usage }));
    events.push(json!({ "type": "message_stop" }));
    server_sent(&events)
}
