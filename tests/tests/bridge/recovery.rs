//! The worker and the host may each die at any moment.

use outrigger_tests::{
    Browser, Site,
    client::{User, text_of},
};
use serde_json::json;

use crate::{
    fixtures::{click, form, reference, save_and_hang},
    processes,
};

async fn survives(kill: impl AsyncFn(&User, &Browser)) {
    let (site, user) = (Site::start(), User::default());
    let browser = user.browser().await;
    let mut mcp = user.paired_mcp(&browser, "Editor", &[]).await;
    let url = form(&site);
    let save = reference(&mcp.done("navigate", json!({"url": url})).await, "Save");

    kill(&user, &browser).await;
    mcp.done("act", click(&save)).await;
    assert_eq!(site.posts().len(), 1, "the next call waits, and keeps its tab and refs");

    mcp.done("navigate", json!({"url": format!("{url}?again")})).await;
    let hanging = mcp.begin("act", save_and_hang()).await;
    outrigger_tests::eventually("the post", async || site.posts().get(1).map(drop)).await;
    kill(&user, &browser).await;
    let result = mcp.response(hanging).await;
    assert!(result["isError"] == true && text_of(&result).contains("Outcome unknown"), "{result}");
    assert!(mcp.done("snapshot", json!({})).await.contains("Received"));
    assert_eq!(site.posts().len(), 2, "a call that was under way is not sent again");
}

#[tokio::test]
async fn a_client_outlives_the_worker() {
    survives(async |_, browser| browser.kill_worker().await).await;
}

#[tokio::test]
async fn a_client_outlives_the_host() {
    survives(async |user, _| processes::signal(user.state().choose(None).unwrap().host, "KILL"))
        .await;
}
