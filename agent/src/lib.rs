//! The run loop, its modes and tiers, and the gate.
//!
//! Nothing here touches a browser API: the world is reached through the traits below and
//! [`gate::Authority`], so all of it is tested natively.

mod context;
mod conversation;
pub mod gate;
mod loops;
mod profile;
mod prompt;
mod reply;
mod run;
mod small;
mod toolset;

use async_trait::async_trait;
use protocol::{
    Timestamp,
    intent::Candidate,
    model::{Delta, ModelError, Prompt, Reply},
    output::Output,
    tools::browser::BrowserCall,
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

#[async_trait(?Send)]
pub trait Clock {
    fn now(&self) -> Timestamp;
    async fn sleep(&self, ms: u64);
}
