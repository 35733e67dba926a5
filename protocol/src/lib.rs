//! Types that cross a boundary: steps, tool declarations, messages and stored records.

pub mod approval;
pub mod audit;
#[cfg(feature = "tools")]
pub mod backup;
pub mod bridge;
pub mod chat;
pub mod file;
pub mod intent;
pub mod library;
pub mod login;
pub mod memory;
pub mod mode;
pub mod model;
pub mod output;
pub mod outside;
pub mod page;
pub mod panel;
pub mod procedure;
pub mod provider;
pub mod relay;
pub mod routing;
pub mod secrets;
pub mod settings;
pub mod step;
pub mod target;
pub mod text;
#[cfg(feature = "tools")]
pub mod tools;

/// The browser's own number for a tab.
pub type TabId = i32;

/// Milliseconds since the Unix epoch.
pub type Timestamp = u64;
