//! Choices that a tool's caller makes and the content script carries out.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ExtractKind {
    Table,
    List,
    Links,
    Form,
    Images,
    Meta,
    Text,
    Html,
    Value,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum DataAction {
    #[default]
    Get,
    Set,
    Remove,
    Clear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Alteration {
    Css,
    Remove,
    SetAttribute,
    RemoveAttribute,
    AddClass,
    RemoveClass,
}
