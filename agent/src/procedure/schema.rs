//! The JSON Schema of a procedure, for editors.

use serde_json::{Value, json};

use super::{
    compile::{ACTIONS, tool_names},
    condition::TESTS,
};

fn object(required: &[&str], properties: Value) -> Value {
    json!({
        "type": "object",
        "required": required,
        "properties": properties,
        "additionalProperties": false,
    })
}

pub fn schema() -> Value {
    let [text, steps, condition] = ["text", "steps", "condition"]
        .map(|name| json!({ "$ref": format!("#/definitions/{name}") }));
    let param = json!({
        "name": text,
        "description": text,
        "example": text,
        "default": text,
        "secret": { "type": "boolean" },
    });
    let step = json!({
        "action": { "enum": *ACTIONS },
        "target": text,
        "value": text,
        "tab": text,
        "timeout": text,
    });
    let items = json!({ "anyOf": [text, { "type": "array", "items": text }] });
    let comparisons =
        TESTS.map(|test| object(&["value", test], json!({ "value": text, test: text })));
    let states = ["visible", "hidden"]
        .map(|state| object(&[state], json!({ state: text, "timeout": text })));
    let conditions =
        [&[text.clone(), object(&["url"], json!({ "url": text }))][..], &states, &comparisons]
            .concat();
    let lines = [
        json!({ "type": "string", "description": "A sentence for the agent" }),
        object(&["action"], step),
        json!({
            "type": "object",
            "description": "A tool call, with its arguments beside it",
            "required": ["tool"],
            "properties": { "tool": { "enum": tool_names() }, "as": text },
        }),
        object(&["expect"], json!({ "expect": condition, "timeout": text })),
        object(&["read", "as"], json!({ "read": text, "after": text, "as": text })),
        object(&["if", "then"], json!({ "if": condition, "then": steps, "else": steps })),
        object(&["while", "steps"], json!({ "while": condition, "steps": steps })),
        object(&["for_each", "steps"], json!({ "for_each": items, "as": text, "steps": steps })),
        object(
            &["collect"],
            json!({ "collect": { "type": "object", "additionalProperties": text } }),
        ),
        object(&["use_tab"], json!({ "use_tab": { "type": "integer", "minimum": 1 } })),
        object(&["pause"], json!({ "pause": text })),
        object(&["notify"], json!({ "notify": text })),
    ];
    let listed = json!({ "anyOf": [text, object(&["name"], param.clone())] });
    let keyed = json!({ "anyOf": [text, { "type": "null" }, object(&[], param)] });
    let params = json!({ "anyOf": [
        { "type": "array", "items": listed },
        { "type": "object", "additionalProperties": keyed },
    ] });
    let heading = json!({
        "$schema": text,
        "name": text,
        "description": text,
        "domain": text,
        "params": params,
        "steps": steps,
    });
    let mut schema = object(&["steps"], heading);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "Outrigger procedure".into();
    schema["definitions"] = json!({
        "text": { "type": ["string", "number", "boolean"] },
        "condition": { "anyOf": conditions },
        "steps": { "anyOf": [
            { "type": "string" },
            { "type": "array", "minItems": 1, "items": { "anyOf": lines } },
        ] },
    });
    schema
}
