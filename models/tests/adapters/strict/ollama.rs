use serde_json::{Value, json};

use super::*;

pub fn check(request: &Seen) -> Verdict {
    let body = &request.body;
    require(body["think"] != true, "\"m\" does not support thinking")?;
    for tool in items(&body["tools"]) {
        let schema = &tool["function"]["parameters"];
        // The real server drops these in silence, which is worse than refusing them.
        let is_kept = |node: &Value| lacks(node, &["$ref", "oneOf", "allOf", "const"]);
        require(throughout(schema, is_kept), "Part of a tool would be lost.")?;
        check_tool_schema(schema)?;
    }
    for message in items(&body["messages"]) {
        let mut calls = items(&message["tool_calls"]).iter();
        require(message["content"].is_string(), "cannot unmarshal content")?;
        require(
            calls.all(|c| c["function"]["arguments"].is_object()),
            "cannot unmarshal arguments",
        )?;
    }
    Ok(())
}

pub fn reply() -> String {
    let call = |name, arguments| json!({ "function": { "name": name, "arguments": arguments } });
    let calls = [call("find", arguments()), call("look", json!({}))];
    let lines = [
        json!({ "message": { "content": "", "thinking": REASONING }, "done": false }),
        json!({ "message": { "content": TEXT }, "done": false }),
        json!({ "message": { "content": "", "tool_calls": calls }, "done": false }),
        json!({
            "message": { "content": "" }, "done": true, "done_reason": "stop",
            "prompt_eval_count": 100, "eval_count": 7,
        }),
    ];
    lines.iter().map(|line| format!("{line}\n")).collect()
}
