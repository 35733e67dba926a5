//! Procedures as they are stored and shown, and the requests about them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    TabId, Timestamp,
    chat::{ChatId, Outcome},
    file::File,
    intent::Secret,
    output::Status,
    step::Step,
};

/// Values by the name of their parameter.
pub type Values = BTreeMap<String, String>;

/// How one step went, with a target that finds the same element on a later visit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// It has no value if the control is secret.
    pub step: Step,
    pub status: Status,
    pub text: String,
    pub tab: Option<TabId>,
    /// The tab's address before the step.
    pub url: String,
    /// The control's name.
    pub label: String,
    pub secret: Option<Secret>,
    /// The target missed or tied, or a wait timed out, so nothing was sent.
    pub unresolved: bool,
}

/// What a content script tells the recorder of one thing that the user did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gesture {
    pub step: Step,
    pub url: String,
    pub label: String,
    pub secret: Option<Secret>,
}

/// A procedure as it is edited. One that is not stored yet has no id.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub id: String,
    pub name: String,
    pub domain: String,
    /// The YAML, which need not repeat the name and domain.
    pub body: String,
}

/// Who wrote a procedure. What someone else wrote is shown to the user before its first run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    User,
    Import,
    Model,
    Client(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saved {
    pub draft: Draft,
    pub author: Author,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Param {
    pub name: String,
    pub description: String,
    pub example: String,
    pub default: Option<String>,
    /// Its value is never shown or stored.
    pub secret: bool,
}

/// What a procedure needs and does, as read from its steps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    pub description: String,
    pub params: Vec<Param>,
    pub sites: Vec<String>,
    pub effects: Vec<String>,
    pub steps: usize,
    pub uses_model: bool,
    pub uploads: bool,
}

/// A mistake in a procedure's text, and how to mend it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("Line {line}, column {column}: {message}")]
pub struct Mistake {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    pub saved: Saved,
    pub outline: Result<Outline, Mistake>,
    pub schedules: Vec<Scheduled>,
}

/// A step that a model mended, as a change to the procedure's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repair {
    /// `None` if the procedure came from a file, and is not stored here.
    pub procedure: Option<String>,
    pub line: usize,
    pub before: String,
    pub after: String,
    pub saved: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rhythm {
    Every {
        minutes: u32,
    },
    /// At this many minutes past local midnight.
    At {
        minute: u32,
    },
}

/// Which changes of a value that was read are worth a notification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Watch {
    Changes,
    Falls,
    Rises,
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schedule {
    /// Empty until it is stored.
    pub id: String,
    pub procedure: String,
    pub values: Values,
    pub rhythm: Rhythm,
    /// The days on which it runs, from Monday.
    pub days: [bool; 7],
    pub watch: Watch,
    pub enabled: bool,
}

/// A schedule, with what has come of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scheduled {
    pub schedule: Schedule,
    pub next: Timestamp,
    /// What the last good run read.
    pub seen: Values,
    /// Newest first.
    pub history: Vec<PastRun>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PastRun {
    pub at: Timestamp,
    pub state: RunState,
    pub note: String,
    /// The run's timeline, which is kept if the run needs a look.
    pub chat: Option<ChatId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    Missed,
    Running,
    Ended(Outcome),
}

/// What is going on, for every open page. It is sent again whenever a procedure changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Desk {
    /// The procedure whose parameters the panel is to ask for.
    pub offered: Option<String>,
    /// How many steps the recording under way holds.
    pub recording: Option<usize>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Start {
    pub id: String,
    pub values: Values,
    /// A CSV or XLSX file: the procedure runs once for each row.
    pub rows: Option<File>,
    pub files: Vec<File>,
    /// The tab shown beside the panel.
    pub shown: Option<TabId>,
}

/// Each variant names the type of its reply; the others reply with null.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Replies `Vec<Listed>`: all of them, or those that suit the page at `url`.
    List {
        url: Option<String>,
    },
    /// Replies `Result<Outline, Mistake>`.
    Check {
        body: String,
    },
    /// Replies with the stored [`Draft`].
    Save(Draft),
    /// Replies with the stored [`Draft`], as does `Import`.
    Duplicate {
        id: String,
    },
    Import(File),
    /// Replies with the whole YAML.
    Export {
        id: String,
    },
    Delete {
        id: String,
    },
    /// Replies [`Desk`].
    Desk,
    /// Has the panel ask for a procedure's parameters, or stop asking.
    Offer {
        id: Option<String>,
    },
    /// Starts a replay in a fresh chat. Replies with its `ChatId`.
    Replay(Start),
    /// Stores the steps that worked in a chat. Replies with the stored [`Draft`].
    FromChat {
        chat: ChatId,
    },
    Record {
        tab: TabId,
    },
    /// Replies with the stored [`Draft`], or null if it is not to be kept.
    StopRecording {
        keep: bool,
    },
    AcceptRepair {
        chat: ChatId,
        entry: u32,
    },
    SaveSchedule(Schedule),
    DeleteSchedule {
        id: String,
    },
    /// Has the panel show the timeline of a scheduled run.
    ShowRun {
        chat: ChatId,
    },
    /// Runs a schedule now, beside its usual times.
    RunSchedule {
        id: String,
    },
}
