//! Tools that the worker builds on top of the executor.

use protocol::{output::Output, tools::service::ServiceCall};

use crate::{
    outside::{self, Audience},
    procedures, search,
    supervision::Supervised,
};

pub async fn call(browser: Supervised<'_>, call: ServiceCall) -> Output {
    let report = |result: crate::Result<Output>| {
        result.unwrap_or_else(|error| Output::failed(error.to_string()))
    };
    match call {
        ServiceCall::ListProcedures(_) => report(procedures::tools::list().await),
        ServiceCall::SaveProcedure(save) => report(procedures::tools::save(browser, save).await),
        ServiceCall::RunProcedure(run) => report(procedures::tools::run(browser, run).await),
        ServiceCall::CallTool(call) => outside::call(browser, call, Audience::Client).await,
        ServiceCall::WebSearch(search) => search::web_search(browser, &search.query).await,
        ServiceCall::CrawlPage(crawl) => search::crawl(browser, crawl).await,
    }
}
