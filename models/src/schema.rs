//! Rewrites JSON Schemas into the dialects that providers accept. Property order is kept.

use serde_json::{Map, Value, json};

use crate::json::Lenient;

/// A tool's arguments: one object at the root, and `anyOf` as the only union.
pub(crate) fn for_tool(schema: &Value) -> Value {
    let mut schema = plain(schema);
    let variants = schema.as_object_mut().and_then(|root| root.shift_remove("anyOf"));
    let mut properties = schema["properties"].as_object().cloned().unwrap_or_default();
    for variant in variants.iter().flat_map(Lenient::items) {
        for (name, property) in variant["properties"].as_object().into_iter().flatten() {
            let known = properties.entry(name).or_insert_with(|| property.clone());
            if known != property {
                *known = json!({ "anyOf": [known.take(), property] });
            }
        }
    }
    schema["type"] = "object".into();
    schema["properties"] = properties.into();
    schema
}

/// Gemini's dialect, in which an object must list properties and may say nothing of others.
pub(crate) fn for_gemini(mut schema: Value) -> Value {
    visit(&mut schema, &mut |node| {
        node.shift_remove("additionalProperties");
        if is_object(node) && property_names(node).is_empty() {
            node.shift_remove("type");
            node.shift_remove("properties");
            describe(node, "A JSON object.");
        }
    });
    schema
}

/// The dialect of constrained decoding in the cloud: closed objects and no bounds.
pub(crate) fn closed(schema: &Value) -> Value {
    let mut schema = plain(schema);
    visit(&mut schema, &mut |node| {
        if is_object(node) {
            node.insert("additionalProperties".into(), false.into());
        }
        for bound in ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"] {
            if let Some(limit) = node.shift_remove(bound) {
                describe(node, &format!("({bound} {limit})"));
            }
        }
    });
    schema
}

/// OpenAI's named format. It enforces a schema only if every property is required.
pub(crate) fn openai_format(schema: &Value) -> Value {
    let mut schema = closed(schema);
    let mut strict = schema["type"] == "object";
    visit(&mut schema, &mut |node| {
        let required = node.get("required").map_or(0, |names| names.items().len());
        strict &= required == property_names(node).len();
    });
    json!({ "name": "reply", "strict": strict, "schema": schema })
}

/// The same schema without `oneOf`, `const` or lists of types. Ours have no references, and those
/// of sites and servers reach a model only as text.
pub(crate) fn plain(root: &Value) -> Value {
    let mut schema = root.clone();
    visit(&mut schema, &mut |node| {
        node.shift_remove("$schema");
        if let Some(variants) = node.shift_remove("oneOf") {
            node.insert("anyOf".into(), variants);
        }
        if let Some(value) = node.shift_remove("const") {
            node.insert("enum".into(), json!([value]));
        }
        if node.get("enum").is_some_and(|values| values.items().iter().all(Value::is_string)) {
            node.insert("type".into(), "string".into());
        }
        split_types(node);
        // OpenAI refuses an array that says nothing of its items.
        if node.get("type").is_some_and(|name| name == "array") {
            node.entry("items").or_insert_with(|| json!({}));
        }
    });
    schema
}

fn split_types(node: &mut Map<String, Value>) {
    let Some(Value::Array(types)) = node.get("type").cloned() else { return };
    let description = node.shift_remove("description");
    let rest = Value::Object(std::mem::take(node));
    let variants = types.into_iter().map(|name| {
        let mut variant = if name == "null" { json!({}) } else { rest.clone() };
        variant["type"] = name;
        variant
    });
    node.insert("anyOf".into(), variants.collect());
    node.extend(description.map(|text| ("description".into(), text)));
}

fn visit(schema: &mut Value, change: &mut dyn FnMut(&mut Map<String, Value>)) {
    if let Value::Object(node) = schema {
        change(node);
        children(node).for_each(|child| visit(child, change));
    }
}

fn children(node: &mut Map<String, Value>) -> impl Iterator<Item = &mut Value> {
    node.iter_mut().flat_map(|(key, value)| match (key.as_str(), value) {
        ("properties", Value::Object(named)) => named.values_mut().collect(),
        ("anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(list)) => {
            list.iter_mut().collect()
        }
        ("items" | "additionalProperties", one) => vec![one],
        _ => Vec::new(),
    })
}

fn is_object(node: &Map<String, Value>) -> bool {
    node.get("type").is_some_and(|name| name == "object")
}

fn property_names(node: &Map<String, Value>) -> Vec<&String> {
    node.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys).collect()
}

fn describe(node: &mut Map<String, Value>, more: &str) {
    let known = node.get("description").map_or("", Lenient::text);
    node.insert("description".into(), format!("{known} {more}").trim_start().into());
}
