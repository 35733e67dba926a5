//! Typed bindings to the extension APIs.
//!
//! Every function goes through [`call`] and every event through [`listen`]; a module per API
//! adds the types.

mod invoke;
pub mod offscreen;
pub mod runtime;
pub mod storage;
pub mod tabs;

pub use invoke::{Error, Listener, Result, call, from_js, listen, to_js};
