//! The native `outrigger` program. It holds no browser logic: clients reach the extension's one
//! executor and gate through a host that the browser starts.

mod artifacts;
mod cli;
pub mod client;
mod deadlines;
mod error;
pub mod home;
mod host;
pub mod install;
mod launch;
mod listing;
mod mcp;
pub mod private;
pub mod profile;
mod restart;
mod socket;
pub mod uploads;
mod wording;

pub use cli::main;
pub use error::{Error, Result};

/// Holds the key of the model that `run` uses, or that `relay` shares.
const KEY_VARIABLE: &str = "OUTRIGGER_API_KEY";
