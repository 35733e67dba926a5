//! Where things are kept. Small records that the user manages are in `chrome.storage.local`;
//! chats, files and the log are in IndexedDB, so that they cannot crowd those out.

mod db;
pub mod records;

pub use db::Db;

/// Shows the user why a record could not be read.
fn or_report<T>(record: crate::Result<T>) -> Option<T> {
    record.inspect_err(|error| crate::worker::worker().views.report(error)).ok()
}
