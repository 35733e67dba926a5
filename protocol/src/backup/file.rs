//! Reads and writes the file: a whole export, or settings that someone wrote by hand.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::{Map, Value, json};
use url::Url;

use super::{Backup, FORMAT, Rows};
use crate::settings::Settings;

pub(super) const SENSITIVE: &str = "sensitiveHosts";
pub(super) const EXEMPT: &str = "exemptHosts";

/// An object's members in order. A map would silently drop the first of two with one name.
struct Members(Vec<(String, Value)>);

impl<'de> Visitor<'de> for Members {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, r#"an object such as {{"{SENSITIVE}": ["example.com"]}}"#)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for Members {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Members(Vec::new()))
    }
}

impl Backup {
    pub fn to_file(&self, rows: Rows) -> String {
        let mut file = json!({ "outrigger": FORMAT });
        let parts = json!(self).as_object_mut().map(std::mem::take).unwrap_or_default();
        for (name, part) in parts {
            file[name] = part;
        }
        file["database"] = rows.into_iter().collect();
        format!("{file:#}")
    }

    /// An error is worded for the user.
    pub fn from_file(text: &str) -> Result<(Backup, Rows), String> {
        let text = text.trim_start_matches('\u{feff}');
        let Members(members) =
            serde_json::from_str(text).map_err(|error| not_json(text, &error))?;
        if !members.iter().any(|(name, _)| name == "outrigger") {
            return Ok((Backup { settings: settings(members)?, ..Backup::default() }, Vec::new()));
        }
        let mut file: Map<String, Value> = members.into_iter().collect();
        if file["outrigger"] != FORMAT {
            return Err("The file is from a newer Outrigger. Update, then import it.".into());
        }
        let rows = match file.remove("database") {
            Some(Value::Object(rows)) => rows.into_iter().collect(),
            None => Vec::new(),
            Some(_) => return Err("The export is damaged: `database` is no object.".into()),
        };
        let backup: Backup = serde_json::from_value(file.into())
            .map_err(|error| format!("The export is damaged: {error}."))?;
        Ok((Backup { settings: settings(backup.settings)?, ..backup }, rows))
    }
}

fn not_json(text: &str, error: &serde_json::Error) -> String {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default().trim();
    match line {
        _ if text.trim().is_empty() => "The file is empty.".into(),
        _ if ["//", "/*", "#", "```"].iter().any(|mark| line.starts_with(mark)) => {
            format!("Delete line {}: JSON allows no comments or code fences.", error.line())
        }
        _ => format!("The file is not the JSON that Outrigger reads: {error}."),
    }
}

/// Checks settings, and gives each the name and form in which it is stored.
fn settings(
    members: impl IntoIterator<Item = (String, Value)>,
) -> Result<Map<String, Value>, String> {
    let defaults = json!(Settings::default());
    let known: Vec<&str> =
        defaults.as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
    let letters = |name: &str| name.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    let mut settings = Map::new();
    for (written, value) in members.into_iter().filter(|(name, _)| name != "$schema") {
        let name =
            *known.iter().find(|name| letters(name) == letters(&written)).ok_or_else(|| {
                format!("There is no setting `{written}`. These exist: {}.", known.join(", "))
            })?;
        let value = match name {
            SENSITIVE | EXEMPT => hosts(&value).map(Value::from),
            _ => Settings::deserialize(json!({ name: value }))
                .map(|_| value)
                .map_err(|error| format!("{error}.")),
        };
        let value = value.map_err(|error| format!("In `{written}`: {error}"))?;
        if settings.insert(name.into(), value).is_some() {
            return Err(format!("`{name}` stands twice in the file. Merge the two."));
        }
    }
    Ok(settings)
}

fn hosts(value: &Value) -> Result<Vec<String>, String> {
    match value {
        Value::Null => Ok(Vec::new()),
        Value::String(typed) => host_patterns(typed),
        Value::Array(items) => Ok(items.iter().map(hosts).collect::<Result<Vec<_>, _>>()?.concat()),
        other => Err(format!("{other} is not a host. Write a list of hosts, each in quotes.")),
    }
}

/// Reads host patterns as people paste them: several at once, or as whole addresses.
pub fn host_patterns(typed: &str) -> Result<Vec<String>, String> {
    let pattern = |word: &str| {
        let (scheme, rest) = word.split_once("://").unwrap_or(("https", word));
        let url = Url::parse(&format!("https://{rest}")).ok();
        let is_web = ["http", "https", "*"].contains(&scheme.to_lowercase().as_str());
        let host = url.as_ref().and_then(Url::host_str).filter(|_| is_web);
        host.map(|host| host.trim_matches('.').replace("%2A", "*"))
            .filter(|host| host.chars().all(|c| c.is_ascii_alphanumeric() || "*.-_[]:".contains(c)))
            .filter(|host| host.contains(char::is_alphanumeric))
            .ok_or(format!("“{word}” is not a host. Write it like example.com or *.example.com."))
    };
    let words = typed.split(|c: char| c.is_whitespace() || ",;".contains(c));
    words.filter(|word| !word.is_empty()).map(pattern).collect()
}
