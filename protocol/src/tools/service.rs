//! The tools that the worker builds on top of the executor, for the agent and for clients.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Nothing;
use crate::procedure::Values;

tools! {
    /// A call for the worker's own services.
    ServiceCall {
        /// Call a site's or server's own tool. The name ? lists them.
        "call_tool" => CallTool(CallTool): Interact, Changes, Slow;
        /// Search the web. Cite the pages that you use.
        "web_search" => WebSearch(WebSearch): Search, Browses, Slow;
        /// Read a page and the same-site pages it links to, in hidden tabs.
        "crawl_page" => CrawlPage(CrawlPage): Search, Browses, Slow;
        /// Run a saved procedure.
        "run_procedure" => RunProcedure(RunProcedure): Plan, Changes, Slow;
        /// Saved procedures and their parameters.
        "list_procedures" => ListProcedures(Nothing): Plan, Reads;
        /// Save this chat's steps, or yaml, for replay.
        "save_procedure" => SaveProcedure(SaveProcedure): Plan, Browses;
    }
}

// The schema asks for text, since some providers refuse an object with free keys. An object is
// taken too.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CallTool {
    pub name: String,
    /// A JSON object
    #[serde(default)]
    #[schemars(with = "String", !default)]
    pub arguments: serde_json::Value,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WebSearch {
    pub query: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CrawlPage {
    pub url: String,
    /// What to look for
    pub query: Option<String>,
    pub depth: Option<u32>,
    pub max_pages: Option<usize>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SaveProcedure {
    pub name: String,
    /// {params: [x], steps: [act steps, using "{{x}}"]}
    pub yaml: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunProcedure {
    pub name: String,
    /// param=value
    #[serde(default, deserialize_with = "pairs")]
    #[schemars(with = "Vec<String>")]
    pub values: Values,
    /// A CSV or XLSX file, to run once for each row
    pub rows: Option<String>,
}

/// The schema asks for a list, since some providers refuse an object with free keys. The object
/// that many models write anyway is taken too.
fn pairs<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Values, D::Error> {
    use serde::de::Error;
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "values must be a list of param=value")]
    enum Given {
        List(Vec<String>),
        Object(Map<String, Value>),
    }
    let split = |pair: &String| match pair.split_once('=') {
        Some((name, value)) => Ok((name.trim().into(), value.into())),
        None => Err(Error::custom(format!("{pair} is not param=value"))),
    };
    let text = |(name, value): (String, Value)| {
        crate::step::scalar(value)
            .map_err(Error::custom)
            .map(|text| Some((name, text?)))
            .transpose()
    };
    match Given::deserialize(input)? {
        Given::List(list) => list.iter().map(split).collect(),
        Given::Object(object) => object.into_iter().filter_map(text).collect(),
    }
}
