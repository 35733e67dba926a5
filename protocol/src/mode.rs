//! The agent's modes, and the tiers that decide how many tools it sees.

use serde::{Deserialize, Serialize};

/// What the agent is doing. Every tool belongs to one mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Plan,
    Interact,
    Navigate,
    Inspect,
    Search,
    Devtools,
}

impl Mode {
    pub const ALL: [Mode; 6] =
        [Mode::Plan, Mode::Interact, Mode::Navigate, Mode::Inspect, Mode::Search, Mode::Devtools];

    pub fn name(self) -> &'static str {
        match self {
            Mode::Plan => "plan",
            Mode::Interact => "interact",
            Mode::Navigate => "navigate",
            Mode::Inspect => "inspect",
            Mode::Search => "search",
            Mode::Devtools => "devtools",
        }
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Mode::Plan => "Work out the steps, ask, and finish",
            Mode::Interact => "Click, type and choose on the page",
            Mode::Navigate => "Open pages and manage tabs",
            Mode::Inspect => "Read and search the page",
            Mode::Search => "Search the web",
            Mode::Devtools => "Console, network, storage and scripts",
        }
    }
}

/// How much of the tool catalogue a model sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Small,
    Medium,
    Large,
}

impl Tier {
    pub const ALL: [Tier; 3] = [Tier::Small, Tier::Medium, Tier::Large];

    pub fn name(self) -> &'static str {
        match self {
            Tier::Small => "small",
            Tier::Medium => "medium",
            Tier::Large => "large",
        }
    }
}
