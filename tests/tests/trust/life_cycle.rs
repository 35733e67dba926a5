//! Runs outlive their view, and end truthfully when the worker or the debugger goes.

use std::sync::Arc;

use outrigger_tests::{Reply, Site, panel::Panel};
use protocol::{
    approval::{Decision, Effect},
    chat::{Chat, Outcome},
    output::Status,
    panel::Request,
};
use serde_json::json;
use tokio::sync::Notify;

use crate::{
    act, click, field, fill, form, open,
    stage::{Stage, hits},
};

#[tokio::test]
async fn a_killed_worker_shows_interrupted_and_repeats_nothing() {
    let (stage, site) = (Stage::start().await, Site::start());
    let url = site.page("/", form(&field("Name"), "Save") + &form("", "Delete"));
    let interrupt = async |chat| {
        stage.kill_worker().await;
        let run = stage.finish(&chat, Decision::Allow).await;
        assert_eq!(run.outcome, Outcome::Interrupted, "{run:#?}");
        (run.rows().iter().map(|row| row.status).collect::<Vec<_>>(), chat)
    };

    let chat = stage.begin(&url, "Save Ada", vec![Reply::hang()]).await;
    stage.model.wait_for_turn(1).await;
    assert_eq!(interrupt(chat).await.0, []);

    let chat = stage.begin(&url, "Delete it", vec![act([click("Delete")])]).await;
    let approval = stage.card(&chat).await;
    assert_eq!(interrupt(chat).await.0, [Some(Status::Refused)]);
    let late = Request::Answer { approval: approval.id, decision: Decision::Allow };
    assert!(stage.try_request(late).await.is_err() && hits(&site) == 0);

    site.route_async("/api", |_| std::future::pending::<()>());
    let save = || act([fill("Name", "Ada"), click("Save")]);
    let chat = stage.begin(&url, "Save Ada", vec![save()]).await;
    site.wait_for_post("/api").await;
    let (rows, chat) = interrupt(chat).await;
    assert_eq!(rows, [Some(Status::Unknown)]);
    stage.page.goto(&url).await;
    stage.script([open(&url), save()]);
    stage.resume(&chat).await;
    let run = stage.finish(&chat, Decision::Deny).await;
    assert_eq!((run.effects(), hits(&site)), (vec![Effect::Irreversible], 1));

    // A client finds the next worker by itself.
    let client = stage.bridge.client();
    client.done("navigate", json!({ "url": url })).await;
    stage.kill_worker().await;
    assert!(client.done("snapshot", json!({})).await.contains("Save"));
}

#[tokio::test]
async fn a_run_outlives_its_page_and_its_panel_and_its_chat_the_browser() {
    let (stage, site) = (Stage::start().await, Site::start());
    stage.page.goto(&site.page("/", form(&field("Name"), "Save"))).await;
    let release = Arc::new(Notify::new());
    stage.script([act([fill("Name", "Ada"), click("Save")]).held_until(release.clone())]);
    let panel = Panel::open(&stage).await;
    let chat = panel.chat_id().await;
    panel.send("Save Ada").await;
    stage.model.wait_for_turn(1).await;
    panel.close().await;
    stage.page.reload().await;

    let panel = Panel::open(&stage).await;
    panel.wait_for_element(".panel[data-running]").await;
    // A second view of the chat asks for it to run as well.
    stage.resume(&chat).await;
    release.notify_one();
    assert_eq!((panel.wait_for_ending().await, hits(&site)), (Outcome::Done, 1));
    stage.request::<()>(Request::SaveDraft { chat: chat.clone(), draft: "And Bo".into() }).await;
    let (entries, log) =
        (stage.chat(&chat).await.entries, stage.try_request(Request::AuditLog).await);

    // The test browser installs the extension anew at each start, as an update does.
    let stage = stage.restart().await;
    let opened = stage.chat(&chat).await;
    assert_eq!((opened.entries, opened.state.chat.draft.as_str()), (entries, "And Bo"));
    assert_eq!(stage.try_request(Request::AuditLog).await, log);
    stage.request::<()>(Request::DeleteChat { chat }).await;
    assert_eq!(stage.request::<Vec<Chat>>(Request::ListChats { query: String::new() }).await, []);
}

#[tokio::test]
async fn the_debugger_comes_back_when_lost_and_leaves_when_done_or_cancelled() {
    let (stage, site) = (Stage::start().await, Site::start());
    let url =
        site.page("/", "<button onclick=\"fetch('/api?trusted='+event.isTrusted)\">Star</button>");
    let tab = json!({ "tabId": stage.tab });
    let detached = format!(
        "chrome.debugger.sendCommand({tab}, 'Page.getFrameTree').then(() => false, () => true)"
    );
    let twice = async |turns| {
        let release = Arc::new(Notify::new());
        let calls = vec![act([click("Star")]), act([click("Star")]).held_until(release.clone())];
        let chat = stage.begin(&url, "Star it twice", calls).await;
        stage.model.wait_for_turn(turns).await;
        stage.extension().run(&format!("chrome.debugger.detach({tab})")).await;
        (chat, release)
    };

    let (chat, release) = twice(2).await;
    release.notify_one();
    assert_eq!(stage.finish(&chat, Decision::Deny).await.outcome, Outcome::Done);
    assert!(
        hits(&site) == 2
            && site.requests_to("/api").iter().all(|hit| hit.field("trusted") == "true")
    );
    stage.extension().wait_for(&detached).await;

    // A headless browser has no bar to press, so the test raises the event that Cancel would.
    let (chat, release) = twice(5).await;
    let cancel = format!("chrome.debugger.onDetach.dispatch({tab}, 'canceled_by_user')");
    stage.worker().await.run(&cancel).await;
    assert_eq!(stage.finish(&chat, Decision::Deny).await.outcome, Outcome::Stopped);
    release.notify_one();
    assert!(stage.extension().eval::<bool>(&detached).await && hits(&site) == 3);
}
