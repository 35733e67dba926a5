//! The tools that only outside clients have.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Nothing;

tools! {
    /// A call that the worker answers without the executor.
    ClientCall {
        /// Hand a whole task to the browser's own agent, and wait for its result.
        "chat" => Chat(Chat): Plan, Changes;
        /// What the browser's own agent is doing, and which tabs you hold.
        "get_agent_state" => GetAgentState(Nothing): Plan, Reads;
        /// Your latest actions, with the gate's decisions and the outcomes.
        "get_session_log" => GetSessionLog(GetSessionLog): Plan, Reads;
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Chat {
    pub task: String,
    /// Page to start on
    pub url: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetSessionLog {
    pub limit: Option<usize>,
}
