//! A chat as it is stored and shown.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    TabId, Timestamp,
    approval::{Approval, Decision},
    mode::{Mode, Tier},
    model::Usage,
    output::Status,
    procedure::{Repair, Report},
    provider::ModelName,
};

pub type ChatId = String;

/// Everything about a chat but its timeline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Chat {
    pub id: ChatId,
    /// Empty until the first message.
    pub title: String,
    pub updated: Timestamp,
    pub draft: String,
    /// The model picked for this chat, which overrides Settings.
    pub model: Option<ModelName>,
    /// Every change is forbidden.
    pub read_only: bool,
    pub mode: Mode,
    pub plan: Vec<PlanStep>,
    pub activity: Activity,
    pub usage: Usage,
    /// `usage`, by workload and model.
    pub spending: Vec<crate::routing::Spend>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlanStep {
    pub text: String,
    pub done: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Activity {
    #[default]
    Idle,
    /// Waiting for the model.
    Thinking,
    /// Waiting out the provider's rate limit.
    Backoff { until: Timestamp },
    /// Running the tool of the timeline's entry `entry`.
    Tool { entry: u32 },
    /// Waiting for an answer to a card.
    Approval,
    /// Waiting for the user to resume.
    Paused { reason: String },
}

/// A chat, with what is true of it only in the running browser.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChatState {
    pub chat: Chat,
    /// The tab that the agent works on.
    pub tab: Option<TabId>,
    /// The tier of the model in force; `None` until there is a model.
    pub tier: Option<Tier>,
    /// The names of the tools that the model is offered now.
    pub callable: Vec<String>,
}

/// One row of the timeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Its place in the timeline, from 0.
    pub index: u32,
    pub at: Timestamp,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Body {
    User {
        text: String,
        attachments: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        mentions: Vec<Mention>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        quote: Option<Quote>,
    },
    /// Markdown.
    Assistant {
        text: String,
    },
    Tool(ToolRow),
    /// A run that ends while a card waits leaves it denied.
    Approval {
        approval: Approval,
        decision: Option<Decision>,
    },
    Notice {
        text: String,
    },
    Repair(Repair),
    /// The end of a run. `note` says why, if it was not done.
    Ending {
        outcome: Outcome,
        note: String,
    },
}

impl Body {
    /// Whether this ends a run with a question for the user.
    #[cfg(feature = "tools")]
    pub fn awaits_reply(&self) -> bool {
        matches!(self, Body::Ending { note, .. } if note == crate::tools::agent::AskUser::WAITING)
    }

    /// A message of the user's with nothing beside its text.
    pub fn user(text: impl Into<String>) -> Self {
        Body::User { text: text.into(), attachments: Vec::new(), mentions: Vec::new(), quote: None }
    }
}

/// A tab that was named with @, and its address, since its number may be another's after a restart.
pub type Mention = (TabId, String);

/// Text that the user selected on a page. The page wrote it, so it never counts as their words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quote {
    pub origin: String,
    pub text: String,
}

impl std::fmt::Display for Quote {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "The text selected on {}:\n{}", self.origin, self.text)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolRow {
    pub name: String,
    pub arguments: Value,
    /// `None` while it runs.
    pub status: Option<Status>,
    pub result: String,
    /// Without the time spent waiting for a person.
    pub duration_ms: u64,
    /// Keys for `Request::Image`.
    pub images: Vec<String>,
    /// A key for `Request::Dataset`.
    pub dataset: Option<String>,
    /// The steps of an `act` as they really ran, from which a procedure can be saved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Report>,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Done,
    /// Some of the job is undone, or the claim of success is not borne out.
    Partial,
    /// It waits for the user: a question, a denial or a refusal.
    Blocked,
    Stopped,
    Failed,
    /// The worker or the browser ended in mid-run.
    Interrupted,
}

impl Outcome {
    pub fn label(self) -> &'static str {
        match self {
            Outcome::Done => "Done",
            Outcome::Partial => "Partly done",
            Outcome::Blocked => "Waiting for you",
            Outcome::Stopped => "Stopped",
            Outcome::Failed => "Failed",
            Outcome::Interrupted => "Interrupted",
        }
    }
}
