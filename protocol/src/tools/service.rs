//! The tools that the worker builds on top of the executor, for the agent and for clients.

use schemars::JsonSchema;
use serde::Deserialize;

tools! {
    /// A call for the worker's own services.
    ServiceCall {
        /// Search the web. Cite the pages that you use.
        "web_search" => WebSearch(WebSearch): Search, Browses, Slow;
        /// Read a page and the same-site pages it links to, in hidden tabs.
        "crawl_page" => CrawlPage(CrawlPage): Search, Browses, Slow;
    }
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
