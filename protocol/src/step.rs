//! The one vocabulary of models, MCP clients, recordings and procedures.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;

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
    /// @e12 | Save | button "Save" | button "Delete" in "Invoice 7" | cell "Column" in "Row" | css:#id | xy:10,20
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[cfg_attr(
        feature = "tools",
        schemars(description = "Text, option, keys (Control+A), URL or file name. \
            scroll: up|down|top|bottom|pixels. drag: destination target. \
            wait: visible|hidden|attached. dialog: accept|dismiss|text")
    )]
    #[serde(default, deserialize_with = "scalar", skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(default, deserialize_with = "scalar", skip_serializing_if = "Option::is_none")]
    pub tab: Option<String>,
    /// ms
    #[serde(default, deserialize_with = "scalar", skip_serializing_if = "Option::is_none")]
    pub timeout: Option<String>,
}

impl Step {
    pub fn new(action: Action, target: Option<&str>, value: Option<&str>) -> Self {
        let (target, value) = (target.map(Into::into), value.map(Into::into));
        Self { action, target, value, tab: None, timeout: None }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// Reads a string, or a number or boolean that a model wrote without quotes.
pub(crate) fn scalar<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(input)? {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text)),
        Value::Array(_) | Value::Object(_) => Err(D::Error::custom("expected a string")),
        other => Ok(Some(other.to_string())),
    }
}
