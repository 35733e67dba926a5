//! Stop works in every state, and the chat goes on afterwards. The scripted model refuses a
//! history in which a call has no result.

use outrigger_tests::{Reply, ScriptedModel, Site, eventually, turn};
use protocol::chat::Outcome;
use serde_json::json;

use crate::{Stage, act, click, contact_form, done, fill};

#[tokio::test]
async fn stop_ends_a_reply_a_backoff_a_tool_and_an_approval_and_the_chat_goes_on() {
    let site = Site::start();
    let model = ScriptedModel::turns([
        turn(|_| Reply::text("Let me see").then_hang()),
        turn(|_| Reply::rate_limit(200)),
        turn(|request| {
            let queued = json!({ "steps": [fill(request, "Email", "late@example.org")] });
            act(json!([{ "action": "wait", "target": "Ready", "timeout": "50s" }, fill(request, "Name", "Late")])).and_call("act", queued)
        }),
        turn(|request| act(json!([click(request, "button", "Save")]))),
        turn(|request| {
            act(
                json!([{ "action": "wait", "target": "Ready" }, { "action": "focus", "target": request.reference("textbox", "Name") }]),
            )
        }),
        turn(|_| done("All is well.")),
    ]);
    let Stage { panel, page, browser: _browser } = Stage::open(&contact_form(&site), &model).await;
    let stop = async || {
        panel.stop().await;
        assert_eq!(panel.wait_for_ending().await, Outcome::Stopped);
    };

    panel.send("One").await;
    panel.wait_for_text("Let me see").await;
    stop().await;
    model.wait_for_abort().await;

    panel.send("Two").await;
    panel.wait_for("/\\b(200|19\\d) s/.test(document.body.innerText)").await;
    stop().await;

    panel.send("Three").await;
    eventually("the tool to run", async || (panel.texts("tool").await.len() == 1).then_some(()))
        .await;
    stop().await;
    page.run("document.body.append('Ready')").await;

    panel.send("Four").await;
    panel.wait_for_card().await;
    stop().await;

    assert_eq!(panel.ask("Five").await, Outcome::Done);
    assert_eq!(
        (page.value("[name=name]").await, page.value("[name=email]").await),
        (String::new(), String::new())
    );
    assert!(site.posts().is_empty());
}

#[tokio::test]
async fn after_a_crash_in_mid_call_the_next_message_is_accepted() {
    let site = Site::start();
    let model = ScriptedModel::replies([
        act(json!([{ "action": "wait", "target": "Never", "timeout": "50s" }])),
        done("Back again."),
    ]);
    let Stage { panel, browser, .. } = Stage::open(&contact_form(&site), &model).await;

    panel.send("Wait for it").await;
    eventually("the tool to run", async || (panel.texts("tool").await.len() == 1).then_some(()))
        .await;
    browser.kill_worker().await;
    assert_eq!(panel.wait_for_ending().await, Outcome::Interrupted);

    assert_eq!(panel.ask("Never mind").await, Outcome::Done);
    assert!(model.requests()[1].tool_results()[0].contains("Outcome unknown"));
}
