//! Signing in, the dashboard and Options, as a user meets them.

use outrigger_tests::{
    Browser, Reply, ScriptedModel, Site, eventually,
    panel::Panel,
    relay::{OWNERS_KEY, PASSWORD, Relay, wait_for_state},
};
use protocol::{chat::Outcome, mode::Tier, panel::Request, relay, settings::Settings};
use serde_json::json;

use crate::{options, tell};

async fn holds_a_token(browser: &Browser) -> bool {
    let stored: String =
        browser.extension().eval("chrome.storage.local.get().then(JSON.stringify)").await;
    stored.contains("outrigger_browser_") || stored.contains("outrigger_model_")
}

#[tokio::test]
async fn a_user_signs_in_manages_tokens_on_the_dashboard_and_is_signed_out_from_there() {
    let (relay, browser) = tokio::join!(Relay::start(&[]), Browser::start());
    let cloud = options(&browser, "cloud").await;
    cloud.fill("#relay-address", "ws://relay.test").await;
    cloud.click("#sign-in").await;
    cloud.wait_for_text("needs https://").await;
    cloud.glance("cloud-signed-out").await;
    cloud.fill("#relay-address", &relay.url("/dashboard").replace("http://", " ")).await;
    cloud.click("#sign-in").await;
    let pop_up = browser.page_at("/sign-in").await;
    Relay::enter_password(&pop_up, "mistyped").await;
    pop_up.wait_for_text("is wrong").await;
    pop_up.glance("relay-sign-in").await;
    Relay::enter_password(&pop_up, PASSWORD).await;
    cloud.wait_for_element("#relay-state .good").await;
    assert!(holds_a_token(&browser).await);
    cloud.glance("cloud-signed-in").await;

    let bridge = options(&browser, "bridge").await;
    let before = wait_for_state(&browser, |state| state.connected).await.attempts;
    bridge.click("text=Reset").await;
    let latest = before.iter().map(|attempt| attempt.at).max().unwrap();
    let is_new = |attempt: &relay::Attempt| attempt.at > latest && attempt.problem.is_none();
    wait_for_state(&browser, |state| state.connected && state.attempts.iter().any(is_new)).await;
    bridge.wait_for_element("#attempts .dot.on").await;
    bridge.glance("bridge-links").await;

    let dashboard = browser.open(&relay.url("/")).await;
    Relay::enter_password(&dashboard, PASSWORD).await;
    dashboard.wait_for_element("#browsers .dot.on").await;
    dashboard.fill("#client", "<b>Nightly</b>").await;
    dashboard.click("text=Create token").await;
    let token = dashboard.text("#token").await;
    assert!(dashboard.text("#clients li").await.contains("<b>Nightly</b>"));
    dashboard.review("relay-dashboard").await;
    let status = async || {
        let request = relay.tool_request("/mcp?browser=none", &token, "list_tabs", json!({}));
        request.send().await.unwrap().status()
    };
    assert_eq!(status().await, 200);
    dashboard.click("#clients li button").await;
    eventually("the token to be refused", async || (status().await == 401).then_some(())).await;
    dashboard
        .wait_for("document.readyState == 'complete' && !document.querySelector('#clients li')")
        .await;

    dashboard.click("#browsers li button").await;
    cloud.wait_for_text("has signed this browser out").await;
    eventually("the token to go", async || (!holds_a_token(&browser).await).then_some(())).await;
}

#[tokio::test]
async fn a_signed_in_user_chats_with_the_relays_model_until_they_sign_out() {
    let (site, model) = (Site::start(), ScriptedModel::replies([Reply::text("It is about oars.")]));
    let (name, base) = (model.name().to_string(), model.address());
    let shared = ["--model", &name, "--base-url", &base];
    let (relay, browser) = tokio::join!(Relay::start(&shared), Browser::start());
    relay.sign_in(&browser).await;
    let with_model = async || {
        Some(browser.request::<Settings>(Request::Settings).await).filter(|s| s.model.is_some())
    };
    let settings =
        Settings { tier: Some(Tier::Large), ..eventually("the model", with_model).await };
    browser.request::<()>(Request::SaveSettings { settings }).await;

    browser.open(&site.page("/", "Oars")).await;
    let panel = Panel::open(&browser).await;
    assert_eq!(panel.ask("What is this page about?").await, Outcome::Done);
    assert_eq!(panel.last_reply().await, "It is about oars.");
    let key = format!("Bearer {OWNERS_KEY}");
    assert!(
        model.site().posts().iter().all(|post| post.header("authorization") == Some(key.as_str()))
    );

    tell(&browser, relay::Request::SignOut).await;
    let state = wait_for_state(&browser, |state| state.account.is_none()).await;
    assert!(!state.connected && state.problem.is_none() && !holds_a_token(&browser).await);
    assert_eq!(browser.request::<Settings>(Request::Settings).await.model, None);
    assert_eq!(panel.last_reply().await, "It is about oars.");
    let gone = relay.call("/mcp", &relay.client_token(), "list_tabs", json!({})).await;
    assert!(gone.contains("Signed in: none"), "{gone}");
}
