//! The tools with which the panel's agent steers its own run.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Nothing;
use crate::{mode::Mode, step::scalar};

tools! {
    /// A call that the run loop answers itself.
    AgentCall {
        /// Show the user your plan for a job of several stages. Call it again, beside your next
        /// action, as stages finish.
        "set_plan" => SetPlan(SetPlan): Plan, Reads;
        /// Switch to another mode's tools.
        "request_mode" => RequestMode(RequestMode): Plan, Reads, Core;
        /// Ask the user for something that only they know or can do, and wait.
        "ask_user" => AskUser(AskUser): Plan, Reads, Core;
        /// Finish, with the answer or what was done.
        "done" => Done(Done): Plan, Reads, Core;
        /// Keep a fact about this site for later chats, if the job succeeds.
        "remember" => Remember(Remember): Plan, Reads;
        /// The user's saved details, such as an address, for the form on this page.
        "my_notes" => MyNotes(Nothing): Plan, Reads;
        /// Read an attached file: text, PDF, Word, a workbook or an image.
        "read_file" => ReadFile(ReadFile): Inspect, Reads;
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct SetPlan {
    pub steps: Vec<String>,
    /// How many are finished
    #[serde(default)]
    pub finished: usize,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct RequestMode {
    pub mode: Mode,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct AskUser {
    pub question: String,
    /// Items for them to tick
    #[serde(default)]
    pub choices: Vec<String>,
}

impl AskUser {
    /// The note of a run that has ended on a question.
    pub const WAITING: &str = "Waiting for your answer.";
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ReadFile {
    pub name: String,
    pub query: Option<String>,
    #[serde(default, deserialize_with = "scalar")]
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Done {
    /// Markdown, for the user
    pub summary: String,
    #[serde(default)]
    pub outcome: Claim,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Claim {
    #[default]
    Done,
    Partial,
    Blocked,
    Failed,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Remember {
    pub fact: String,
}
