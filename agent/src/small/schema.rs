//! The schema that a small model's reply is decoded against.

use protocol::{
    intent::{Candidate, ControlKind},
    tools::declaration,
};
use serde_json::{Map, Value, json};

use super::{Named, Script, request};

/// One alternative for each tool that has something to work on.
pub(super) fn reply(script: &Script, tools: &[&str]) -> Value {
    json!({ "anyOf": tools.iter().flat_map(|tool| alternatives(script, tool)).collect::<Vec<_>>() })
}

fn alternatives(script: &Script, tool: &str) -> Vec<Value> {
    // A field that has been set is not offered again, which keeps the model moving.
    let untouched = |control: &Candidate| {
        script.steps.iter().all(|step| step.acted_on.as_ref() != Some(&control.target))
    };
    let targets = |wanted: &dyn Fn(&Candidate) -> bool| {
        let names = script
            .controls
            .iter()
            .filter(|named| wanted(&named.control))
            .map(|named| named.name.as_str());
        Some(names.collect::<Vec<_>>())
            .filter(|names| !names.is_empty())
            .map(|names| ("target", one_of(&names)))
    };
    let is_text =
        |control: &Candidate| matches!(control.kind, ControlKind::Line | ControlKind::Editor);
    match tool {
        "click" => {
            let clickable = |control: &Candidate| match control.kind {
                ControlKind::Choice => control.options.is_empty() && untouched(control),
                _ => !is_text(control),
            };
            Vec::from_iter(targets(&clickable).map(|target| step(tool, [target])))
        }
        "fill" => {
            let value = request::values(&script.request)
                .map_or(json!({ "type": "string" }), |values| one_of(&values));
            let target = targets(&|control| is_text(control) && untouched(control));
            Vec::from_iter(target.map(|target| step(tool, [target, ("value", value)])))
        }
        "select" => {
            let selects = script
                .controls
                .iter()
                .filter(|named| !named.control.options.is_empty() && untouched(&named.control));
            let choose = |Named { name, control }: &Named| {
                step(tool, [("target", one_of(&[name])), ("value", one_of(&control.options))])
            };
            selects.map(choose).collect()
        }
        "press" => vec![step(tool, [("value", one_of(&["Enter", "Escape", "Tab"]))])],
        "scroll" => vec![step(tool, [("value", one_of(&["down", "up"]))])],
        _ => Vec::from_iter(declaration(tool).map(|declared| {
            let schema = declared.spec().schema;
            let required =
                schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let wanted = required.chain((tool == "read_page").then_some("query"));
            step(tool, wanted.map(|name| (name, schema["properties"][name].clone())))
        })),
    }
}

fn one_of(values: &[impl AsRef<str>]) -> Value {
    json!({ "type": "string", "enum": values.iter().map(AsRef::as_ref).collect::<Vec<_>>() })
}

fn step<'a>(tool: &str, arguments: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<String, Value> = std::iter::once(("tool", one_of(&[tool])))
        .chain(arguments)
        .map(|(name, schema)| (name.into(), schema))
        .collect();
    let required: Vec<String> = properties.keys().cloned().collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}
