//! What a tool call reports.

use serde::{Deserialize, Serialize};

use crate::file::{Dataset, Image};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Done,
    /// The gate or the user said no, and the step was not run.
    Refused,
    /// The step did not have its effect.
    Failed,
    /// The step may have taken effect, so it must not be repeated blindly.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    pub status: Status,
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Image>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dataset: Option<Dataset>,
}

impl Output {
    pub fn new(status: Status, text: impl Into<String>) -> Self {
        Self { status, text: text.into(), images: Vec::new(), dataset: None }
    }

    pub fn done(text: impl Into<String>) -> Self {
        Self::new(Status::Done, text)
    }

    pub fn failed(text: impl Into<String>) -> Self {
        Self::new(Status::Failed, text)
    }

    pub fn is_error(&self) -> bool {
        self.status != Status::Done
    }
}

/// How a result begins to say that a native dialog of this `kind` is open.
pub fn dialog_opened(kind: &str) -> String {
    format!("The page opened a dialog ({kind})")
}
