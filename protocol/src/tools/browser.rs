//! The tools that the executor runs.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::step::Step;

tools! {
    /// A call for the executor.
    BrowserCall {
        /// Run steps in order, stopping at the first that fails, and return what changed.
        "act" => Act(Act): Interact, Changes, Core, Slow;
        /// Go to a URL in the current tab and return its snapshot.
        "navigate" => Navigate(Navigate): Navigate, Browses, Core, Slow;
        /// The page's text and controls, viewport first.
        "snapshot" => Snapshot(Snapshot): Inspect, Reads, Core;
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Act {
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Navigate {
    pub url: String,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {
    pub target: Option<String>,
    pub max_tokens: Option<usize>,
    pub cursor: Option<String>,
}
