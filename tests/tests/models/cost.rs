//! What a task costs, and the cap on it.

use outrigger_tests::{ModelRequest, Reply, ScriptedModel, eventually};
use protocol::{chat::Outcome, panel::Request, provider::Provider, settings::Settings};

use crate::{COUNTER, Stage, add_scripted, click};

fn clicking(times: usize) -> ScriptedModel {
    ScriptedModel::replies((0..times).map(|_| click("Next")).chain([Reply::text("Done.")]))
}

#[tokio::test]
async fn a_task_pauses_at_its_cap_before_the_next_call_and_resumes() {
    let model = clicking(3).reading(100);
    let stage = Stage::open(COUNTER, |s| _ = add_scripted(s, Provider::Compatible, &model)).await;
    let options = stage.options("routing").await;
    options.fill("#cap-dollars", "0,3").await;
    options.press("Enter").await;
    options.wait_for_text("is not an amount").await;
    options.fill("#cap-dollars", "$0.3").await;
    // Each call reads 100 tokens and writes 10, which makes 11 cents.
    options.fill("[aria-label=Input]", "1,000").await;
    eventually("the cap to be saved", async || {
        let settings: Settings = stage.browser.request(Request::Settings).await;
        (settings.routing.cap.dollars == Some(0.3)).then_some(())
    })
    .await;
    options.fill("[aria-label=Output]", "1000").await;
    options.press("Enter").await;
    options.wait_for_element("#prices li").await;
    options.close().await;
    stage.page.bring_to_front().await;

    stage.panel.send("Press Next three times").await;
    assert!(stage.panel.text(".ending.paused").await.contains("cap of $0.30"));
    assert_eq!((model.requests().len(), model.scope_requests().len()), (2, 1));
    assert_eq!(stage.panel.text("#usage-button").await, "330 · $0.33");
    stage.panel.glance("cap").await;

    stage.panel.click(".ending.paused .button").await;
    assert_eq!(stage.panel.wait_for_ending().await, Outcome::Done);
    assert_eq!(stage.page.eval::<u32>("clicks").await, 3);
}

/// The bytes of a request that a provider could not take from its cache of the one before.
fn uncached(before: &ModelRequest, request: &ModelRequest) -> usize {
    let text =
        |request: &ModelRequest| format!("{}{}", request.body["tools"], request.body["messages"]);
    let (before, now) = (text(before), text(request));
    now.len() - before.bytes().zip(now.bytes()).take_while(|(a, b)| a == b).count()
}

#[tokio::test]
async fn forty_fruitful_clicks_raise_no_alarm_and_the_last_costs_no_more_than_the_fifth() {
    let model = clicking(40);
    let stage = Stage::open(COUNTER, |s| _ = add_scripted(s, Provider::Compatible, &model)).await;
    assert_eq!(stage.panel.ask("Page through all forty items").await, Outcome::Done);
    let requests = model.requests();
    assert!(uncached(&requests[38], &requests[39]) < 2 * uncached(&requests[3], &requests[4]));
    assert!(!requests[40].text().contains("repeating yourself"));
    assert_eq!(stage.page.eval::<u32>("clicks").await, 40);
}
