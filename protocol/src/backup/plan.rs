//! Works out what an import changes. It deletes nothing, and whatever grants a power or replaces
//! something waits for the user's tick. So does any kind of record that is not known to be plain.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Backup, Review,
    file::{EXEMPT, SENSITIVE},
    is_plain, without_secrets,
};
use crate::{approval::Grant, procedure::Author};

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Adds to a list of hosts.
    Host {
        list: &'static str,
        host: Value,
    },
    /// Sets a setting, or the entry of one.
    Setting {
        path: Vec<String>,
        value: Value,
    },
    Record {
        key: String,
        value: Value,
    },
}

impl Edit {
    /// Makes the change in `settings`, if it is one of theirs.
    pub fn apply(&self, settings: &mut Value) {
        match self {
            Edit::Host { list, host } => {
                settings[list].as_array_mut().into_iter().for_each(|hosts| hosts.push(host.clone()))
            }
            Edit::Setting { path, value } => {
                *path.iter().fold(settings, |part, name| &mut part[name]) = value.clone()
            }
            Edit::Record { .. } => {}
        }
    }
}

#[derive(Debug, Default)]
pub struct Plan {
    /// Each with the name of its kind.
    additions: Vec<(String, Edit)>,
    /// Each with the text that the user ticks.
    choices: Vec<(String, Edit)>,
}

impl Plan {
    /// What `file` would change in the data that is `here`.
    pub fn new(file: &Backup, here: &Backup) -> Self {
        let mut plan = Self::default();
        for (name, value) in &file.settings {
            let current = here.settings.get(name).unwrap_or(&Value::Null);
            match (name.as_str(), value) {
                (SENSITIVE, _) => plan.hosts(SENSITIVE, value, current),
                (EXEMPT, _) => plan.hosts(EXEMPT, value, current),
                ("accounts", Value::Object(accounts)) => {
                    for (provider, account) in accounts {
                        plan.setting(&[name, provider], account, &current[provider]);
                    }
                }
                _ => plan.setting(&[name], value, current),
            }
        }
        for (key, value) in &file.records {
            plan.record(key, value, here.records.get(key));
        }
        plan
    }

    fn hosts(&mut self, list: &'static str, hosts: &Value, current: &Value) {
        let mut seen: BTreeSet<&str> = strings(current).collect();
        for host in strings(hosts).filter(|host| seen.insert(host)) {
            let edit = Edit::Host { list, host: host.into() };
            match list {
                SENSITIVE => self.additions.push(("Sensitive sites".into(), edit)),
                _ => self
                    .choices
                    .push((format!("Let the agent work on {host}, even if it is sensitive"), edit)),
            }
        }
    }

    /// An entry is replaced whole, so that a stored key never goes to an address from a file.
    fn setting(&mut self, path: &[&String], value: &Value, current: &Value) {
        if value.is_null() || is_same(value, current) {
            return;
        }
        let path: Vec<String> = path.iter().map(|name| name.to_string()).collect();
        let is_unset = current.is_null() || current == "";
        let is_harmless = matches!(path[0].as_str(), "model" | "tier" | "profileName");
        let verb = if is_unset { "Set" } else { "Replace your" };
        let text = format!("{verb} {}: {}", path.join(" → "), without_secrets(value));
        let edit = Edit::Setting { path, value: value.clone() };
        match is_unset && is_harmless {
            true => self.additions.push(("Settings".into(), edit)),
            false => self.choices.push((text, edit)),
        }
    }

    fn record(&mut self, key: &str, value: &Value, current: Option<&Value>) {
        let kind = key.split('/').next().unwrap_or_default();
        let mut stored = value.clone();
        if let ("procedure", Some(procedure)) = (kind, stored.as_object_mut()) {
            // The user reviews such a procedure before its first run.
            procedure.insert("author".into(), json!(Author::Import));
        }
        if current.is_some_and(|current| is_same(value, current) || stored == *current) {
            return;
        }
        let edit = Edit::Record { key: key.into(), value: stored };
        let text = match kind {
            _ if is_plain(key) && current.is_none() => {
                let label = match kind {
                    "memory" => "Memories",
                    "procedure" => "Procedures",
                    _ => "Personal notes",
                };
                return self.additions.push((label.into(), edit));
            }
            _ if is_plain(key) => format!("Replace your {key} with the file's"),
            // One that is stored under another's key could not be revoked.
            "grant" => match Grant::deserialize(value) {
                Ok(grant) if grant.key() == key => {
                    format!("Always allow on {}: {}", grant.origin, grant.effect.label())
                }
                _ => return,
            },
            "client" if value["id"].as_str() != key.strip_prefix("client/") => return,
            "client" => format!(
                "Let the program {} use this browser{}",
                value["name"],
                if value["answers_approvals"] == true { " and approve its own steps" } else { "" }
            ),
            "schedule" => format!("Run by itself on a schedule: {}", without_secrets(value)),
            _ => format!("Add {key}: {}", without_secrets(value)),
        };
        // Two choices that read alike could not be ticked apart.
        let alike = self.choices.iter().filter(|(other, _)| other.starts_with(&text)).count();
        self.choices
            .push((if alike == 0 { text } else { format!("{text} ({})", alike + 1) }, edit));
    }

    pub fn review(&self) -> Review {
        let mut counts = BTreeMap::<&str, usize>::new();
        for (kind, _) in &self.additions {
            *counts.entry(kind).or_default() += 1;
        }
        Review {
            additions: counts.iter().map(|(kind, count)| format!("{kind}: {count}")).collect(),
            choices: self.choices.iter().map(|(text, _)| text.clone()).collect(),
            needs_passphrase: false,
        }
    }

    /// The additions, and the choices whose text is `confirmed`.
    pub fn edits(self, confirmed: &[String]) -> Vec<Edit> {
        let chosen = self.choices.into_iter().filter(|(text, _)| confirmed.contains(text));
        self.additions.into_iter().chain(chosen).map(|(_, edit)| edit).collect()
    }
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// An export without keys must not take away those that are here.
fn is_same(value: &Value, current: &Value) -> bool {
    value == current || *value == without_secrets(current)
}
