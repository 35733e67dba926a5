//! The kinds of task, and their division into a half for tuning and a half for reporting.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::jobs;

/// The MiniWoB++ tasks of one to five clicks, fills and selections that need no pixels, dragging,
/// timing or arithmetic. Changing this list moves tasks between the halves.
const MINIWOB: [&str; 30] = [
    "choose-list",
    "click-button",
    "click-button-sequence",
    "click-checkboxes",
    "click-collapsible",
    "click-collapsible-2",
    "click-dialog",
    "click-dialog-2",
    "click-link",
    "click-option",
    "click-scroll-list",
    "click-tab",
    "click-tab-2",
    "click-test",
    "click-test-2",
    "click-widget",
    "enter-date",
    "enter-password",
    "enter-text",
    "enter-text-2",
    "enter-time",
    "focus-text",
    "focus-text-2",
    "login-user",
    "multi-layouts",
    "multi-orderings",
    "navigate-tree",
    "read-table",
    "unicode-test",
    "use-autocomplete",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Half {
    Tuning,
    HeldOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Suite {
    MiniWob,
    Jobs,
}

#[derive(Clone, Copy, Debug)]
pub struct Kind {
    pub suite: Suite,
    pub name: &'static str,
}

impl Half {
    /// In each suite's alphabetical order, the first, third and so on are for tuning.
    pub fn kinds(self) -> Vec<Kind> {
        let of = |suite, mut names: Vec<&'static str>| {
            names.sort_unstable();
            let half = names.into_iter().skip(usize::from(self == Half::HeldOut)).step_by(2);
            half.map(move |name| Kind { suite, name })
        };
        let jobs = jobs::ALL.iter().map(|(name, _)| *name).collect();
        of(Suite::MiniWob, MINIWOB.to_vec()).chain(of(Suite::Jobs, jobs)).collect()
    }
}
