//! `{{placeholders}}`. A value is put in after parsing, escaped for the place where it lands, so
//! it is never read as syntax.

use protocol::{
    step::{Action, Step},
    target::{Named, Target},
};
use serde_json::Value;

/// Finds the value of a name, or says why there is none.
pub type Lookup<'a> = &'a dyn Fn(&str) -> Result<String, String>;

enum Piece<'a> {
    Text(&'a str),
    Name(&'a str),
}

fn pieces(mut text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some((before, rest)) = text.split_once("{{") {
        pieces.push(Piece::Text(before));
        let name = rest.find(['{', '}']).filter(|end| *end > 0 && rest[*end..].starts_with("}}"));
        let (piece, used) = match name {
            Some(end) => (Piece::Name(rest[..end].trim()), end + 2),
            None => (Piece::Text("{{"), if rest.starts_with("{{") { 2 } else { 0 }),
        };
        pieces.push(piece);
        text = &rest[used..];
    }
    pieces.push(Piece::Text(text));
    pieces
}

pub fn names(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).into_iter().filter_map(|piece| match piece {
        Piece::Name(name) => Some(name),
        Piece::Text(_) => None,
    })
}

/// A template that means just `text`.
pub fn literal(text: &str) -> String {
    text.replace("{{", "{{{{")
}

/// `escape` is given the text so far and the value.
fn fill(
    template: &str,
    lookup: Lookup,
    escape: impl Fn(&str, String) -> String,
) -> Result<String, String> {
    pieces(template).into_iter().try_fold(String::new(), |filled, piece| {
        let more = match piece {
            Piece::Text(text) => text.into(),
            Piece::Name(name) => escape(&filled, lookup(name)?),
        };
        Ok(filled + &more)
    })
}

pub fn text(template: &str, lookup: Lookup) -> Result<String, String> {
    fill(template, lookup, |_, value| value)
}

fn escape_all(value: &str, keep: &str, escape: impl Fn(char) -> String) -> String {
    let safe = |c: char| c.is_ascii_alphanumeric() || keep.contains(c);
    value.chars().map(|c| if safe(c) { c.into() } else { escape(c) }).collect()
}

/// A value at the very start is the address or its base. Anywhere else it is one component.
pub fn address(template: &str, lookup: Lookup) -> Result<String, String> {
    let percent = |c: char| c.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect();
    fill(template, lookup, |before, value| match before {
        "" => value,
        "http://" | "https://" => escape_all(&value, "-._:", percent),
        // Browsers resolve these segments even when they are escaped once.
        _ if before.ends_with('/') && matches!(&*value, "." | "..") => value.replace('.', "%252E"),
        _ => escape_all(&value, "-._~", percent),
    })
}

pub fn target(template: &str, lookup: Lookup) -> Result<String, String> {
    if !template.contains("{{") {
        return Ok(template.into());
    }
    // An empty name or scope would match more than the author meant.
    let part = |part: &str| match text(part, lookup)? {
        filled if filled.trim().is_empty() && !part.is_empty() => {
            Err(format!("{part} is empty, so it names nothing."))
        }
        filled => Ok(filled),
    };
    let filled = match template.parse::<Target>().map_err(|error| error.to_string())? {
        Target::Named(Named { role, name, within }) => Target::Named(Named {
            role,
            name: part(&name)?,
            within: within.as_deref().map(part).transpose()?,
        }),
        Target::Css(selector) => Target::Css(fill(&selector, lookup, |_, value| {
            escape_all(&value, "-_", |c| format!("\\{:06x} ", c as u32))
        })?),
        other => other,
    };
    Ok(filled.to_string())
}

pub fn step(step: &Step, lookup: Lookup) -> Result<Step, String> {
    let value = match step.action {
        Action::Navigate => address,
        Action::Drag => target,
        _ => text,
    };
    Ok(Step {
        target: step.target.as_deref().map(|text| target(text, lookup)).transpose()?,
        value: step.value.as_deref().map(|text| value(text, lookup)).transpose()?,
        ..step.clone()
    })
}

/// Fills a tool's arguments. `key` is the name that `value` stands under.
pub fn arguments(key: &str, value: &Value, lookup: Lookup) -> Result<Value, String> {
    let unicode = |c: char| format!("\\u{{{:x}}}", c as u32);
    Ok(match value {
        Value::String(template) => match key {
            "url" => address(template, lookup)?,
            "target" | "next" => target(template, lookup)?,
            // Inside any kind of string these escapes are that text. Outside they are no code.
            "script" => fill(template, lookup, |_, value| escape_all(&value, "", unicode))?,
            _ => text(template, lookup)?,
        }
        .into(),
        Value::Array(items) => {
            items.iter().map(|item| arguments(key, item, lookup)).collect::<Result<_, _>>()?
        }
        Value::Object(fields) => Value::Object(
            fields
                .iter()
                .map(|(key, item)| Ok((key.clone(), arguments(key, item, lookup)?)))
                .collect::<Result<_, String>>()?,
        ),
        other => other.clone(),
    })
}
