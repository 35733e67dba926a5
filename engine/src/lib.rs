//! The executor: tabs, frames, debugger, input, settling and tool handlers.

mod supervisor;

pub use supervisor::Supervisor;
