//! Messages between the executor and the content script.

mod choices;

pub use choices::*;
