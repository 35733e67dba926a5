//! Tools that the worker builds on top of the executor.

use protocol::{output::Output, tools::service::ServiceCall};

use crate::{search, supervision::Supervised};

pub async fn call(browser: Supervised<'_>, call: ServiceCall) -> Output {
    match call {
        ServiceCall::WebSearch(search) => search::web_search(browser, &search.query).await,
        ServiceCall::CrawlPage(crawl) => search::crawl(browser, crawl).await,
    }
}
