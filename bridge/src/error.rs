//! What can go wrong between a client and the extension.

use std::{io, path::Path};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each of these means that the request was not sent.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Could not use {path}: {cause}.")]
    File { path: String, cause: io::Error },
    #[error("Could not find your home folder. Set OUTRIGGER_HOME.")]
    NoHome,
    #[error(
        "No browser has connected yet. Run `outrigger install` and open the Outrigger panel \
         in your browser; `outrigger doctor` names the broken link. For a private \
         browser, use --launch."
    )]
    NoProfile,
    #[error("There is no profile named \"{name}\". Known profiles: {known}.")]
    UnknownProfile { name: String, known: String },
    #[error("There is no default profile. Choose one with --profile: {known}.")]
    NoDefault { known: String },
    #[error("Several profiles are named \"{name}\". Rename one in the extension, or use: {ids}.")]
    AmbiguousProfile { name: String, ids: String },
    #[error(
        "The browser profile \"{0}\" is not connected, and nothing was sent to any other. Open \
         it, or run `outrigger doctor`."
    )]
    NotConnected(String),
    #[error("The browser profile \"{name}\" is closed, and cannot be started. {cause}")]
    Start { name: String, cause: Box<Error> },
    #[error(
        "This client is not paired yet. Ask the user to open the Outrigger panel and allow the \
         client with the code {0}, then call again."
    )]
    Unpaired(String),
    #[error("The browser turned this client away: {0}")]
    Rejected(String),
    #[error("Cannot upload {path}: {cause}.")]
    Upload { path: String, cause: String },
    #[error("The private browser has closed, or its extension does not answer.")]
    PrivateGone,
    #[error(transparent)]
    Relay(#[from] relay::Error),
    #[error(transparent)]
    Launch(#[from] launcher::Error),
    #[error(transparent)]
    TooLarge(#[from] protocol::bridge::TooLarge),
}

/// Names the file that an I/O error is about.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::File { path: path.display().to_string(), cause })
    }
}
