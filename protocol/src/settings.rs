//! The user's settings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    mode::Tier,
    provider::{Account, ModelName, Provider},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// The model of new chats.
    pub model: Option<ModelName>,
    /// `None` derives the tier from the model.
    pub tier: Option<Tier>,
    pub accounts: BTreeMap<Provider, Account>,
    /// Host patterns that are never read or acted on, beside the built-in ones.
    pub sensitive_hosts: Vec<String>,
    /// Host patterns to which the sensitive-site rules do not apply.
    pub exempt_hosts: Vec<String>,
    /// What clients call this browser profile. Empty for a generated name.
    pub profile_name: String,
    /// Nothing is remembered or recalled.
    pub memory_off: bool,
    pub search: Search,
    pub routing: crate::routing::Routing,
}

impl Settings {
    pub fn account(&self, provider: Provider) -> Account {
        self.accounts.get(&provider).cloned().unwrap_or_default()
    }
}

/// Where `web_search` looks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Search {
    pub engine: SearchEngine,
    /// The address of the user's SearXNG.
    pub address: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SearchEngine {
    #[default]
    DuckDuckGo,
    Google,
    Bing,
    Searxng,
}
