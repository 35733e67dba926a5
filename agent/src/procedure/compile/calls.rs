//! The lines that reach the executor: steps and tool calls.

use protocol::{
    step::{Action, Step},
    tools::{Declaration, browser::BrowserCall},
};
use serde_json::Value;

use super::{Compiler, Sort};
use crate::procedure::{
    Kind, extracts_text, suggest,
    yaml::{Fields, Node, Parsed, Shape},
};

pub const STEP_KEYS: [&str; 5] = ["action", "target", "value", "tab", "timeout"];

/// The names of the actions, as the `act` tool's schema gives them.
pub static ACTIONS: std::sync::LazyLock<Vec<&'static str>> = std::sync::LazyLock::new(|| {
    let act =
        BrowserCall::DECLARATIONS.iter().find(|tool| tool.name == "act").expect("act is declared");
    let schema: &'static Value = Box::leak(Box::new(act.spec().schema));
    let names = schema["properties"]["steps"]["items"]["properties"]["action"]["enum"].as_array();
    names.into_iter().flatten().filter_map(Value::as_str).collect()
});

/// The browser's tools but `act`, which is what the steps themselves are.
fn tools() -> impl Iterator<Item = &'static Declaration> {
    BrowserCall::DECLARATIONS.iter().filter(|tool| tool.name != "act")
}

fn tool(name: &str) -> Option<&'static Declaration> {
    tools().find(|tool| tool.name == name)
}

pub fn tool_names() -> Vec<&'static str> {
    tools().map(|tool| tool.name).collect()
}

/// Milliseconds, also from `5s`.
pub fn timeout(fields: &Fields) -> Parsed<Option<String>> {
    let Some(node) = fields.get("timeout") else { return Ok(None) };
    let text = node.text()?.trim().trim_end_matches("ms");
    let (digits, unit) = text.strip_suffix('s').map_or((text, 1), |seconds| (seconds, 1000));
    let count: u32 = digits
        .trim()
        .parse()
        .map_err(|_| node.mistake("Give the timeout in milliseconds, such as 5000."))?;
    Ok(Some((u64::from(count) * unit).to_string()))
}

impl Compiler {
    pub(super) fn call(&mut self, fields: &Fields) -> Parsed<Kind> {
        if fields.get("tool").is_some() {
            return self.tool_call(fields, "tool");
        }
        if let Some(node) = fields.get("action") {
            let name = node.text()?.trim().to_lowercase();
            return match serde_json::from_value(name.as_str().into()) {
                Ok(action) => self.step(action, fields),
                Err(_) if tool(&name).is_some() => self.tool_call(fields, "action"),
                Err(_) => Err(node
                    .mistake(format!("`{name}` is not an action. {}", suggest(&name, &ACTIONS)))),
            };
        }
        match fields.entries.first() {
            Some((name, _, Node { shape: Shape::Map(_) | Shape::Empty, .. }))
                if tool(name).is_some() =>
            {
                self.tool_call(fields, name)
            }
            _ => Err(Self::unknown(fields)),
        }
    }

    fn step(&self, action: Action, fields: &Fields) -> Parsed<Kind> {
        use Action::*;
        fields.allow(&STEP_KEYS)?;
        if matches!(
            action,
            Click
                | DoubleClick
                | RightClick
                | Hover
                | Focus
                | Check
                | Uncheck
                | Select
                | Drag
                | Wait
        ) {
            fields.need("target")?;
        }
        if matches!(
            action,
            Fill | Type
                | Paste
                | Select
                | Press
                | KeyDown
                | KeyUp
                | Drag
                | Upload
                | Navigate
                | Dialog
        ) {
            fields.need("value")?;
        }
        let value = |node| match action {
            Drag => self.target(node),
            Fill | Type => self.text(node),
            _ => self.public_text(node),
        };
        let step = Step {
            action,
            target: fields.get("target").map(|node| self.target(node)).transpose()?,
            value: fields.get("value").map(value).transpose()?,
            tab: fields.optional("tab")?,
            timeout: timeout(fields)?,
        };
        Ok(Kind::Step { step, span: fields.get("target").and_then(|node| node.span.clone()) })
    }

    /// The tool is named under `key`, or is `key` itself, with its arguments beneath.
    fn tool_call(&mut self, fields: &Fields, key: &str) -> Parsed<Kind> {
        let subject = fields.need(key)?;
        let (name, nest) = match key {
            "tool" | "action" => (
                subject.text()?.trim(),
                ["arguments", "args"].into_iter().find(|nest| fields.get(nest).is_some()),
            ),
            _ => (key, Some(key)),
        };
        let Some(declared) = tool(name) else {
            let fix = suggest(name, &tool_names());
            return Err(subject.mistake(format!("`{name}` is not a tool of procedures. {fix}")));
        };
        let mut given = Fields { node: fields.node, entries: fields.entries.clone() };
        given.entries.retain(|entry| entry.0 != key && entry.0 != "as");
        if let Some(nest) = nest {
            fields.allow(&[key, nest, "as"])?;
            given = fields.need(nest)?.fields()?;
        }
        let schema = declared.spec().schema;
        let known: Vec<&str> = schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|all| all.keys().map(String::as_str))
            .collect();
        given.allow(&known)?;
        let arguments = self.object(&given, &schema)?;
        if let Some(Err(error)) = BrowserCall::parse(name, &arguments) {
            return Err(fields.node.mistake(error.to_string()));
        }
        let has_rows = name == "extract" && !extracts_text(&arguments);
        let sort = if has_rows { Sort::Table } else { Sort::Value };
        let keep = fields.get("as").map(|node| self.define(node, sort)).transpose()?;
        Ok(Kind::Tool { name: declared.name, arguments, keep })
    }

    fn object(&self, fields: &Fields, schema: &Value) -> Parsed<Value> {
        let entry = |(key, _, node): &(&str, &Node, &Node)| {
            let value = match *key {
                "target" | "next" => self.target(node)?.into(),
                _ => self.argument(node, &schema["properties"][key])?,
            };
            Ok((key.to_string(), value))
        };
        fields.entries.iter().map(entry).collect::<Parsed<_>>().map(Value::Object)
    }

    /// Gives text the type that the tool's schema asks for.
    fn argument(&self, node: &Node, schema: &Value) -> Parsed<Value> {
        Ok(match (&node.shape, schema["type"].as_str()) {
            (Shape::Map(_), _) => self.object(&node.fields()?, schema)?,
            (Shape::List(items), _) => items
                .iter()
                .map(|item| self.argument(item, &schema["items"]))
                .collect::<Parsed<_>>()?,
            (_, Some("boolean")) => node.flag()?.into(),
            (_, Some("integer" | "number")) => Value::Number(
                node.text()?.parse().map_err(|_| node.mistake("A number is expected here."))?,
            ),
            (Shape::Text(text), None) if !text.contains("{{") => {
                text.parse().unwrap_or_else(|_| text.as_str().into())
            }
            _ => self.public_text(node)?.into(),
        })
    }
}
