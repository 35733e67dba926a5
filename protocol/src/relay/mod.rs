//! What the extension and a relay say to each other, and what Options shows of it.
//!
//! The tunnel only carries: a remote client's [`FromClient`] and the [`ToClient`] that answers it
//! are the ones that local clients use.

pub mod sync;

use serde::{Deserialize, Serialize};

use crate::{
    Timestamp,
    bridge::{FromClient, ToClient},
    provider::ModelName,
};

/// The tunnel's WebSocket subprotocol.
pub const SUBPROTOCOL: &str = "outrigger.1";
/// A page's WebSocket can set no header but the list of subprotocols, so the token goes there,
/// after this prefix.
pub const BEARER: &str = "bearer.";
/// The close code for a token that the relay does not know.
pub const REVOKED: u16 = 4401;
/// The largest message in a tunnel, which is room for a long full-page screenshot.
pub const MAX_MESSAGE_BYTES: usize = 16 << 20;
/// How often the extension pings. Chrome ends a worker whose socket is silent for 30 s.
pub const HEARTBEAT_MS: u64 = 20_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromBrowser {
    /// Sent first, and again when the profile is renamed.
    Name {
        name: String,
    },
    Ping,
    Client {
        connection: u32,
        message: ToClient,
    },
    Close {
        connection: u32,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToBrowser {
    Welcome {
        model: Option<SharedModel>,
    },
    Pong,
    Client {
        connection: u32,
        message: FromClient,
    },
    Gone {
        connection: u32,
    },
    /// Another of the account's browsers has changed a procedure.
    ProceduresChanged,
}

/// A model for which the relay's owner pays.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedModel {
    pub name: ModelName,
    /// Where the relay serves the provider's API.
    pub path: String,
}

/// Exchanges the code of a sign-in for tokens. The code is useless without the verifier, which
/// never left the extension.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claim {
    pub code: String,
    pub verifier: String,
    pub profile: String,
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Credentials {
    pub account: String,
    pub token: String,
    /// Good for the shared model alone, and for as long as `token` is.
    pub model_key: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    /// The relay's origin. It is kept after signing out.
    pub address: String,
    pub account: Option<String>,
    pub connected: bool,
    /// Why it is not connected, or why it was signed out.
    pub problem: Option<String>,
    pub model: Option<SharedModel>,
    pub syncs: bool,
    /// When procedures were last synced, or why they were not.
    pub synced: Option<Result<Timestamp, String>>,
    /// Recent attempts to reach the relay and the local bridge, newest first.
    pub attempts: Vec<Attempt>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attempt {
    pub at: Timestamp,
    pub link: Link,
    /// `None` if it worked.
    pub problem: Option<String>,
    /// How many attempts in a row ended this way.
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    Bridge,
    Relay,
}

/// Each replies with null. The effect arrives as a new [`State`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    SignIn {
        address: String,
    },
    SignOut,
    SetSync(bool),
    /// Makes the shared model the default.
    UseModel,
    /// Drops both links and makes them anew.
    Reset,
}
