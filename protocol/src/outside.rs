//! Tools that sites and MCP servers offer, and the requests about them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{TabId, intent::Hint};

/// What the names of a site's tools start with. No server may be called this.
pub const SITE: &str = "site";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The bound page or its server card, by origin.
    Site(String),
    /// One of the user's servers, by name.
    Server(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    /// `site.NAME` or `SERVER.NAME`, so that none can pose as another's, or as one of ours.
    pub name: String,
    pub description: String,
    /// JSON text, since the browser's storage would reorder an object's keys.
    pub schema: String,
    pub hint: Hint,
    pub source: Source,
}

impl Tool {
    /// What its site or server calls it.
    pub fn own_name(&self) -> &str {
        self.name.split_once('.').map_or(&self.name, |(_, own)| own)
    }

    pub fn is_from_server(&self) -> bool {
        matches!(self.source, Source::Server(_))
    }

    pub fn schema(&self) -> Value {
        serde_json::from_str(&self.schema).unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Server {
    pub name: String,
    pub address: String,
    pub tools: Vec<Tool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// Whether sites' tools are offered.
    pub sites: bool,
    pub servers: Vec<Server>,
}

/// Each but the first replies with the new [`Setup`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Replies `Vec<Tool>`: what an agent on `tab` would be offered.
    Offered {
        tab: Option<TabId>,
    },
    Setup,
    AllowSites(bool),
    AddServer {
        name: String,
        address: String,
        token: String,
    },
    RefreshServer {
        name: String,
    },
    RemoveServer {
        name: String,
    },
}
