//! Remote clients, through a real relay and a real browser.

use outrigger_tests::{
    Browser, Site,
    client::{Finished, User, text_of},
    relay::{Relay, result_text, wait_for_state},
};
use protocol::{approval::Decision, panel::Request, tools::client_catalogue};
use serde_json::{Value, json};

use crate::here;

async fn signed_in() -> (Relay, Browser, String) {
    let (relay, browser) = tokio::join!(Relay::start(&[]), Browser::start());
    relay.sign_in(&browser).await;
    let token = relay.client_token();
    (relay, browser, token)
}

/// Also pairs the client, and has it open `url`.
async fn paired_at(url: &str) -> (Relay, Browser, String) {
    let (relay, browser, token) = signed_in().await;
    let open = relay.call("/mcp", &token, "navigate", json!({ "url": url }));
    tokio::join!(open, User::pair(&browser, true));
    (relay, browser, token)
}

fn click(target: &str) -> Value {
    json!({ "steps": [{ "action": "click", "target": target }] })
}

async fn official_client_works(revision: &str) {
    let ((relay, browser, token), site) = (signed_in().await, Site::start());
    let form = site.page("/", "<form method=post action=/save><label>Name <input name=name></label><button>Save</button></form>");
    let message =
        site.page("/message", "<form method=post action=/send><button>Send</button></form>");
    let drive = async |calls: Value| -> Value {
        let mut node = relay.owner.program("node");
        node.env("RELAY_TOKEN", &token).arg(here("client.js"));
        node.args([revision, &relay.url("/mcp"), &calls.to_string()]);
        Finished::of(&mut node).await.ok().parse().unwrap()
    };
    let fill = json!({ "steps": [{ "action": "fill", "target": "Name", "value": "Zoë Example" }] });
    let send = json!([["navigate", { "url": message }], ["act", click("Send")]]);
    let calls = json!([["navigate", { "url": form }], ["act", fill], ["act", click("Save")], send[0], send[1]]);
    let user = async {
        assert_eq!(User::pair(&browser, true).await.name, "agent (remote)");
        let client = User::client(&browser, |client| !client.approvals.is_empty()).await;
        let approval = client.approvals[0].id.clone();
        browser.request::<()>(Request::Answer { approval, decision: Decision::Deny }).await;
        client.id
    };

    let (seen, client) = tokio::join!(drive(calls), user);
    assert_eq!(seen["tools"], client_catalogue().count());
    assert_eq!(site.requests_to("/save")[0].field("name"), "Zoë Example");
    assert!(text_of(&seen["results"][4]).contains("denied"), "{seen}");
    assert!(seen["questions"] == 0 && site.requests_to("/send").is_empty());

    browser.request::<()>(Request::TrustClient { client, answers_approvals: true }).await;
    assert_eq!(drive(send).await["questions"], 1);
    assert_eq!(site.requests_to("/send").len(), 1);
}

#[tokio::test]
async fn the_client_of_2025_11_25_fills_a_form_and_answers_approvals_only_once_allowed() {
    official_client_works("2025-11-25").await;
}

#[tokio::test]
async fn the_client_of_2026_07_28_fills_a_form_and_answers_approvals_only_once_allowed() {
    official_client_works("2026-07-28").await;
}

#[tokio::test]
async fn a_remote_client_gets_neither_the_relays_files_nor_its_pages() {
    let site = Site::start();
    let (relay, _browser, token) =
        paired_at(&site.page("/", "<label>File <input type=file></label>")).await;
    std::fs::write(relay.owner.path("work/notes.txt"), "private").unwrap();
    let upload =
        json!({ "steps": [{ "action": "upload", "target": "File", "value": "notes.txt" }] });
    let refused = relay.call("/mcp", &token, "act", upload).await;
    assert!(refused.contains("No file named"), "{refused}");

    for url in [relay.url("/dashboard"), relay.url("/").replace("127.0.0.1", "localhost")] {
        let refused = relay.call("/mcp", &token, "navigate", json!({ "url": url })).await;
        assert!(refused.contains("relay's own pages are closed"), "{refused}");
    }
}

#[tokio::test]
async fn a_relay_that_ends_in_mid_call_gives_an_unknown_outcome_and_no_repeat() {
    let site = Site::start();
    let page =
        site.page("/", "<button onclick=\"fetch('/count', {method: 'POST'})\">Count</button>");
    let (mut relay, browser, token) = paired_at(&page).await;
    let wait = json!({ "action": "wait", "target": "Never shown", "timeout": "60s" });
    let steps = json!({ "steps": [{ "action": "click", "target": "Count" }, wait] });

    for (clicks, signal) in [(1, "TERM"), (2, "KILL")] {
        let call =
            tokio::spawn(result_text(relay.tool_request("/mcp", &token, "act", steps.clone())));
        outrigger_tests::eventually("the click", async || {
            (site.posts().len() == clicks).then_some(())
        })
        .await;
        relay.end(signal).await;
        // A relay that is killed outright can say nothing more.
        let said = call.await.unwrap();
        assert_eq!(said.is_some_and(|text| text.starts_with("Outcome unknown")), signal == "TERM");
        wait_for_state(&browser, |state| !state.connected).await;

        relay.start_again().await;
        let retried = relay.call("/mcp", &token, "act", steps.clone()).await;
        assert!(retried.starts_with("Outcome unknown") && retried.contains("not run"), "{retried}");
        assert!(relay.call("/mcp", &token, "snapshot", json!({})).await.contains("Count"));
        assert_eq!(site.posts().len(), clicks);
    }

    browser.kill_worker().await;
    wait_for_state(&browser, |state| state.connected).await;
    assert!(relay.call("/mcp", &token, "snapshot", json!({})).await.contains("Count"));
}
