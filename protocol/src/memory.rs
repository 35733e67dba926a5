//! What the agent remembers of sites, and the user's notes about themselves.

use serde::{Deserialize, Serialize};

use crate::{Timestamp, chat::ChatId};

/// One finished job on one site.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory {
    pub id: String,
    /// The registrable domain or, for an address or localhost, the host and port.
    pub domain: String,
    /// Where it was learnt.
    pub origin: String,
    pub chat: ChatId,
    pub summary: String,
    /// The addresses and targets that succeeded, in order. They hold no typed value.
    pub worked: Vec<String>,
    pub at: Timestamp,
    /// How many jobs were merged into it.
    pub times: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    /// Replies `Vec<Memory>`.
    List,
    Edit {
        domain: String,
        id: String,
        summary: String,
    },
    Delete {
        domain: String,
        id: String,
    },
    /// Deletes a domain's memories or, with `None`, all.
    Clear {
        domain: Option<String>,
    },
    /// Replies `String`.
    Notes,
    SaveNotes {
        notes: String,
    },
}
