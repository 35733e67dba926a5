//! Streaming adapters for model providers, behind one [`Client`].
//!
//! The network and the clock are behind [`transport::Transport`], so all of it runs natively and
//! in the worker alike.

mod adapters;
mod catalogue;
mod client;
mod draft;
mod endpoint;
mod events;
mod failure;
mod history;
mod json;
pub mod langfuse;
mod library;
#[cfg(not(target_arch = "wasm32"))]
mod native;
mod schema;
mod settings;
mod think;
pub mod transport;

pub use client::Client;
pub use history::without_images;
pub use library::PullProgress;
