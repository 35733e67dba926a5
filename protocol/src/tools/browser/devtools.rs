//! The arguments of the devtools mode's tools.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    page::{Alteration, DataAction},
    step::scalar,
};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Console {
    /// Text or level to match
    pub filter: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Network {
    pub filter: Option<String>,
    pub id: Option<usize>,
    /// Ask to show credentials
    pub reveal: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Evaluate {
    pub script: String,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Cookies {
    pub action: DataAction,
    pub name: Option<String>,
    #[serde(deserialize_with = "scalar")]
    pub value: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Storage {
    pub action: DataAction,
    pub area: StorageArea,
    #[serde(alias = "key")]
    pub name: Option<String>,
    #[serde(deserialize_with = "scalar")]
    pub value: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StorageArea {
    #[default]
    Local,
    Session,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SiteState {
    pub action: SiteStateAction,
    pub name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SiteStateAction {
    Save,
    Restore,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Emulate {
    pub device: Option<Device>,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub user_agent: Option<String>,
    pub color_scheme: Option<ColorScheme>,
    /// 1 is 100%
    pub zoom: Option<f64>,
    pub javascript: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Device {
    Iphone,
    Android,
    Ipad,
    Desktop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ColorScheme {
    Light,
    Dark,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditPage {
    pub action: Alteration,
    pub target: Option<String>,
    pub name: Option<String>,
    #[serde(default, deserialize_with = "scalar")]
    pub value: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BlockResources {
    /// image, font, media, script, stylesheet, or URL patterns with *
    pub patterns: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Downloads {
    pub action: DownloadAction,
    pub id: Option<i32>,
    pub url: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DownloadAction {
    #[default]
    List,
    Wait,
    Cancel,
    Save,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cdp {
    pub method: String,
    // Declared as text, because some providers refuse an object with no listed properties. An
    // object is accepted too.
    /// JSON object
    #[serde(default)]
    #[schemars(with = "Option<String>")]
    pub params: serde_json::Value,
}
