//! The run loop, its modes and tiers, and the gate.
//!
//! Nothing here touches a browser API: the world is reached through the traits below and
//! [`gate::Authority`], so all of it is tested natively.

mod context;
mod conversation;
pub mod gate;
mod loops;
pub mod memory;
pub mod outside;
pub mod procedure;
mod profile;
mod prompt;
mod reply;
pub mod routing;
mod run;
pub mod search;
mod small;
mod toolset;

use async_trait::async_trait;
use protocol::{
    Timestamp,
    intent::Candidate,
    model::{Delta, ModelError, Prompt, Reply},
    output::Output,
    tools::{browser::BrowserCall, service::ServiceCall},
};

pub use crate::{
    conversation::{Conversation, Journal},
    profile::Profile,
    run::{Ending, Run, Task},
    toolset::callable,
};

#[async_trait(?Send)]
pub trait Model {
    async fn complete(
        &self,
        prompt: Prompt<'_>,
        on_delta: &mut dyn for<'a> FnMut(Delta<'a>),
    ) -> Result<Reply, ModelError>;
}

/// The executor, behind the gate.
#[async_trait(?Send)]
pub trait Browser {
    /// Runs a call. Also returns how long it took, without the time spent waiting for a person.
    async fn call(&self, call: BrowserCall) -> (Output, u64);
    async fn candidates(&self) -> Vec<Candidate>;
}

/// Lines from the memory of one domain.
pub struct Recollection {
    pub domain: String,
    pub lines: Vec<String>,
}

/// What the agent has beside the browser.
#[async_trait(?Send)]
pub trait Services {
    async fn call(&self, call: ServiceCall) -> Output;
    /// What is remembered of the current page's domain, if `is_new` accepts that domain.
    async fn recall(
        &self,
        request: &str,
        tokens: usize,
        is_new: &mut dyn for<'a> FnMut(&'a str) -> bool,
    ) -> Option<Recollection>;
    /// The user's notes about themselves.
    async fn notes(&self) -> Output;
    /// The tools that the current site and the user's servers offer.
    async fn outside_tools(&self) -> Vec<protocol::outside::Tool> {
        Vec::new()
    }
}

#[async_trait(?Send)]
pub trait Clock {
    fn now(&self) -> Timestamp;
    async fn sleep(&self, ms: u64);
}
