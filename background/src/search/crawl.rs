//! Follows a page's links, several at a time, within limits of depth, pages and time.

use std::cell::RefCell;

use agent::search::Frontier;
use futures::future;
use protocol::{output::Output, tools::service::CrawlPage};
use serde_json::json;

use super::Scout;
use crate::{platform, supervision::Supervised};

const MAX_DEPTH: u32 = 3;
const MAX_PAGES: usize = 30;
const DEFAULT_PAGES: usize = 8;
/// More tabs than this at once would slow the user's own.
const TABS: usize = 4;
/// Leaves time to reply within a slow tool's deadline.
const TIME_MS: u64 = 50_000;
/// Shared among the pages.
const TOKENS: usize = 6_000;

pub async fn crawl(browser: Supervised<'_>, crawl: CrawlPage) -> Output {
    let (depth, max_pages) = (crawl.depth.unwrap_or(1), crawl.max_pages.unwrap_or(DEFAULT_PAGES));
    if depth > MAX_DEPTH || !(1..=MAX_PAGES).contains(&max_pages) {
        return Output::failed(format!(
            "A crawl takes a depth of at most {MAX_DEPTH}, and 1 to {MAX_PAGES} pages."
        ));
    }
    let query = crawl.query.as_deref();
    let scouts: [Scout; TABS] = std::array::from_fn(|_| Scout::new(browser));
    let frontier = RefCell::new(Frontier::new(query, max_pages));
    let pages = RefCell::new(Vec::new());

    let visit = async |scout: &Scout<'_>, address: &str, follow: bool| {
        scout.call("navigate", json!({ "url": address })).await?;
        let page = scout
            .call("read_page", json!({ "query": query, "max_tokens": TOKENS / max_pages }))
            .await?;
        pages.borrow_mut().push(page.text);
        if follow
            && let Some(links) = scout
                .call("extract", json!({ "kind": "links" }))
                .await
                .ok()
                .and_then(|links| links.dataset)
        {
            let address = scout.address().await;
            frontier.borrow_mut().add(&address, &links.rows);
        }
        Ok::<(), Output>(())
    };
    // The first page goes alone, so that the gate asks about its site only once.
    if let Err(failure) = visit(&scouts[0], &crawl.url, depth > 0).await {
        return failure;
    }
    let rest = async {
        for level in 1..=depth {
            let addresses = frontier.borrow_mut().next_level();
            browser.gate.note_addresses(&addresses.join(" "));
            let queue = RefCell::new(addresses.iter());
            let next = || queue.borrow_mut().next();
            let work = async |scout| {
                while let Some(address) = next() {
                    if let Err(failure) = visit(scout, address, level < depth).await {
                        pages
                            .borrow_mut()
                            .push(format!("{address} was not read: {}", failure.text));
                    }
                }
            };
            future::join_all(scouts.iter().map(work)).await;
        }
    };
    let timed_out = platform::within(TIME_MS, rest).await.is_none();
    let mut parts = pages.take();
    match frontier.borrow().unvisited() {
        _ if timed_out => parts
            .push(format!("The crawl stopped after {} s, so pages are missing.", TIME_MS / 1000)),
        0 => {}
        left => parts.push(format!(
            "{left} more linked pages were not read. Raise max_pages, or narrow the query."
        )),
    }
    Output::done(parts.join("\n\n---\n\n"))
}
