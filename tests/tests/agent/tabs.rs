//! Which tab a task works on.

use std::sync::Arc;

use outrigger_tests::{Reply, ScriptedModel, Site, turn};
use protocol::chat::Outcome;
use serde_json::json;
use tokio::sync::Notify;

use crate::{Stage, act, contact_form, done, fill};

#[tokio::test]
async fn a_task_stays_on_its_tab_when_the_user_moves_to_another() {
    let site = Site::start();
    let (url, release) = (contact_form(&site), Arc::new(Notify::new()));
    let (held, next) = (release.clone(), site.page("/next", "Next"));
    let model = ScriptedModel::turns([
        turn(|_| {
            act(json!([{ "action": "fill", "target": "Name", "value": "Robin" }])).held_until(held)
        }),
        turn(move |_| Reply::call("navigate", json!({ "url": next }))),
        turn(|_| done("Filled in.")),
    ]);
    let Stage { panel, page, browser } = Stage::open(&url, &model).await;
    page.run(
        "addEventListener('input', event => navigator.sendBeacon('/typed', event.target.value))",
    )
    .await;

    panel.send("Fill in Robin").await;
    model.wait_for_turn(1).await;
    let other = browser.open(&url).await;
    release.notify_one();

    assert_eq!(panel.wait_for_ending().await, Outcome::Done);
    assert_eq!(site.wait_for_post("/typed").await.text(), "Robin");
    assert_eq!((other.value("[name=name]").await, other.url().await), (String::new(), url));
    assert_eq!(other.eval::<String>("document.visibilityState").await, "visible");
}

#[tokio::test]
async fn closing_the_bound_tab_pauses_the_task() {
    let site = Site::start();
    let url = contact_form(&site);
    let model = ScriptedModel::turns([
        turn(|_| Reply::hang()),
        turn(|request| act(json!([fill(request, "Name", "Robin")]))),
        turn(|_| done("Filled in.")),
    ]);
    let Stage { panel, page, browser } = Stage::open(&url, &model).await;

    panel.send("Fill in Robin").await;
    model.wait_for_turn(1).await;
    let other = browser.open(&url).await;
    page.close().await;
    panel.wait_for_text("tab was closed").await;
    model.wait_for_abort().await;
    assert_eq!(other.value("[name=name]").await, "");

    panel.click("text=Resume").await;
    assert_eq!(panel.wait_for_ending().await, Outcome::Done);
    assert_eq!(other.value("[name=name]").await, "Robin");
}

#[tokio::test]
async fn a_task_sent_from_the_new_tab_page_navigates_and_goes_on() {
    let site = Site::start();
    let url = contact_form(&site);
    let address = url.clone();
    let model = ScriptedModel::turns([
        turn(move |_| Reply::call("navigate", json!({ "url": address }))),
        turn(|request| act(json!([fill(request, "Name", "Robin")]))),
        turn(|_| done("Filled in.")),
    ]);
    let Stage { panel, browser, .. } = Stage::open("about:blank", &model).await;
    let tab: i32 = browser.extension().eval("chrome.tabs.create({}).then(tab => tab.id)").await;

    assert_eq!(panel.ask(&format!("Fill in Robin at {url}")).await, Outcome::Done);
    let page = browser.page_at(&url).await;
    assert_eq!(
        (browser.tab_id(&page).await, page.value("[name=name]").await),
        (tab, "Robin".into())
    );
}
