use serde_json::{Value, json};

use super::*;
use crate::support::server_sent;

pub fn check(request: &Seen) -> Verdict {
    let body = &request.body;
    require(body["store"] == false, "This organisation stores nothing.")?;
    items(&body["tools"]).iter().try_for_each(|tool| check_tool_schema(&tool["parameters"]))?;
    check_openai_format(&body["text"]["format"])?;
    let (mut unanswered, mut reasoned) = (Vec::new(), false);
    for item in items(&body["input"]) {
        match item["type"].as_str().unwrap_or("message") {
            "reasoning" => {
                require(item["encrypted_content"] == "signed-openai", "invalid_encrypted_content")?;
                reasoned = true;
            }
            "function_call" => {
                require(is_identifier(&item["call_id"]), "Bad call_id.")?;
                require(
                    is_identifier(&item["name"]) && item["arguments"].is_string(),
                    "Bad call.",
                )?;
                require(reasoned || lacks(item, &["id"]), "An item lacks its required item.")?;
                unanswered.push(&item["call_id"]);
            }
            "function_call_output" => {
                require(unanswered.contains(&&item["call_id"]), "No tool call found.")?;
                unanswered.retain(|id| **id != item["call_id"]);
                reasoned = false;
            }
            kind => require(kind == "message" && item["role"].is_string(), "Unknown item.")?,
        }
    }
    require(unanswered.is_empty(), "No tool output found.")
}

pub fn reply(body: &Value) -> String {
    let call = |name, arguments: &str| {
        json!({
            "type": "function_call", "id": format!("fc_{name}"), "name": name,
            "call_id": format!("call_{name}{}", items(&body["input"]).len()), "arguments": arguments,
        })
    };
    let summary = |text| json!({ "type": "summary_text", "text": text });
    let text = |text| json!({ "type": "output_text", "text": text, "annotations": [] });
    let output = [
        json!({
            "type": "reasoning", "id": "rs", "summary": [summary(REASONING)],
            "encrypted_content": "signed-openai",
        }),
        json!({
            "type": "message", "id": "msg", "role": "assistant", "phase": "commentary",
            "content": [text(TEXT)],
        }),
        call("find", &ARGUMENTS.concat()),
        call("look", "{}"),
    ];
    let mut events = vec![json!({ "type": "response.created", "response": { "output": [] } })];
    for (index, item) in output.iter().enumerate() {
        let mut push = |name, mut event: Value| {
            event["type"] = format!("response.{name}").into();
            event["output_index"] = index.into();
            event["item_id"] = item["id"].clone();
            events.push(event);
        };
        push("output_item.added", json!({ "item": unfinished(item) }));
        if item["type"] == "reasoning" {
            push(
                "reasoning_summary_part.added",
                json!({ "summary_index": 0, "part": summary("") }),
            );
            push("reasoning_summary_text.delta", json!({ "summary_index": 0, "delta": REASONING }));
        } else if item["type"] == "message" {
            push("content_part.added", json!({ "content_index": 0, "part": text("") }));
            push("output_text.delta", json!({ "content_index": 0, "delta": TEXT }));
        } else {
            push("function_call_arguments.delta", json!({ "delta": item["arguments"] }));
        }
        push("output_item.done", json!({ "item": item }));
    }
    let usage = json!({
        "input_tokens": 100, "input_tokens_details": { "cached_tokens": 60 }, "output_tokens": 7,
    });
    let response =
        json!({ "status": "completed", "output": output, "usage": usage, "error": null });
    events.push(json!({ "type": "response.completed", "response": response }));
    server_sent(&events)
}

fn unfinished(item: &Value) -> Value {
    let mut item = item.clone();
    for (field, value) in item.as_object_mut().unwrap() {
        match field.as_str() {
            "summary" | "content" => *value = json!([]),
            "arguments" | "encrypted_content" => *value = json!(""),
            _ => {}
        }
    }
    item
}
