//! Sending, approving, stopping, and what survives.

use outrigger_tests::{Reply, panel::Panel};
use protocol::{approval::Decision, chat::Outcome};
use serde_json::json;

use crate::stage::Stage;

#[tokio::test]
async fn enter_sends_nothing_while_an_input_method_composes() {
    let Stage { panel, model, .. } = &Stage::start([Reply::text("はい")]).await;
    panel.click("#message").await;
    let composing = json!({"text": "にほん", "selectionStart": 3, "selectionEnd": 3});
    panel.call("Input.imeSetComposition", composing).await;
    for code in [13, 229] {
        let enter = json!({"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": code});
        panel.call("Input.dispatchKeyEvent", enter).await;
    }
    panel.call("Input.insertText", json!({"text": "日本"})).await;
    panel.press("Shift+Enter").await;
    panel.type_text("go\n").await;
    assert_eq!(panel.wait_for_ending().await, Outcome::Done);
    assert_eq!(panel.texts("user").await, ["日本\ngo"]);
    assert_eq!(model.requests().len(), 1);
}

#[tokio::test]
async fn a_card_shows_the_values_and_always_allow_can_be_revoked() {
    let steps = json!([
        {"action": "fill", "target": "Name", "value": "Ada Lovelace"},
        {"action": "click", "target": "Save"},
    ]);
    let replies = [Reply::call("act", json!({"steps": steps})), Reply::text("Saved.")];
    let Stage { browser, site, panel, .. } = &Stage::start(replies).await;
    panel.send("Fill in Ada Lovelace").await;
    let card = panel.wait_for_card().await;
    assert!(card.contains("Ada Lovelace") && card.contains(&site.url("")), "{card}");
    panel.review("submit").await;
    panel.press("Enter").await;
    assert!(site.posts().is_empty());

    panel.answer(Decision::AlwaysAllow).await;
    assert_eq!(panel.wait_for_ending().await, Outcome::Done);
    assert_eq!(site.wait_for_post("/save").await.field("name"), "Ada Lovelace");
    assert!(panel.texts("card").await[0].contains("Always allowed"));

    let options = browser.open_options().await;
    options.click("text=Safety").await;
    assert!(options.text("#grants").await.contains(&site.url("")));
    options.click("text=Revoke").await;
    options.wait_for_text("Nothing yet").await;
}

#[tokio::test]
async fn a_run_can_be_paused_corrected_stopped_and_resumed() {
    let streaming = Reply::text("Looking at **the form**").then_hang();
    let replies = [streaming, Reply::hang(), Reply::hang(), Reply::text("Finished.")];
    let Stage { panel, model, .. } = &Stage::start(replies).await;
    panel.send("Look at this").await;
    assert_eq!(panel.text(".markdown strong").await, "the form");

    panel.click("text=Pause").await;
    panel.click(".paused .button").await;
    model.wait_for_turn(2).await;
    panel.send("Only the name, please").await;
    assert!(model.wait_for_turn(3).await.text().contains("Only the name, please"));

    panel.stop().await;
    assert_eq!(panel.wait_for_ending().await, Outcome::Stopped);
    panel.resume().await;
    assert_eq!(panel.wait_for_ending().await, Outcome::Done);
    assert_eq!(panel.last_reply().await, "Finished.");
}

#[tokio::test]
async fn edit_and_retry_replace_the_rest_of_the_chat() {
    let Stage { browser, panel, model, .. } =
        &Stage::start(["One", "Two", "Three"].map(Reply::text)).await;
    panel.ask("Frist question").await;
    panel.click("text=Retry from my last message").await;
    panel.wait_for_text("Two").await;
    panel.wait_for_ending().await;

    panel.fill("#message", "An unrelated draft").await;
    panel.click("text=Edit").await;
    panel.fill("text=Edit message", "First question").await;
    panel.press("Enter").await;
    panel.wait_for_text("Three").await;
    assert_eq!(panel.texts("user").await, ["First question"]);
    assert_eq!(panel.texts("assistant").await, ["Three"]);
    assert!(!model.requests()[2].text().contains("Frist"));
    panel.close().await;
    assert_eq!(Panel::open(browser).await.draft().await, "An unrelated draft");
}

#[tokio::test]
async fn chats_and_drafts_survive_the_worker_the_panel_and_the_browser() {
    let replies = [Reply::text("It is a form."), Reply::hang()];
    let Stage { browser, panel, model, site: _site, .. } = Stage::start(replies).await;
    panel.ask("What is this?").await;
    panel.send("And now?").await;
    model.wait_for_turn(2).await;

    panel.type_text("Half a ").await;
    browser.kill_worker().await;
    panel.type_text("thought").await;
    assert_eq!(panel.wait_for_ending().await, Outcome::Interrupted);
    assert_eq!(panel.draft().await, "Half a thought");

    let check = async |panel: &Panel| {
        assert_eq!(panel.draft().await, "Half a thought");
        assert_eq!(panel.texts("user").await, ["What is this?", "And now?"]);
        assert_eq!(panel.last_reply().await, "It is a form.");
    };
    panel.close().await;
    check(&Panel::open(&browser).await).await;
    let browser = browser.restart().await;
    check(&Panel::open(&browser).await).await;
    assert_eq!(model.requests().len(), 2);
}

#[tokio::test]
async fn a_refused_message_stays_in_the_composer() {
    let Stage { panel, .. } = &Stage::start([]).await;
    let long = "word ".repeat(40_001);
    panel.fill("#message", &long).await;
    panel.press("Enter").await;
    assert!(panel.text(".problem").await.contains("longer than"));
    assert!(panel.draft().await == long);
}
