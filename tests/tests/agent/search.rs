//! Searching and crawling in hidden tabs.

use outrigger_tests::{Reply, ScriptedModel, Site, client::Bridge, eventually, turn};
use protocol::{
    approval::Decision,
    chat::Outcome,
    settings::{Search, SearchEngine},
};
use serde_json::json;

use crate::{Stage, change_settings};

#[tokio::test]
async fn a_search_from_a_private_page_asks_once_and_its_results_open_freely() {
    let (inbox, engine, source) = (Site::start(), Site::start(), Site::start());
    let article = source.page("/tides", "<h1>Tides</h1><p>The moon causes them.");
    engine.page(
        "/search",
        format!(
            "<main><h3><a href='{article}'>All about tides</a></h3><p>Why the sea rises.</main>"
        ),
    );
    let link = article.clone();
    let model = ScriptedModel::turns([
        turn(|_| Reply::call("web_search", json!({ "query": "tides & moon" }))),
        turn(move |request| {
            assert!(
                request.last().contains(&format!("[All about tides]({link})")),
                "{}",
                request.last()
            );
            Reply::call("open_tab", json!({ "url": link }))
        }),
        turn(|request| {
            assert!(request.last().contains("The moon causes them."));
            Reply::text("The moon.")
        }),
    ]);
    let Stage { panel, browser, .. } = Stage::open(&inbox.page("/", "My inbox"), &model).await;
    change_settings(&browser, |settings| {
        settings.search = Search { engine: SearchEngine::Searxng, address: engine.url("") }
    })
    .await;

    panel.send("What causes tides?").await;
    assert!(panel.wait_for_card().await.contains("tides"));
    assert!(engine.requests().is_empty());
    panel.answer(Decision::Allow).await;
    assert_eq!(panel.wait_for_ending().await, Outcome::Done);
    assert_eq!(engine.requests_to("/search")[0].query, "q=tides+%26+moon");
}

#[tokio::test]
async fn a_crawl_reads_linked_pages_at_once_within_its_limits_and_leaves_no_tab() {
    let (site, other) = (Site::start(), Site::start());
    let links = format!(
        "<a href=/a>A</a> <a href=/b>B</a> <a href=/logout>Leave</a> <a href='{}'>Away</a>",
        other.page("/", "Away")
    );
    let start = site.page("/", links);
    // Neither page is served until both have been asked for.
    let both = std::sync::Arc::new(tokio::sync::Barrier::new(2));
    for (path, text) in [("/a", "Apples <a href=/deep>Deeper</a>"), ("/b", "Beans")] {
        let both = both.clone();
        site.route_async(path, move |_| {
            let both = both.clone();
            async move {
                both.wait().await;
                outrigger_tests::html(text)
            }
        });
    }
    let bridge = Bridge::start().await;
    let count_tabs = async || {
        bridge.extension().eval::<usize>("chrome.tabs.query({}).then(tabs => tabs.length)").await
    };
    let (client, tabs_before) = (bridge.client(), count_tabs().await);

    let text = client.done("crawl_page", json!({ "url": start })).await;
    assert!(
        text.contains("Apples") && text.contains("Beans") && text.contains(&site.url("/b")),
        "{text}"
    );
    assert!(
        site.requests_to("/deep").is_empty()
            && site.requests_to("/logout").is_empty()
            && other.requests().is_empty()
    );
    eventually("the tabs to close", async || (count_tabs().await == tabs_before).then_some(()))
        .await;
    assert!(
        client
            .call("crawl_page", json!({ "url": start, "max_pages": 500 }))
            .await
            .text
            .contains("30 pages")
    );
}
