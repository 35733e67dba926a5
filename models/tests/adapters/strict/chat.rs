//! As strict as OpenAI about shape. Like DeepSeek, it wants its reasoning back, and like Gemini's
//! compatible route, its signature. Like many local servers, it reuses ids in every reply.

use serde_json::json;

use super::*;
use crate::support::chat_stream;

pub fn check(request: &Seen) -> Verdict {
    let body = &request.body;
    require(body["tools"] != json!([]), "tools: empty array.")?;
    for tool in items(&body["tools"]) {
        check_tool_schema(&tool["function"]["parameters"])?;
    }
    check_openai_format(&body["response_format"]["json_schema"])?;
    let mut unanswered: Vec<&Value> = Vec::new();
    for message in items(&body["messages"]) {
        if message["role"] == "tool" {
            require(message["content"].is_string(), "A tool's message takes only text.")?;
            require(unanswered.pop() == Some(&message["tool_call_id"]), "No such call.")?;
            continue;
        }
        require(unanswered.is_empty(), "Each call needs a tool's message.")?;
        let calls = items(&message["tool_calls"]);
        require(message["content"] != "" || !calls.is_empty(), "A message is empty.")?;
        if let Some(first) = calls.first() {
            require(message["reasoning_content"] == REASONING, "Missing `reasoning_content`.")?;
            let signature = &first["extra_content"]["google"]["thought_signature"];
            require(signature == "signed-chat", "A call is missing a thought_signature.")?;
        }
        unanswered = calls.iter().rev().map(|call| &call["id"]).collect();
    }
    require(unanswered.is_empty(), "Each call needs a tool's message.")
}

pub fn reply() -> String {
    let start = |index, name, arguments| {
        let function = json!({ "name": name, "arguments": arguments });
        let id = format!("functions.{name}:{index}");
        json!({ "index": index, "id": id, "type": "function", "function": function })
    };
    let mut first = start(0, "find", ARGUMENTS[0]);
    first["extra_content"]["google"]["thought_signature"] = "signed-chat".into();
    let deltas = [
        json!({ "role": "assistant", "content": null, "reasoning_content": REASONING }),
        json!({ "content": TEXT }),
        json!({ "tool_calls": [first] }),
        json!({ "tool_calls": [{ "index": 0, "function": { "arguments": ARGUMENTS[1] } }] }),
        json!({ "tool_calls": [start(1, "look", "{}")] }),
    ];
    chat_stream(&deltas, Some("tool_calls"))
}
