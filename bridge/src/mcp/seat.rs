//! Where the server's client sits, which decides whether it may use this machine's files.

use std::sync::Arc;

use protocol::bridge::{Hello, Request};
use serde_json::Value;

use crate::{
    Result,
    artifacts::Artifacts,
    client::{Caller, Client},
    uploads::Uploads,
};

#[allow(clippy::large_enum_variant, reason = "a server has only one")]
pub enum Seat {
    Local {
        caller: Caller,
        uploads: Uploads,
        artifacts: Artifacts,
    },
    /// Behind a relay. Nothing that it sends is read as a path, and nothing is saved for it.
    Remote {
        dialer: Arc<relay::Dialer>,
        hello: Hello,
    },
}

impl Seat {
    /// A remote client goes by the name of its token, and not by the one that it `claims`.
    pub fn client(&self, claims: &str, can_answer: bool) -> Result<Client> {
        match self {
            Seat::Local { caller, .. } => caller.client("mcp", claims, None, can_answer),
            Seat::Remote { dialer, hello } => {
                Ok(Client::through_tunnel(dialer.clone(), Hello { can_answer, ..hello.clone() }))
            }
        }
    }

    pub fn request(&self, tool: &str, arguments: Value) -> Result<Request> {
        match self {
            Seat::Local { uploads, .. } => uploads.call(tool, arguments),
            Seat::Remote { .. } => {
                Ok(Request::Call { tool: tool.into(), arguments, files: Vec::new() })
            }
        }
    }

    pub fn artifacts(&self) -> Option<&Artifacts> {
        match self {
            Seat::Local { artifacts, .. } => Some(artifacts),
            Seat::Remote { .. } => None,
        }
    }

    pub fn allows_everything(&self) -> bool {
        matches!(self, Seat::Local { caller, .. } if caller.yes)
    }

    pub fn about_uploads(&self) -> &'static str {
        match self {
            Seat::Local { .. } => "An upload step's value is a path in the working folder.",
            Seat::Remote { .. } => {
                "Files cannot be uploaded. A call whose connection breaks has an unknown outcome."
            }
        }
    }
}
