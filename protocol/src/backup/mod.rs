//! The file that holds a user's data, or just some settings, and what importing it changes.

mod file;
mod plan;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use file::host_patterns;
pub use plan::{Edit, Plan};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::secrets::names_credential;

/// The version of the file's layout.
pub const FORMAT: u64 = 1;

/// The browser cannot hold a longer text.
pub const MAX_FILE_MEGABYTES: u32 = 500;

/// Rows travel in messages of about this size, well under what a port carries.
pub const BATCH_BYTES: usize = 4 << 20;

/// Chats, their files and the log: keys of the database, each with its value.
pub type Rows = Vec<(String, Value)>;

/// Everything in a file but its [`Rows`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Backup {
    pub settings: Map<String, Value>,
    /// The values of the small records, by key.
    pub records: BTreeMap<String, Value>,
    /// Still encrypted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub logins: Option<Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    /// Replies [`Backup`].
    Export { secrets: bool },
    /// Replies the next [`Rows`], and none after the last.
    ExportRows { after: String },
    /// Replies [`Review`], and changes nothing.
    Review { backup: Backup },
    /// `confirmed` has the text of each choice that the user ticked.
    Import { backup: Backup, confirmed: Vec<String>, passphrase: String },
    /// Adds the rows that are not here yet.
    ImportRows { rows: Rows },
}

/// What an import would do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review {
    /// What comes in as it is.
    pub additions: Vec<String>,
    /// What gives someone a power, or replaces something, and so needs a tick.
    pub choices: Vec<String>,
    /// The file's logins are under another passphrase than ours.
    pub needs_passphrase: bool,
}

/// Whether a record only informs: it starts nothing, permits nothing and holds no key.
fn is_plain(key: &str) -> bool {
    key == "notes" || ["memory/", "procedure/"].iter().any(|kind| key.starts_with(kind))
}

/// Whether a name ends as that of a key does.
fn names_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    ["key", "secret", "token", "password", "headers"].iter().any(|end| name.ends_with(end))
}

/// An address without the login or key that is written in it, if it has one.
fn without_credentials(text: &str) -> Option<String> {
    let whole = url::Url::parse(text).ok().filter(|url| url.scheme().starts_with("http"))?;
    let mut bare = whole.clone();
    bare.set_username("").and(bare.set_password(None)).ok()?;
    // Services run their own words into the name, as in `appKey`.
    let is_key = |name: &str| names_secret(name) || names_credential(name);
    if whole.query_pairs().any(|(name, _)| is_key(&name)) {
        let harmless = whole.query_pairs().filter(|(name, _)| !is_key(name));
        bare.query_pairs_mut().clear().extend_pairs(harmless);
    }
    (bare != whole).then(|| bare.into())
}

/// `value` without the fields that are named like a key.
fn without_secrets(value: &Value) -> Value {
    let is_secret =
        |name: &str, value: &Value| (value.is_string() || value.is_object()) && names_secret(name);
    match value {
        Value::Object(fields) => fields
            .iter()
            .filter(|(name, value)| !is_secret(name, value))
            .map(|(name, value)| (name, without_secrets(value)))
            .collect(),
        Value::Array(items) => items.iter().map(without_secrets).collect(),
        Value::String(text) => without_credentials(text).map_or_else(|| value.clone(), Value::from),
        other => other.clone(),
    }
}

impl Backup {
    /// Leaves out keys, tokens and logins.
    pub fn without_secrets(mut self) -> Self {
        if let Value::Object(settings) = without_secrets(&self.settings.clone().into()) {
            self.settings = settings;
        }
        for (_, value) in self.records.iter_mut().filter(|(key, _)| !is_plain(key)) {
            *value = without_secrets(value);
        }
        Self { logins: None, ..self }
    }
}
