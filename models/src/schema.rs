//! Rewrites JSON Schemas into the dialects that providers accept. Property order is kept.

use serde_json::{Map, Value, json};

use crate::json::Lenient;

/// Bounds on inlining, since a schema from a page may refer to itself.
const MOST_REFERENCES: usize = 256;
const DEEPEST_REFERENCE: usize = 8;

/// A tool's arguments: one object at the root, no references, and `anyOf` as the only union.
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

/// The same schema without `$ref`, `oneOf`, `allOf`, `const` or lists of types.
pub(crate) fn plain(root: &Value) -> Value {
    let mut schema = if root.is_object() { root.clone() } else { json!({}) };
    let mut budget = MOST_REFERENCES;
    inline(&mut schema, root, 0, &mut budget);
    visit(&mut schema, &mut |node| {
        for key in ["$schema", "$defs", "definitions"] {
            node.shift_remove(key);
        }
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

fn inline(schema: &mut Value, root: &Value, mut depth: usize, budget: &mut usize) {
    let Value::Object(node) = schema else { return };
    loop {
        if let Some(reference) = node.shift_remove("$ref") {
            let target = reference.text().strip_prefix('#').and_then(|path| root.pointer(path));
            if let Some(target) = target.filter(|_| depth < DEEPEST_REFERENCE && *budget > 0) {
                (depth, *budget) = (depth + 1, *budget - 1);
                merge(node, target);
            }
        } else if let Some(parts) = node.shift_remove("allOf") {
            parts.items().iter().for_each(|part| merge(node, part));
        } else {
            break;
        }
    }
    children(node).for_each(|child| inline(child, root, depth, budget));
}

fn merge(node: &mut Map<String, Value>, other: &Value) {
    for (key, value) in other.as_object().into_iter().flatten() {
        match (key.as_str(), node.get_mut(key), value) {
            ("properties", Some(Value::Object(own)), Value::Object(more)) => {
                own.extend(more.clone());
            }
            (_, None, _) => drop(node.insert(key.clone(), value.clone())),
            _ => {}
        }
    }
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
