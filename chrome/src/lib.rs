//! Typed bindings to the extension APIs.
//!
//! Every function goes through [`call`] and every event through [`listen`]; a module per API
//! adds the types.

pub mod cookies;
pub mod debugger;
pub mod downloads;
mod invoke;
pub mod navigation;
pub mod offscreen;
pub mod runtime;
pub mod storage;
pub mod tabs;

pub use invoke::{Error, Listener, Result, call, from_js, listen, to_js};

/// Makes a call whose result is not needed. Like [`call`], it is made at once.
pub fn run<A: serde::Serialize>(
    path: &str,
    arguments: A,
) -> impl Future<Output = Result<()>> + use<A> {
    let called = call::<serde::de::IgnoredAny, A>(path, arguments);
    async move { called.await.map(drop) }
}
