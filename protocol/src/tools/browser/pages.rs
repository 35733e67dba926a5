//! The arguments of the tools that act on, open and read pages.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    page::ExtractKind,
    step::{Step, scalar},
};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Act {
    pub steps: Vec<Step>,
    /// Run only if still at this URL, or on the page that gave this @ref
    pub guard: Option<String>,
    // For replays, which need the outcomes and nothing of the page.
    #[serde(skip)]
    pub quiet: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Navigate {
    pub url: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SwitchTab {
    #[serde(deserialize_with = "scalar")]
    #[schemars(with = "String")]
    pub tab: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CloseTab {
    #[serde(default, deserialize_with = "scalar")]
    pub tab: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Window {
    pub action: WindowAction,
    pub url: Option<String>,
    pub width: Option<u32>,
    pub height: Option<u32>,
    #[serde(default)]
    pub incognito: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WindowAction {
    Open,
    Resize,
    Minimize,
    Maximize,
    Close,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {
    pub target: Option<String>,
    pub max_tokens: Option<usize>,
    #[serde(default, deserialize_with = "scalar")]
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Find {
    pub query: String,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadPage {
    pub query: Option<String>,
    // For `read_file`, which reads an attached file in place of the page.
    #[serde(skip)]
    pub file: Option<String>,
    pub max_tokens: Option<usize>,
    #[serde(default, deserialize_with = "scalar")]
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Extract {
    pub kind: ExtractKind,
    pub target: Option<String>,
    /// Target of a Next control to follow
    pub next: Option<String>,
    pub max_pages: Option<usize>,
    pub max_tokens: Option<usize>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Screenshot {
    pub target: Option<String>,
    pub full_page: bool,
    /// x,y,width,height
    pub region: Option<String>,
    pub format: Option<ImageFormat>,
    /// Label controls with their refs
    pub refs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ImageFormat {
    Png,
    #[serde(alias = "jpg")]
    Jpeg,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InspectElement {
    pub target: String,
    #[serde(default)]
    pub highlight: bool,
}
