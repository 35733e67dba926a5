//! The record of everything that was done, or refused, in the user's browser.

use serde::{Deserialize, Serialize};

use crate::{Timestamp, output::Status};

/// The log keeps this many records, and drops the oldest beyond that.
pub const MAX_RECORDS: u32 = 20_000;

/// One step. It holds no typed value, and of an address only the origin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub at: Timestamp,
    /// Who asked: a chat's title, a client's name or a procedure's.
    pub who: String,
    /// The id of that chat or client.
    pub who_id: String,
    pub origin: String,
    pub action: String,
    pub ruling: Ruling,
    /// Written as unknown before the step runs, so that it is true even if the worker dies.
    pub outcome: Status,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    /// It needed no approval, or had a grant.
    Ran,
    Approved,
    Denied,
    /// A rule forbade it, or nobody could be asked.
    Refused,
}
