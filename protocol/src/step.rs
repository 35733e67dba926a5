//! The one vocabulary of models, MCP clients, recordings and procedures.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Click,
    DoubleClick,
    RightClick,
    Hover,
    Focus,
    Check,
    Uncheck,
    Submit,
    Fill,
    Type,
    Paste,
    Select,
    Press,
    KeyDown,
    KeyUp,
    MouseDown,
    MouseUp,
    Scroll,
    Drag,
    Upload,
    Wait,
    Navigate,
    Back,
    Forward,
    Reload,
    Stop,
    Dialog,
    Login,
}

// A step as it is written: flat and all strings, because providers disagree about unions.
// This is not a doc comment, which would be sent to the model as part of the schema.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub action: Action,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tab: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<String>,
}
