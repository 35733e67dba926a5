//! Reads what sites and MCP servers say of their tools, and words it for a model.

pub mod cards;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use base64::prelude::*;
use protocol::{
    file::Image,
    intent::{Field, Hint},
    output::{Output, Status},
    outside::{SITE, Source, Tool},
    text::{clip, estimate_tokens},
};
use serde_json::{Map, Value};

/// Of one site or server.
pub const MAX_TOOLS: usize = 500;
const MAX_DESCRIPTION_CHARS: usize = 2_000;
const MAX_SCHEMA_BYTES: usize = 64 << 10;
const MAX_RESULT_CHARS: usize = 200_000;
/// What `call_tool` lists at once. Past it, the model narrows the list by name.
const LOOK_UP_TOKENS: usize = 4_000;

/// The name that a server's tools start with, from the one that the user typed.
pub fn server_name(typed: &str) -> Result<String, &'static str> {
    let words = typed.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    match words.collect::<Vec<_>>().join("-").to_lowercase() {
        name if name == SITE => Err("That name is taken by sites' tools. Choose another."),
        name if (1..=40).contains(&name.chars().count()) => Ok(name),
        _ => Err("Give the server a name of up to 40 letters or digits."),
    }
}

/// The tools of a `tools/list` or of WebMCP, without any that break the rules that both share.
pub fn tools(listed: &[Value], source: &Source) -> Vec<Tool> {
    let mut seen = BTreeSet::new();
    let tools = listed.iter().filter_map(|entry| tool(entry, source));
    tools.filter(|tool| seen.insert(tool.name.clone())).take(MAX_TOOLS).collect()
}

fn tool(entry: &Value, source: &Source) -> Option<Tool> {
    let is_fit = |name: &&str| {
        (1..=128).contains(&name.len())
            && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_.-".contains(&b))
    };
    let name = entry["name"].as_str().filter(is_fit)?;
    let mut schema = match &entry["inputSchema"] {
        Value::String(text) => serde_json::from_str(text).unwrap_or_default(),
        schema => schema.as_object().cloned().unwrap_or_default(),
    };
    Map::remove(&mut schema, "$schema");
    let says = |hint: &str| entry["annotations"][hint] == true;
    let hint = match () {
        _ if says("consequentialHint") => Hint::Irreversible,
        _ if says("readOnlyHint") => Hint::Reads,
        _ if says("destructiveHint") => Hint::Irreversible,
        _ => Hint::None,
    };
    let words = entry["description"].as_str().unwrap_or_default().split_whitespace();
    let prefix = match source {
        Source::Site(_) => SITE,
        Source::Server(name) => name,
    };
    Some(Tool {
        name: format!("{prefix}.{name}"),
        description: clip(&words.collect::<Vec<_>>().join(" "), MAX_DESCRIPTION_CHARS),
        schema: Some(Value::Object(schema).to_string())
            .filter(|text| text.len() <= MAX_SCHEMA_BYTES)?,
        hint,
        source: source.clone(),
    })
}

fn in_full(tool: &Tool) -> String {
    format!("{}: {} Arguments: {}", tool.name, tool.description, tool.schema)
}

/// The tools in as much detail as `tokens` allows.
pub fn listing(tools: &[Tool], tokens: usize) -> String {
    const MORE: &str = "For a tool's arguments, call_tool with the name ?NAME; ?WORD searches.";
    let brief = |tool: &Tool| format!("{}: {}", tool.name, clip(&tool.description, 80));
    let full = tools.iter().map(in_full).collect::<Vec<_>>().join("\n");
    let short = format!("{}\n{MORE}", tools.iter().map(brief).collect::<Vec<_>>().join("\n"));
    if let Some(text) = [full, short].into_iter().find(|text| estimate_tokens(text) <= tokens) {
        return text;
    }
    let mut left = tokens.saturating_sub(estimate_tokens(MORE) + 10);
    let fits =
        |name: &&str| left.checked_sub(estimate_tokens(name) + 1).map(|rest| left = rest).is_some();
    let names: Vec<&str> = tools.iter().map(|tool| tool.name.as_str()).take_while(fits).collect();
    format!("{} of {}: {}\n{MORE}", names.len(), tools.len(), names.join(", "))
}

/// Answers a `call_tool` whose name is a question, or is no tool's.
pub fn look_up(mut tools: Vec<Tool>, name: &str) -> Output {
    let Some(wanted) = name.strip_prefix('?').or(name.is_empty().then_some("")) else {
        let known = if tools.is_empty() { "none".into() } else { listing(&tools, 500) };
        return Output::failed(format!("There is no tool named {name} here. On offer:\n{known}"));
    };
    if let Some(tool) = tools.iter().find(|tool| tool.name == wanted) {
        return Output::done(in_full(tool));
    }
    let wanted = wanted.trim().to_lowercase();
    tools.retain(|tool| {
        format!("{} {}", tool.name, tool.description).to_lowercase().contains(&wanted)
    });
    match tools.is_empty() {
        true => Output::done("No such tool is on offer. Use the page itself."),
        false => Output::done(listing(&tools, LOOK_UP_TOKENS)),
    }
}

/// Checks what can be checked before anyone is asked to approve the call.
pub fn arguments(tool: &Tool, given: &Value) -> Result<Map<String, Value>, String> {
    let parsed = match given {
        Value::Null => Ok(Map::new()),
        Value::String(text) if text.trim().is_empty() => Ok(Map::new()),
        Value::String(text) => serde_json::from_str(text),
        other => serde_json::from_value(other.clone()),
    };
    let arguments =
        parsed.map_err(|error| format!("The arguments are not a JSON object: {error}."))?;
    let schema = tool.schema();
    let mut required =
        schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match required.find(|name| !arguments.contains_key(*name)) {
        Some(name) => Err(format!("The argument {name} is missing. {}", in_full(tool))),
        None => Ok(arguments),
    }
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// The arguments as a card shows them.
pub fn fields(arguments: &Map<String, Value>) -> Vec<Field> {
    let field = |(label, value): (&String, &Value)| Field {
        label: label.clone(),
        value: plain(value),
        secret: None,
    };
    arguments.iter().map(field).collect()
}

/// The headers in which MCP's current revision has a call repeat its tool's name, and each
/// argument whose schema names a header.
pub fn headers(tool: &Tool, arguments: &Value) -> Vec<(String, String)> {
    let mut headers = vec![("mcp-name".into(), tool.own_name().into())];
    mirror(&tool.schema(), arguments, &mut headers);
    headers
}

fn mirror(schema: &Value, value: &Value, headers: &mut Vec<(String, String)>) {
    if let Some(name) = schema["x-mcp-header"].as_str().filter(|_| !value.is_null()) {
        let text = plain(value);
        let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
            && text.trim() == text
            && !text.starts_with("=?base64?");
        let text =
            if is_plain { text } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(text)) };
        headers.push((format!("mcp-param-{name}"), text));
    }
    for (key, schema) in schema["properties"].as_object().into_iter().flatten() {
        mirror(schema, &value[key], headers);
    }
}

/// An MCP tool's result.
pub fn result(result: &Value) -> Output {
    if result["resultType"] == "input_required" {
        return Output::failed(
            "The tool needs further input of a kind that Outrigger cannot give.",
        );
    }
    let (mut lines, mut images) = (Vec::new(), Vec::new());
    for block in result["content"].as_array().into_iter().flatten() {
        let text = [&block["text"], &block["resource"]["text"], &block["uri"]]
            .into_iter()
            .find_map(Value::as_str);
        match (text, block["mimeType"].as_str(), block["data"].as_str()) {
            (Some(text), ..) => lines.push(text.to_owned()),
            (_, Some(mime @ ("image/png" | "image/jpeg" | "image/webp")), Some(data)) => {
                images.push(Image { mime: mime.into(), base64: data.into() })
            }
            _ => lines.push("(A part that is neither text nor a picture was left out.)".into()),
        }
    }
    if lines.is_empty() {
        lines.push(
            result.get("structuredContent").map_or("The tool returned no text.".into(), plain),
        );
    }
    let status = if result["isError"] == true { Status::Failed } else { Status::Done };
    Output { images, ..Output::new(status, clip(&lines.join("\n"), MAX_RESULT_CHARS)) }
}

/// A WebMCP tool's result, which many pages give in MCP's shape.
pub fn page_result(text: &str) -> Output {
    match serde_json::from_str::<Value>(text) {
        Ok(shaped) if shaped["content"][0]["type"].is_string() => result(&shaped),
        _ => Output::done(clip(text, MAX_RESULT_CHARS)),
    }
}
