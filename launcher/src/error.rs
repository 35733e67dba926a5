//! What can go wrong in starting or driving a browser.

use std::{io, path::PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "No browser was found. Install Chrome or Chromium, or set OUTRIGGER_BROWSER to its \
         executable."
    )]
    NoBrowser,
    #[error("OUTRIGGER_BROWSER is `{0}`, which is not a program. Correct it or unset it.")]
    BadBrowser(PathBuf),
    #[error("Cannot use `{path}`: {cause}")]
    Path { path: PathBuf, cause: io::Error },
    #[error(
        "`{executable}` closed as it started. Check that no other browser has the profile open \
         and, unless it is headless, that there is a display. It said:\n{log}"
    )]
    Start { executable: PathBuf, log: String },
    #[error("The browser has closed.")]
    Closed,
    #[error("{method} failed: {message}")]
    Command { method: String, message: String },
    #[error("The script threw: {0}")]
    Script(String),
    #[error("Gave up waiting for {0}.")]
    Timeout(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    /// For `map_err`: names the path that an I/O error is about.
    pub(crate) fn at(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Error {
        |cause| Error::Path { path: path.into(), cause }
    }
}
