//! Finds a browser, starts it with the extension and speaks CDP to it over a pipe.

mod browser;
mod cdp;
mod error;
mod find;
mod options;
mod process;

pub use browser::Browser;
pub use cdp::{Cdp, Event, Events, Session};
pub use error::{Error, Result};
pub use find::find_browser;
pub use options::{Options, Profile};
pub use process::is_root;

/// The id that the key in the manifest gives the extension, wherever it is unpacked.
pub const EXTENSION_ID: &str = include_str!("../../manifest/id.txt").trim_ascii();

/// The address of one of the extension's files.
pub fn extension_url(path: &str) -> String {
    format!("chrome-extension://{EXTENSION_ID}/{path}")
}
