//! The executor: tabs, frames, debugger, input, settling and tool handlers.
//!
//! - `browser` keeps what the browser tells us about each leased tab.
//! - `page` reaches into a tab's frames: it finds targets, sends input and waits for effects.
//! - `steps` runs the step vocabulary, and `tools` answers each tool.

mod browser;
mod call;
mod documents;
mod failure;
mod page;
mod redact;
mod session;
mod steps;
mod supervisor;
mod tools;

pub use browser::Engine;
pub use documents::read_document;
pub use session::{Session, SessionEvent, SessionState};
pub use supervisor::Supervisor;
