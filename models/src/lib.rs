//! Streaming adapters for model providers, behind one [`Client`].
//!
//! Nothing here touches a browser API or a clock, so it runs natively and in the worker alike.

mod adapters;
mod catalogue;
mod client;
mod draft;
mod endpoint;
mod events;
mod failure;
mod history;
mod json;
mod library;
mod schema;
mod settings;
mod think;

pub use client::Client;
pub use library::PullProgress;
