//! The executor: tabs, frames, debugger, input, settling and tool handlers.

mod session;
mod supervisor;

pub use session::{Engine, Session, SessionEvent, SessionState};
pub use supervisor::Supervisor;
