//! Searching and crawling through the user's own browser, behind the caller's gate.

mod crawl;
mod scout;

use protocol::output::Output;
use serde_json::json;

pub use self::crawl::crawl;
use self::scout::Scout;
use crate::{supervision::Supervised, worker::worker};

/// About ten results with their snippets.
const RESULT_TOKENS: usize = 2_000;

pub async fn web_search(browser: Supervised<'_>, query: &str) -> Output {
    let address = match agent::search::address(&worker().settings.get().search, query) {
        Ok(address) => address,
        Err(problem) => return Output::failed(problem),
    };
    let scout = Scout::new(browser);
    let results = async {
        scout.call("navigate", json!({ "url": address })).await?;
        scout.call("read_page", json!({ "max_tokens": RESULT_TOKENS * 2 })).await
    };
    match results.await {
        Ok(page) => {
            let text = agent::search::results(&page.text, &address, RESULT_TOKENS);
            browser.gate.note_addresses(&text.links.join(" "));
            Output::done(text.markdown)
        }
        Err(failure) => failure,
    }
}
