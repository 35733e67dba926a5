//! Saved logins: what our pages ask of the worker about them.

use serde::{Deserialize, Serialize};

use crate::TabId;

/// The port that a page with automatic filling opens when it shows a password field.
pub const AUTOFILL_PORT: &str = "autofill";

pub const SHORTEST_PASSPHRASE: usize = 8;

/// Each replies [`Logins`]. No reply holds a password.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    List,
    /// Sets the first passphrase or, while unlocked, another.
    SetPassphrase {
        passphrase: String,
    },
    Unlock {
        passphrase: String,
    },
    Lock,
    /// Replaces a login of the same site and user name. An empty `name` gets a neutral one.
    Add {
        site: String,
        name: String,
        credentials: Credentials,
    },
    /// Saves what is typed into a tab's sign-in form.
    Capture {
        tab: TabId,
    },
    SetAutomatic {
        id: String,
        automatic: bool,
    },
    Delete {
        id: String,
    },
    /// Deletes every login with the passphrase, for a user who has forgotten it.
    Reset,
}

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Credentials {
    pub username: String,
    pub password: String,
}

impl std::fmt::Debug for Credentials {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Credentials")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", content = "logins", rename_all = "snake_case")]
pub enum Logins {
    NoPassphrase,
    Locked,
    Unlocked(Vec<Login>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Login {
    pub id: String,
    /// What a model is told of it.
    pub name: String,
    pub origin: String,
    pub username: String,
    /// It is filled in whenever its site shows a sign-in form.
    pub automatic: bool,
}
